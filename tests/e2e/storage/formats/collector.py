"""Brings a database of the source's job into each state in which an upgrade can find it."""
import json
import subprocess

from harness import Server

from .source import ENVIRONMENT, JOB, Source, line_of

COUNTS = ("inserted", "updated", "unchanged", "deleted")
STATES = ("finished", "midway", "first_round", "killed")

# A for_each table stops with one walk ended, one under way and, mostly, one not begun.
PAGES_BEFORE_PAUSE = {"only_changed": 4, "only_changed_replace": 3, "item_watermarks": 3,
                      "item_replace": 3, "batch_replace": 5, "windows": 2}
FIRST_PAGES_BEFORE_PAUSE = {**PAGES_BEFORE_PAUSE, "item_watermarks": 4}
ONE_PAGE = ("etag", "last_modified")


def dump(path):
    """The database as SQL text, which leaves out its user_version."""
    return subprocess.check_output(["sqlite3", "-readonly", path, ".dump"], encoding="utf-8")


class Collector:
    """A harness.Pawl with the source's job, and the server that it collects from."""

    def __init__(self, pawl):
        self.pawl = pawl
        self.source = Source(edition=2)
        self.server = Server(self.source)
        pawl.env.update(ENVIRONMENT, http_proxy=self.server.url)
        pawl.job_file.write_text(json.dumps(JOB, indent=1) + "\n")

    def close(self):
        self.pawl.close()
        self.server.close()
        assert not self.server.problems

    def requests(self):
        """Each table's since the last call. Their order is the scheduler's business."""
        by_table = {}
        for request in self.server.requests:
            by_table.setdefault(request.path[1:], []).append(line_of(request))
        self.server.requests.clear()
        return {table: sorted(lines) for table, lines in by_table.items()}

    def run(self):
        """Runs the job, which must warn of nothing, and gives its requests and counts."""
        self.server.requests.clear()
        result = self.pawl.call("run", self.pawl.job_file, "--json", "--quiet")
        assert result.stderr == ""
        counts = {table: [summary[count] for count in COUNTS]
                  for table, summary in json.loads(result.stdout)["tables"].items()}
        return {"requests": self.requests(),
                "counts": {table: numbers for table, numbers in counts.items() if any(numbers)}}

    def status(self):
        """What `pawl status` says of each table's progress."""
        output = self.pawl.call("status", self.pawl.job_file, "--json").stdout
        return {name: [table["rows"], table["round"], table["since"],
                       table["unfinished"] and table["unfinished"]["staged"]]
                for name, table in json.loads(output)["tables"].items()}

    def reach(self, state):
        """All but first_round have collected edition 1. Each ends in or after edition 2."""
        if state != "first_round":
            self.source.edition = 1
            self.run()
            self.source.edition = 2
        if state == "finished":
            self.run()
        elif state == "killed":
            self.kill_within("only_changed")
        else:
            self.pause_all(PAGES_BEFORE_PAUSE if state == "midway" else FIRST_PAGES_BEFORE_PAUSE)

    def pause_all(self, pages):
        for table in JOB["tables"]:
            if table == "parents":
                self.pawl.run("--table", table)
            elif table not in ONE_PAGE:
                self.pawl.run("--table", table, "--max-pages", pages.get(table, 1), expect=75)

    def kill_within(self, table):
        """The tables before it are promoted, and those after it are not begun."""
        process = self.pawl.hold(self.server, lambda request: (
            request.path == f"/{table}" and request.query == {"group": "4", "after": "k402"}))
        self.pawl.wait_staged(7, table)
        self.pawl.kill(process)
