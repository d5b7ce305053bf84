import pytest

pytest.register_assert_rewrite("sources")

from sources import Source  # noqa: E402


@pytest.fixture
def source(pawl, serve):
    """A Source of the ids 1 to 10, whose groups a, b and c have two records each."""
    return Source(pawl, serve)
