"""Keeps databases that a released pawl made, with what it would do next, in a folder named for it.

    cd tests/e2e && python3 -m storage.formats.make PATH/TO/RELEASED/pawl

STATE.sql is the database. recorded.json has each state's cursor file, the output of `status`, and
the requests and counts of the next two runs. Users have such databases, so kept ones never change.
"""
import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from harness import Pawl

from .collector import STATES, Collector, dump


def record(program, state, folder):
    with tempfile.TemporaryDirectory() as scratch, closing(Collector(Pawl(Path(scratch)))) as job:
        pawl = job.pawl
        pawl.program = program
        job.reach(state)
        shutil.copy(pawl.job_file, folder)
        (folder / f"{state}.sql").write_text(dump(pawl.db), encoding="utf-8")
        return {
            "user_version": pawl.column("PRAGMA user_version")[0],
            "cursor_file": pawl.cursor_file.read_text(),
            "status": job.status(),
            "next_run": job.run(),
            "following_run": job.run(),
        }


def as_json(value, levels, indent=""):
    """Spreads only the outer levels over lines, which gives each table one line."""
    if not levels or not value or not isinstance(value, dict):
        return json.dumps(value)
    members = [f"{indent} {json.dumps(name)}: {as_json(member, levels - 1, indent + ' ')}"
               for name, member in value.items()]
    return "{\n" + ",\n".join(members) + f"\n{indent}}}"


def main(program):
    version = subprocess.check_output([program, "--version"], text=True).split()[1]
    folder = Path(__file__).parent / version
    folder.mkdir()
    recorded = {state: record(program, state, folder) for state in STATES}
    (folder / "recorded.json").write_text(as_json(recorded, 4) + "\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
