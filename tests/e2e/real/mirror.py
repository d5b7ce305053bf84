"""Runs pawl from a timer against a real server, and compares its tables with what that holds."""
import itertools
import json
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from faults.trial import FAULTY
from harness import Reply

HOUR = 3600

# By default a round is full after a day. The rest is for second looks, at a table and its child.
RUNS_TO_HEAL = 30


def send(origin, method, target, headers, body=None):
    """Asks a server directly, whatever proxy the environment names."""
    with closing(HTTPConnection(urlsplit(origin).netloc, timeout=60)) as connection:
        connection.request(method, target, body, headers)
        response = connection.getresponse()
        return Reply(response.read(), response.status, response.getheaders())


def all_pages(get):
    """get(number) gives a page's records, and none past the end."""
    pages = itertools.takewhile(bool, map(get, itertools.count(1)))
    return [record for page in pages for record in page]


def ids_of(rows):
    return {row[0] for row in rows}


class Mirror:
    """queries maps each table to the SQL for its rows, which start with their id. truth() gives
    the same from the server. pawl goes through a proxy, so a test can act between two requests."""

    def __init__(self, pawl, serve, origin, queries, truth):
        self.pawl, self.origin, self.queries, self.truth = pawl, origin, queries, truth
        self.proxy = serve(self.relay)
        self.actions = []
        self.hours = 0
        self.clock = pawl.folder / "clock"
        pawl.program = FAULTY
        pawl.env.update(FAULT_CLOCK=self.clock, http_proxy=self.proxy.url)

    def relay(self, request):
        assert request.target.startswith(self.origin + "/")
        if self.actions and self.actions[0][0](request):
            self.actions.pop(0)[1]()
        target = request.target.removeprefix(self.origin)
        reply = send(self.origin, request.method, target, dict(request.headers))
        reply.headers = [(name, value) for name, value in reply.headers
                         if name.lower() not in ("connection", "transfer-encoding")]
        return reply

    def before_request(self, matches, action):
        """Calls action once, just before the server gets the first request that matches."""
        self.actions.append((matches, action))

    def tables(self):
        return {table: sorted(self.pawl.query(sql)) if self.pawl.has_table(table) else []
                for table, sql in self.queries.items()}

    def run(self, expect=0, truth=None, tolerate=None):
        """A plain run, an hour after the last. It must delete no row that the server still has."""
        self.hours += 1
        self.clock.unlink(missing_ok=True)
        self.clock.symlink_to(str(self.hours * HOUR))
        before = self.tables()
        result = self.pawl.run("--json", "--quiet", expect=None)
        after = self.tables()
        for table, rows in (truth or self.truth()).items():
            deleted = ids_of(before[table]) - ids_of(after[table])
            assert not deleted & ids_of(rows), f"run {self.hours} deleted live rows of {table}"
        assert result.returncode in (expect, tolerate), f"run {self.hours}: {result.stderr}"
        assert not self.actions, "the awaited request never came"
        return result

    def start(self):
        """Collects a healthy server, which draws no warning."""
        assert self.run().stderr == ""
        assert self.tables() == self.truth() and all(self.tables().values())

    def heal(self, runs=RUNS_TO_HEAL, tolerate=None):
        """Within so many runs the tables are right. Soon nothing is owed, and nothing warned of."""
        truth = self.truth()
        for _ in range(runs):
            self.run(truth=truth, tolerate=tolerate)
            if self.tables() == truth:
                break
        assert self.tables() == truth
        for _ in range(2):
            result = self.run(truth=truth)
        assert result.stderr == "" and self.tables() == truth
        assert not any(table.get("owed") for table in json.loads(result.stdout)["tables"].values())

    def is_fresh(self, hours):
        """What an alert on the age of the data would find."""
        result = self.pawl.call("status", self.pawl.job_file, "--max-age", f"{hours}h", expect=None)
        assert result.returncode in (0, 1), result.stderr
        return result.returncode == 0
