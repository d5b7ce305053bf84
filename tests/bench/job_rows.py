"""The rows about whole jobs: many tables, pages ahead, and many items."""
import json
import sqlite3
from contextlib import closing
from dataclasses import replace

from contenders import Pawl, require, timed
from rows import Line, slowdown
from slow_api import PER_PAGE, SlowApi

CHAIN = {"records": "$.items", "paginate": {"type": "cursor", "next": "$.next", "param": "page"}}
NUMBERED = {"paginate": {"type": "page", "param": "page"}}


class Job(Pawl):
    """tables gives each table's settings, and the number of rows that it must end with."""

    def __init__(self, bench, server, tables, **top):
        super().__init__(bench.folder(), server, bench.program("src/cli/pawl"), {})
        self.rows = {name: rows for name, (_, rows) in tables.items()}
        self.job.write_text(json.dumps({
            "database": str(self.output), "base_url": server.url, "key": "id", **top,
            "tables": {name: settings for name, (settings, _) in tables.items()}}))

    def check(self, corpus):
        for name, rows in self.rows.items():
            require(self.count(name) == rows, f"{name} has {self.count(name)} of {rows} rows")


def scaled(bench, count):
    return max(2, round(count * bench.options.scale))


def slow_api(bench, latency, slots):
    return bench.enter_context(closing(SlowApi(bench.corpus(10**6), latency, slots)))


def paged(kind, pages, **settings):
    return {"url": f"/{kind}/{pages}", **settings}, pages * PER_PAGE


def against_the_limit(bench, work, server, tables, requests):
    (ours,) = bench.race(Job(bench, server, tables, concurrency=server.slots))
    require(server.most_at_once <= server.slots, f"{server.most_at_once} requests at once")
    require(len(server.arrivals) <= (requests + server.slots) * bench.repeats, "wasted requests")
    return slowdown(
        f"{work}, {requests:,} requests of {server.latency * 1000:g} ms, {server.slots} at once",
        ours, "the limit", requests * server.latency / server.slots, 1.15)


def account(bench):
    for latency, slots, size in [(0.1, 8, 10), (0.03, 4, 13), (0.06, 12, 17)]:
        size = scaled(bench, size)
        tables = {
            **{f"chain{n}": paged("chain", 2 * size, **CHAIN) for n in range(6)},
            "linked": paged("linked", 3 * size),
            "numbered": paged("numbered", 3 * size, **NUMBERED),
            "parents": paged("chain", size, **CHAIN),
            "children": ({"url": "/item/{{each.id}}", "for_each": {"table": "parents"}},
                         size * PER_PAGE),
        }
        yield against_the_limit(bench, "Ten tables", slow_api(bench, latency, slots), tables,
                                (19 + PER_PAGE) * size + 1)


def ahead(bench):
    pages = scaled(bench, 300)
    yield against_the_limit(bench, "Page numbers with no count", slow_api(bench, 0.1, 8),
                            {"items": paged("numbered", pages, **NUMBERED)}, pages + 1)
    yield against_the_limit(bench, 'Links with `rel="last"`', slow_api(bench, 0.1, 8),
                            {"items": paged("linked", pages)}, pages)


def unchanged_items(bench):
    count, server = scaled(bench, 10_000), slow_api(bench, 0, 8)
    items = {"url": "/item/{{each}}", "for_each": {"values": list(range(1, count + 1))}}
    job = Job(bench, server, {"items": (items, count)}, concurrency=8, mode="replace")
    job.preload()
    server.statuses.clear()
    (ours,) = bench.race(job)
    require(server.statuses.total() == count * bench.repeats, "each item should be asked once")
    bodies = server.statuses[200] // bench.repeats
    yield Line(f"Second round, {count:,} unchanged items with ETags", ours, "",
               f"{bodies:,} bodies sent", "none", server.statuses[200] == 0)


def per_request(work, ours, name, theirs, requests, their_requests):
    """Processor time, since the syncs of 200 promotions are the disk's to pace."""
    our_cost, their_cost = ours.cpu / requests, theirs.cpu / their_requests
    ratio = our_cost / their_cost
    return Line(work, ours, f"{name}: {their_cost * 1e6:.0f} µs a request, "
                f"{theirs.mebibytes:.1f} MiB", f"{ratio:.2f}x the time for each request",
                "at most 1.5x, and 1.5x the memory",
                ratio <= 1.5 and ours.mebibytes <= 1.5 * theirs.mebibytes, cpu=True)


def many_tables(bench):
    def job(count, corpus):
        table = {"url": "/1.json", "records": "$.items",
                 "paginate": {"type": "link", "next": "$.next"}}
        return Job(bench, bench.static(corpus),
                   {f"t{n}": (table, corpus.records) for n in range(count)}, concurrency=8)

    each = bench.corpus(2000, per_page=20)
    whole = replace(each, records=each.records * 200)
    many, one = bench.race(job(200, each), job(1, whole))
    yield per_request(f"200 tables of {each.pages:,} pages", many, "one table", one,
                      whole.pages, whole.pages)


def many_owed(bench):
    """The debts are written straight into the ledger, as a round of failures would leave them."""
    def pay(count):
        numbers = (f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n"
                   f" WHERE i < {count})")
        items = {"url": "/1.json?item={{each}}", "records": "$.items", "key": "item",
                 "columns": {"item": "{{each}}"}, "paginate": {"type": "none"}}
        job = Job(bench, server, {"items": ({**items, "for_each": {"values": [1]}}, 1)})
        job.load()
        with closing(sqlite3.connect(job.output)) as db, db:
            db.execute(f"{numbers} INSERT INTO _pawl_owed (table_name, item, reason, since, rounds,"
                       " exit_code, error, scope, run) SELECT 'items', i, 'failed',"
                       " '2027-01-01T00:00:00Z', 1, 69, 'HTTP 503', 'all', 1 FROM n")
        items["for_each"] = {"sql": f"{numbers} SELECT i FROM n"}
        payer = Job(bench, server, {"items": (items, count)}, concurrency=8)
        timing = timed(payer.command("run", "--db", job.output))
        require(job.count() == count and job.count("_pawl_owed") == 0, "debts are left")
        return timing

    server = bench.static(replace(bench.corpus(0, shape="tiny", per_page=1), records=1))
    many, few = scaled(bench, 1_000_000), scaled(bench, 20_000)
    yield per_request(f"{many:,} owed items", pay(many), f"{few:,}", pay(few), many, few)


JOB_ROWS = {
    "account": account,
    "ahead": ahead,
    "etags": unchanged_items,
    "tables": many_tables,
    "owed": many_owed,
}
