"""Boots Debian under qemu, with no network, and runs timer_guest.py in it."""
import os
import shutil
import subprocess

import pytest

from harness import BUILD, ROOT
from installs import debian_package, output_of

pytestmark = pytest.mark.systemd

SYSTEM = [
    "chromium", "dbus", "libpam-systemd", "linux-image-cloud-amd64", "python3-pytest", "sqlite3",
    "systemd-sysv", "udev",
]
GUEST_COMMAND = "/usr/bin/python3 -m pytest -v --color=no /opt/tests/timer_guest.py"


def debian_root():
    """A Debian with all that the package depends on. It takes minutes to make, so it is kept."""
    root = BUILD / "debian-root"
    if not (root / "opt/bootstrapped").exists():
        # An interrupted debootstrap can leave /proc and /sys mounted.
        output_of("rm", "-rf", "--one-file-system", root)
        output_of("debootstrap", "--variant=minbase", "bookworm", root)
        (root / "opt/bootstrapped").touch()
    apt = ["chroot", root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-y"]
    depends = output_of("dpkg-deb", "--field", debian_package(), "Depends").strip()
    output_of(*apt, "update")
    output_of(*apt, "satisfy", "--no-install-recommends", depends, *SYSTEM)
    output_of(*apt, "clean")
    return root


def test_the_package_and_its_timer_work_under_systemd(tmp_path):
    assert os.geteuid() == 0, "debootstrap needs root: sudo contrib/dev test systemd"
    root, disk = debian_root(), tmp_path / "disk.img"
    shutil.copy(debian_package(), root / "opt/pawl.deb")
    shutil.copytree(ROOT / "tests/e2e", root / "opt/tests", dirs_exist_ok=True)
    output_of("mke2fs", "-t", "ext4", "-d", root, disk, "3G")

    boot = (
        f'root=/dev/vda rw console=ttyS0 quiet panic=-1 systemd.run="{GUEST_COMMAND}" '
        "systemd.run_success_action=poweroff-force systemd.run_failure_action=poweroff-force"
    )
    try:
        console = output_of(
            "qemu-system-x86_64", "-cpu", "max", "-smp", "2", "-m", "2G", "-nic", "none",
            "-nographic", "-no-reboot", "-kernel", root / "vmlinuz", "-initrd", root / "initrd.img",
            "-append", boot, "-drive", f"file={disk},format=raw,if=virtio,cache=unsafe",
            stdin=subprocess.DEVNULL, errors="replace", timeout=1800,
        )
    finally:
        disk.unlink()
    print(console)
    summary = [line for line in console.splitlines() if " passed" in line]
    assert summary and "failed" not in summary[-1] and "error" not in summary[-1]
