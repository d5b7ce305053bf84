from contextlib import closing

import pytest

pytest.register_assert_rewrite("storage.formats")

from storage.formats.collector import Collector  # noqa: E402
from storage.formats.kept import RELEASES  # noqa: E402


@pytest.fixture(params=RELEASES, ids=str)
def release(request):
    """Each released version whose databases formats/ keeps."""
    return request.param


@pytest.fixture
def collector(pawl):
    """Gives pawl the job of those databases, and serves its source."""
    with closing(Collector(pawl)) as instance:
        yield instance
