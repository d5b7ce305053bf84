"""What `meson install` puts in place: units, man pages, completions and examples."""
import os
import pty
import re
import shutil
import subprocess

import pytest

from harness import BUILD, PAWL, ROOT
from installs import output_of
from options import COMMANDS, options_in_help

PREFIX = "/usr/local"
DROP_INS = re.findall(r"```ini\n(.*?)```", (ROOT / "docs/systemd.md").read_text(), re.DOTALL)

ZSH_SESSION = """
fpath=({folder} $fpath); autoload compinit; compinit -u -D
note() {{ local -a found; builtin compadd -O found "$@"; print -l -- $found >>offered }}
compadd() {{ note "$@"; builtin compadd "$@" }}
bindkey ^B kill-whole-line
{line}\t\x02exit
"""
BASH_SESSION = """
source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
_pawl pawl "${@: -1}" "${@: -2:1}"; printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    output_of("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder)
    return folder / PREFIX.lstrip("/")


def copy_units(prefix, scope, folder):
    """The installed units, but starting the program where it is staged."""
    for unit in (prefix / "lib/systemd" / scope).iterdir():
        text = unit.read_text().replace(f"ExecStart={PREFIX}/", f"ExecStart={prefix}/")
        (folder / unit.name).write_text(text)


def complaints(prefix, folder, *arguments):
    """verify exits 0 on mere warnings, so its output counts too."""
    env = {**os.environ, "MANPATH": prefix / "share/man", "XDG_RUNTIME_DIR": folder}
    done = subprocess.run(["systemd-analyze", "verify", *arguments], cwd=folder, env=env,
                          capture_output=True, text=True)
    return done.stdout + done.stderr or done.returncode


@pytest.mark.parametrize("scope", ["system", "user"])
def test_systemd_has_nothing_to_say_about_the_units(prefix, tmp_path, scope):
    copy_units(prefix, scope, tmp_path)
    assert not complaints(prefix, tmp_path, f"--{scope}", "./pawl@a.service", "./pawl@a.timer")


def test_the_example_drop_ins_load(prefix, tmp_path):
    copy_units(prefix, "system", tmp_path)
    examples = prefix / "share/doc/pawl/examples/systemd"
    shutil.copy(examples / "pawl-failed@.service", tmp_path)
    shipped = [path.read_text() for path in examples.glob("*.conf")]
    for number, text in enumerate(DROP_INS + shipped):
        folder = tmp_path / ("pawl@.timer.d" if "[Timer]" in text else "pawl@.service.d")
        folder.mkdir(exist_ok=True)
        (folder / f"{number}.conf").write_text(text)
    units = ["./pawl@a.service", "./pawl@a.timer", "./pawl-failed@a.service"]
    assert not complaints(prefix, tmp_path, *units)

    (tmp_path / "pawl@.service.d/misspelt.conf").write_text("[Service]\nProtectHoem=yes\n")
    assert "ProtectHoem" in complaints(prefix, tmp_path, *units)


def test_the_service_has_an_exposure_of_at_most_two(prefix):
    report = output_of("systemd-analyze", "security", "--offline=true",
                       prefix / "lib/systemd/system/pawl@.service")
    assert float(re.search(r"Overall exposure level for \S+: ([\d.]+)", report)[1]) <= 2.0


def test_the_cron_example_collects_in_silence(prefix, pawl, feed):
    feed.job()
    crontab = (prefix / "share/doc/pawl/examples/systemd/crontab").read_text()
    command = crontab.splitlines()[-1].split(maxsplit=6)[6]
    done = subprocess.run(
        command.replace("/etc/pawl/weather.json", str(pawl.job_file)), shell=True,
        env={**pawl.env, "PATH": prefix / "bin"}, capture_output=True, text=True,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert pawl.count() == len(feed.rows)
    assert pawl.db.stat().st_mode & 0o777 == 0o640


def offered_by_bash(prefix, folder, line):
    script = prefix / "share/bash-completion/completions/pawl"
    return set(output_of("bash", "-c", BASH_SESSION, script, *line.split(" "), cwd=folder).split())


def offered_by_zsh(prefix, folder, line):
    keyboard, terminal = pty.openpty()
    with open(keyboard, "w", buffering=1) as keys, open(terminal, "rb") as screen:
        keys.write(ZSH_SESSION.format(folder=prefix / "share/zsh/site-functions", line=line))
        subprocess.run(["zsh", "-f", "-i"], stdin=screen, stdout=screen, stderr=screen, cwd=folder,
                       env={**os.environ, "TERM": "vt100"}, start_new_session=True, timeout=60)
    offered = (folder / "offered").read_text()
    (folder / "offered").unlink()
    return set(offered.split())


@pytest.mark.parametrize("offered", [offered_by_bash, offered_by_zsh])
def test_completions_offer_what_help_lists(prefix, tmp_path, offered):
    listed = re.findall(r"(?m)^  ([a-z]+) ", output_of(PAWL, "--help"))
    assert set(listed) == set(COMMANDS) <= offered(prefix, tmp_path, "pawl ")
    for command in COMMANDS:
        assert offered(prefix, tmp_path, f"pawl {command} --") == options_in_help(command), command

    (tmp_path / "weather.json").touch()
    (tmp_path / "weather.db").touch()
    assert offered(prefix, tmp_path, "pawl run wea") == {"weather.json"}
