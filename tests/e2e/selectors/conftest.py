import pytest


@pytest.fixture
def collect(pawl, serve):
    """collect(body, **settings) runs a round over that one reply, and gives its stderr."""
    server = serve(None)

    def run(body, expect=0, **settings):
        server.handler = lambda request: body
        pawl.table(server.url, **settings)
        return pawl.run(expect=expect).stderr
    return run


@pytest.fixture
def refusal(pawl):
    """refusal(**settings) gives what `pawl check` says against such a table."""
    def check(url="http://127.0.0.1/", **settings):
        pawl.table(url, **settings)
        return pawl.call("check", pawl.job_file, expect=78).stderr
    return check
