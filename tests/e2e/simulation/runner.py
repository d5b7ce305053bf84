"""Runs of the program on the moved clock, and what each leaves in the database."""
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from email.utils import formatdate
from pathlib import Path

from harness import BUILD

from .server import Server

FORKING = BUILD / "tests/faults/pawl-forking"

# The program's clock is this far ahead of the server's, so that a window which ends "now" always
# takes in the server's present second.
CLOCK_LEAD = 5


@dataclass
class Outcome:
    code: int
    log: list
    warnings: int
    rows: dict  # id -> (version, text, price)
    parents: dict  # id -> revision
    owed: list

    @property
    def at_rest(self):
        return self.code == 0 and not self.owed


class Runner:
    def __init__(self):
        memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
        self.folder = Path(tempfile.mkdtemp(prefix="pawl-simulation-", dir=memory))
        self.state = self.folder / "state"
        self.server = Server()
        env = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
        env.update(LD_BIND_NOW="1", FAULT_CLOCK=str(self.folder / "clock"))
        self.forker = subprocess.Popen([FORKING], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                       bufsize=0, env=env)
        self.pid = None

    def begin(self, config):
        shutil.rmtree(self.state, ignore_errors=True)
        self.state.mkdir()
        (self.state / "job.json").write_text(json.dumps(config.job(self.server.url)))

    def set_clock(self, now):
        link = self.folder / "clock"
        link.unlink(missing_ok=True)
        link.symlink_to(str(now + CLOCK_LEAD - int(time.time())))

    def run(self, now, plan, handler):
        """handler(target) gives a reply, or None to have the program killed."""
        def answer(target):
            self.wait_until_idle()
            reply = None if killed else handler(target)
            if reply is None and not killed:
                killed.append(os.kill(self.pid, signal.SIGKILL))
            return reply

        killed = []
        words = [self.folder / "output"]
        if plan.crash_at_operation:
            words += [f"FAULT_FOLDER={self.state}", "FAULT_KIND=crash",
                      f"FAULT_AT={plan.crash_at_operation}"]
        words += ["pawl", "run", self.state / "job.json", "--json"]
        words += ["--max-pages", plan.budget] if plan.budget else []
        words += ["--allow-shrink"] if plan.allow_shrink else []
        self.set_clock(now)
        self.forker.stdin.write("\t".join(map(str, words)).encode() + b"\n")
        self.pid = int(self.forker.stdout.readline())
        try:
            self.server.serve(answer, formatdate(now, usegmt=True), self.forker.stdout)
        except BaseException:
            os.kill(self.pid, signal.SIGKILL)
            raise
        finally:
            status = int(self.forker.stdout.readline())
        return self.outcome(os.waitstatus_to_exitcode(status))

    def wait_until_idle(self):
        """pawl saves a page on one thread while another asks for the next. If the reply waits for
        both, then what is saved at any request or file operation is the same each time."""
        def is_busy(thread):
            with open(f"{tasks}/{thread}/stat", "rb", buffering=0) as stat:
                return stat.read(64).rpartition(b") ")[2][:1] in b"RD"

        tasks = f"/proc/{self.pid}/task"
        try:
            while any(map(is_busy, os.listdir(tasks))):
                time.sleep(0.0001)
        except (FileNotFoundError, ProcessLookupError):
            pass

    def connect(self, mode):
        return closing(sqlite3.connect(f"file:{self.state}/job.db?mode={mode}", uri=True))

    def execute(self, script):
        with self.connect("rw") as db:
            db.executescript(script)

    def outcome(self, code):
        lines = (self.folder / "output").read_text().splitlines()
        log = [line for line in lines if not line.startswith("{")]
        counted = sum(table.get("warnings", 0) for line in lines if line.startswith("{")
                      for table in json.loads(line)["tables"].values())
        with self.connect("ro") as db:
            names = {name for name, in db.execute("SELECT name FROM sqlite_schema")}

            def select(columns, table):
                return db.execute(f"SELECT {columns} FROM {table}") if table in names else ()

            return Outcome(
                code, log, max(counted, sum(line.startswith("warning:") for line in log)),
                {row[0]: row[1:] for row in select("id, version, text, price", "records")},
                dict(select("id, revision", "parents")),
                list(select("table_name, item, reason, rounds", "_pawl_owed")))

    def close(self):
        self.forker.communicate()
        self.server.close()
        shutil.rmtree(self.folder)
