"""Installs pawl outside the checkout in both of the documented ways, and uses the result."""
import shlex

import pytest

from feeds import upto
from harness import ROOT
from installs import debian_package, output_of

pytestmark = pytest.mark.install


def from_package(folder):
    """Unpacks it, to leave this system alone. test_timer.py installs it with dpkg."""
    output_of("dpkg-deb", "--extract", debian_package(), folder / "root")
    return folder / "root/usr"


def from_clone(folder):
    clone, prefix = folder / "clone", folder / "prefix"
    output_of("git", "clone", ROOT.as_uri(), clone)
    output_of("meson", "setup", "build", "--prefix", prefix, cwd=clone)
    output_of("meson", "install", "-C", "build", cwd=clone)
    output_of("rm", "-rf", clone)
    return prefix


@pytest.fixture(scope="module", params=[from_package, from_clone])
def prefix(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("outside"))


def test_the_command_collects_and_resumes(prefix, pawl, feed):
    pawl.program = prefix / "bin/pawl"
    feed.job()
    pawl.kill(pawl.hold(feed.server, 3))
    pawl.run()
    assert pawl.ids() == upto(10)


def test_a_c_example_builds_through_pkg_config(prefix, pawl, feed):
    (pc_file,) = prefix.glob("**/pkgconfig/pawl.pc")
    flags = output_of("pkg-config", f"--define-variable=prefix={prefix}", "--cflags", "--libs",
                      "pawl", env={**pawl.env, "PKG_CONFIG_LIBDIR": pc_file.parent})
    pawl.program = pawl.folder / "example"
    output_of("cc", prefix / "share/doc/pawl/examples/collect.c", "-o", pawl.program,
              *shlex.split(flags))
    pawl.env["LD_LIBRARY_PATH"] = pc_file.parents[1]
    feed.job()
    pawl.call(pawl.job_file)
    assert pawl.ids() == upto(10)


def test_the_package_has_the_programs_version(prefix):
    version = output_of("dpkg-deb", "--field", debian_package(), "Version").strip()
    assert output_of(prefix / "bin/pawl", "--version").split()[:2] == ["pawl", version]
