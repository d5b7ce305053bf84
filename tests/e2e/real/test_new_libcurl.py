"""What must not depend on libcurl's version, tried with a far newer one than Debian's."""
import subprocess

import pytest

from external import new_libcurl  # noqa: F401
from servers import check_escapes_are_kept

pytestmark = pytest.mark.external


@pytest.mark.parametrize("proxied", [False, True])
def test_escapes_in_links_stay_as_they_were_sent(pawl, serve, new_libcurl, proxied):  # noqa: F811
    pawl.env["LD_LIBRARY_PATH"] = str(new_libcurl)
    loaded = subprocess.run(["ldd", pawl.program], env=pawl.env, capture_output=True, text=True)
    assert f"{new_libcurl}/libcurl.so.4" in loaded.stdout
    check_escapes_are_kept(pawl, serve, proxied)
