"""The programs that are timed. Each works in a folder of its own, and its results are checked."""
import json
import os
import random
import resource
import shutil
import sqlite3
import statistics
import subprocess
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
SAMPLE_SIZE = 300
HTML_COLUMNS = {
    "id": "::attr(data-id)",
    "title": "h2 a::text",
    "url": "h2 a::attr(href)",
    "state": "span.state::text",
    "comments": "span.comments::text",
    "body": "p.body::text",
}


@dataclass
class Timing:
    seconds: float
    cpu: float
    mebibytes: float
    output: str = ""

    @staticmethod
    def summary(timings):
        """Median times, and the highest peak of memory."""
        return Timing(
            statistics.median(timing.seconds for timing in timings),
            statistics.median(timing.cpu for timing in timings),
            max(timing.mebibytes for timing in timings),
        )


def require(condition, problem):
    if not condition:
        raise SystemExit(f"bench: wrong result: {problem}")


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command, expect=0):
    env = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    os.sync()  # so that no run waits for an earlier one's writes
    cpu, start = children_cpu(), time.perf_counter()
    # GNU time stands between, as a child of ours would inherit our own peak of memory.
    done = subprocess.run(["time", "-qf", "%M", *command], capture_output=True, text=True, env=env)
    seconds = time.perf_counter() - start
    require(done.returncode == expect, f"exit {done.returncode} from {command}:\n{done.stderr}")
    return Timing(seconds, children_cpu() - cpu, int(done.stderr.split()[-1]) / 1024, done.stdout)


def sample(corpus):
    """Record numbers from all over, with changed ones among them."""
    rng = random.Random(corpus.seed)
    numbers = [1, corpus.records] + [rng.randint(1, corpus.records) for _ in range(SAMPLE_SIZE)]
    every = corpus.change_every or 1
    return numbers + [number - number % every for number in numbers if number >= every]


class Contender:
    """Subclasses give command(). By default the result is a table with a column per field."""

    def __init__(self, folder, server):
        self.folder = folder
        self.saved = folder.with_suffix(".saved")
        self.output = folder / "items.db"
        self.server = server
        self.url = f"{server.url}/1.{server.corpus.format}"

    def query(self, sql, *parameters):
        with closing(sqlite3.connect(f"file:{self.output}?mode=ro", uri=True)) as db:
            db.row_factory = sqlite3.Row
            return db.execute(sql, parameters).fetchone()

    def count(self, table="items"):
        return self.query(f"SELECT count(*) FROM {table}")[0]

    def record(self, key):
        return dict(self.query("SELECT * FROM items WHERE id = ?", key) or {})

    def check(self, corpus):
        count = self.count()
        require(count == corpus.records, f"{self.output} has {count} of {corpus.records} records")
        for number in sample(corpus):
            expected = corpus.record(number)
            found = self.record(expected["id"])
            # The other formats have no types, so only text can be compared.
            for name in expected if corpus.format.startswith("json") else ("title", "url", "body"):
                value = found.get(name)
                if isinstance(value, str) and isinstance(expected[name], (dict, list)):
                    value = json.loads(value)
                require(value == expected[name], f"{self.output}: record {number}: {name}: {value}")

    def reset(self):
        """Goes back to what preload() left, or else to nothing."""
        shutil.rmtree(self.folder)
        if self.saved.exists():
            shutil.copytree(self.saved, self.folder)
        else:
            self.folder.mkdir()

    def load(self, expected=None):
        self.reset()
        timing = timed(self.command())
        self.check(expected or self.server.corpus)
        return timing

    def preload(self):
        self.load()
        shutil.copytree(self.folder, self.saved)


class Pawl(Contender):
    def __init__(self, folder, server, program, settings):
        super().__init__(folder, server)
        self.program = program
        self.job = folder.with_suffix(".json")
        table = {
            "url": self.url,
            "records": "$.items",
            "key": "id",
            "paginate": {"type": "link", "next": "$.next"},
            **settings,
        }
        table = {name: value for name, value in table.items() if value is not None}
        self.job.write_text(json.dumps({"database": str(self.output), "tables": {"items": table}}))

    def command(self, verb="run", *options):
        return [*self.program, verb, self.job, *options]

    def last_run(self, counter):
        return self.query(f"SELECT {counter} FROM _pawl_runs ORDER BY rowid DESC LIMIT 1")[0]


class Library(Pawl):
    def command(self):
        return [*self.program, self.job]


class Script(Contender):
    def __init__(self, folder, server, program):
        super().__init__(folder, server)
        self.program = program

    def command(self):
        return [*self.program, self.url, self.output]


class Baseline(Script):
    def record(self, key):
        row = self.query("SELECT payload FROM items WHERE key = ?", key)
        return json.loads(row[0]) if row else {}


class Scrapy(Script):
    def __init__(self, folder, server, program):
        super().__init__(folder, server, program)
        self.output = folder / "items.jsonl"

    def command(self):
        return [*super().command(), json.dumps(HTML_COLUMNS)]

    def check(self, corpus):
        with self.output.open() as lines:
            self.records = {int(record["id"]): record for record in map(json.loads, lines)}
        super().check(corpus)

    def count(self):
        return len(self.records)

    def record(self, key):
        return self.records.get(key, {})
