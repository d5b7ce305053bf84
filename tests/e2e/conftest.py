import pytest

pytest.register_assert_rewrite("harness")

from harness import Pawl, Server  # noqa: E402


@pytest.fixture
def pawl(tmp_path):
    instance = Pawl(tmp_path)
    yield instance
    instance.close()


@pytest.fixture
def serve():
    """serve(handler) starts a Server, which is stopped after the test."""
    servers = []

    def start(handler):
        servers.append(Server(handler))
        return servers[-1]

    yield start
    for server in servers:
        server.close()
    for server in servers:
        if server.problems:
            raise server.problems[0]
