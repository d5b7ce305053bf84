"""A source that changes and misbehaves between runs, and what a user sees of each run."""
import json
import math
import time
from email.utils import formatdate
from urllib.parse import urlencode

from faults.trial import FAULTY
from feeds import PAGING, records, stamped, upto
from harness import Reply, wait_until

HOUR, DAY = 3600, 86400
OPAQUE = ["link", "cursor"]
NUMBERED = ["page", "offset", "page link", "path link"]
TOTAL = {"total": "$.total"}
BY_TIME = {"field": "at", "unit": "number"}
NEWEST_FIRST = {"incremental": {**BY_TIME, "stop_at_seen": True}}


def versions(*ids, v=1):
    """Records for SINCE, with a field "v" by which a test tells old from fresh."""
    return [{**record, "v": v} for record in stamped(*ids)]


class Run:
    """One finished `pawl run`: its code, the counts of "items", its log and its requests."""

    def __init__(self, result, requests):
        self.code, self.requests = result.returncode, requests
        self.counts = json.loads(result.stdout)["tables"].get("items")
        lines = [json.loads(line) for line in result.stderr.splitlines()]
        self.warnings, self.errors = (
            "\n".join(line["message"] for line in lines if line["level"] == level)
            for level in ("warning", "error"))
        self.complaints = self.warnings + self.errors

    def asked(self, name):
        """The parameter's value in each request."""
        return [request.query.get(name) for request in self.requests]

    @property
    def pages(self):
        return [request.page for request in self.requests]

    @property
    def warned(self):
        """A sign of loss is both logged and counted."""
        return bool(self.warnings) and self.counts["warnings"] > 0


class Source:
    """Serves .rows, or for ?group=a,b those of .groups, .size at a time and in the order given.
    ?since=N keeps the records whose "at" is N or more. A cursor names the last record of its page,
    and gets .refusal once .expire_cursors() has been called. .parents has a server of its own."""

    def __init__(self, pawl, serve):
        self.pawl = pawl
        self.rows = versions(*upto(10))
        self.fill(a=[1, 2], b=[3, 4], c=[5, 6])
        self.parents = records("a", "b", "c")
        self.size, self.style = 3, "cursor"
        self.total = lambda count, start: count
        self.refusal, self.generation = Reply("", 400), 0
        self.troubles, self.ahead = [], 0
        self.server = serve(self)
        self.parents_url = serve(lambda request: self.parents).url

    # Jobs

    def settings(self, style="cursor", paginate=None, **settings):
        self.style = style
        return {"url": self.server.url + "/items", "records": "$.items", "key": "id",
                "paginate": {**PAGING.get(style, PAGING["link"]), **(paginate or {})}, **settings}

    def job(self, *args, **settings):
        """A job of one table, "items", with one walk."""
        self.pawl.job({"items": self.settings(*args, **settings)})

    def each(self, *args, groups=None, batch=None, params=None, **settings):
        """The same with a walk for each group."""
        for_each = {"values": list(groups or self.groups), **({"batch": batch} if batch else {})}
        self.job(*args, for_each=for_each, params={"group": "{{each}}", **(params or {})},
                 **settings)

    def family(self, *args, only_changed=True, params=None, **settings):
        """The table "parents", and "items" with a walk for the group that each parent names."""
        items = self.settings(*args, for_each={"table": "parents", "only_changed": only_changed},
                              params={"group": "{{each.id}}", **(params or {})}, **settings)
        self.pawl.job({"parents": {"url": self.parents_url, "key": "id", "mode": "replace"},
                       "items": items})

    # Changes

    def fill(self, v=1, **groups):
        self.groups = {name: versions(*ids, v=v) for name, ids in groups.items()}

    def edit(self, v):
        """Changes every record, and leaves its time alone."""
        for rows in [self.rows, *self.groups.values()]:
            for row in rows:
                row["v"] = v

    def touch(self, *names):
        """Changes these parents, so that only_changed walks them."""
        for parent in self.parents:
            if parent["id"] in names:
                parent["edits"] = parent.get("edits", 0) + 1

    def expire_cursors(self):
        self.generation += 1

    def spoil(self, reply, group=None, page=None, when=None, times=math.inf):
        """Gives this reply, or status, to the requests that match, until .heal(). A function is
        called instead, and the page is then served as usual."""
        def matches(request):
            return (group in (None, *request.query.get("group", "").split(","))
                    and page in (None, request.page) and (not when or when(request)))

        reply = Reply("", reply) if isinstance(reply, int) else reply
        self.troubles.append({"matches": matches, "reply": reply, "times": times})

    def heal(self):
        self.troubles.clear()

    def wait(self, seconds):
        """Moves pawl's clock on, and the server's with it."""
        self.ahead += seconds
        link = self.pawl.folder / "clock"
        link.unlink(missing_ok=True)
        link.symlink_to(str(self.ahead))
        self.pawl.program, self.pawl.env["FAULT_CLOCK"] = FAULTY, link

    def now(self):
        return time.time() + self.ahead

    # What a user does and sees

    def run(self, *args, expect=0):
        self.server.requests.clear()
        result = self.pawl.run("--json", "--log", "json", *args, expect=expect)
        return Run(result, list(self.server.requests))

    def codes(self, count, *args):
        """The exit codes of so many runs."""
        return [self.run(*args, expect=None).code for _ in range(count)]

    def interrupt(self, how, pages):
        """A run that saves so many pages of "items", and is then paused or killed."""
        if how == "pause":
            self.run("--table", "items", "--max-pages", pages, expect=75)
        else:
            process = self.pawl.hold(self.server, pages + 1, "--table", "items")
            saved = "SELECT pages FROM _pawl_runs WHERE outcome = 'running'"
            wait_until(lambda: self.pawl.column(saved) == [pages])
            self.pawl.kill(process)

    def status(self, *args, expect=0):
        return self.pawl.call("status", self.pawl.job_file, *args, expect=expect).stdout

    def report(self):
        return json.loads(self.status("--json"))["tables"]["items"]

    def gauge(self, name):
        start = f'pawl_{name}{{database="job.db",table="items"}} '
        [line] = [line for line in self.status("--prometheus").splitlines() if start in line]
        return float(line.removeprefix(start))

    def stored(self, column="v"):
        """The column's value for each id."""
        return dict(self.pawl.query(f'SELECT id, "{column}" FROM items'))

    def owed(self):
        """The reasons in the ledger, in the order of their items."""
        return self.pawl.column(
            "SELECT reason FROM _pawl_owed WHERE table_name = 'items' ORDER BY item")

    # The server

    def listed(self, query):
        rows = self.rows
        if "group" in query:
            rows = [row for name in query["group"].split(",") for row in self.groups.get(name, [])]
        if "since" in query:
            rows = [row for row in rows if row["at"] >= float(query["since"])]
        return rows

    def start(self, request, rows):
        """The place in rows of the page's first record."""
        query = request.query
        if "after" in query:
            last = query["after"].split("x")[1]
            ids = [str(row.get("id")) for row in rows]
            return ids.index(last) + 1 if last in ids else len(rows)
        page = int(request.path.partition("/page/")[2] or query.get("page", 1))
        return int(query.get("offset", 0)) + (page - 1) * self.size

    def link(self, request, cursor):
        if self.style == "path link":
            return f"/items/page/{request.page + 1}?{urlencode(request.query)}"
        step = {"page": request.page + 1} if self.style == "page link" else {"after": cursor}
        return "?" + urlencode({**request.query, **step})

    def __call__(self, request):
        query = request.query
        request.page = math.ceil(self.start(request, self.listed(query)) / self.size) + 1
        for trouble in self.troubles:
            if trouble["times"] and trouble["matches"](request):
                trouble["times"] -= 1
                if not callable(trouble["reply"]):
                    return trouble["reply"]
                trouble["reply"]()
        if "after" in query and not query["after"].startswith(f"g{self.generation}x"):
            return self.refusal
        rows = self.listed(query)
        start = self.start(request, rows)
        page = rows[start:start + self.size]
        cursor = f"g{self.generation}x{page[-1]['id']}" if start + self.size < len(rows) else None
        headers = {"Date": formatdate(self.now(), usegmt=True)}
        if cursor and self.style.endswith("link"):
            headers["Link"] = f'<{self.link(request, cursor)}>; rel="next"'
        return Reply({"items": page, "next": cursor, "total": self.total(len(rows), start)},
                     headers=headers)


def daily_windows(source, days):
    """An incremental job over the last few days, with one record a day. Gives the days."""
    dates = [time.strftime("%F", time.gmtime(source.now() - n * DAY)) for n in range(days, 0, -1)]
    source.groups = {date: records(n, at=f"{date}T12:00:00Z") for n, date in enumerate(dates, 1)}
    source.job(for_each={"windows": {"from": "{{since}}", "step": "1d"}},
               params={"group": "{{each.from|%Y-%m-%d}}"},
               incremental={"field": "at", "start": dates[0]})
    return dates
