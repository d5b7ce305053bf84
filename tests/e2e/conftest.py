import pytest

pytest.register_assert_rewrite("harness", "feeds", "dialects", "faults", "servers")

from feeds import Feed  # noqa: E402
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


@pytest.fixture
def feed(pawl, serve):
    """A Feed of the ids 1 to 10, which is being served."""
    return Feed(pawl, serve)
