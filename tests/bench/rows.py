"""What is measured. Each row is a function of a Bench that yields lines of the table."""
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import partial

import child_rows
from contenders import HTML_COLUMNS, Timing, require, timed

RECORDS = 200_000
LATENCY = 0.1
RATE = 200
# A run of a few milliseconds is repeated this many times as often as the others.
BRIEF_REPEATS = 5
FIRST_LOAD_REPEATS = 7  # whatever --repeats says
BY_NUMBER = {"type": "page", "pages": "header:X-Pages"}


@dataclass
class Line:
    work: str
    pawl: Timing
    against: str = ""
    result: str = ""
    goal: str = ""
    met: bool | None = None
    cpu: bool = False  # whether the line is about processor time


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 0.2 else f"{seconds * 1000:.1f} ms"


def speedup(work, ours, name, theirs, goal=None, cpu=False):
    if not theirs:
        return Line(work, ours, f"{name} not run", cpu=cpu)
    our_time, their_time = (ours.cpu, theirs.cpu) if cpu else (ours.seconds, theirs.seconds)
    ratio = their_time / our_time
    return Line(work, ours, f"{name} {duration(their_time)}", f"{ratio:.1f}x as fast",
                f"{goal}x" if goal else "", ratio >= goal if goal else None, cpu)


def slowdown(work, ours, name, seconds, goal):
    ratio = ours.seconds / seconds
    return Line(work, ours, f"{name} {duration(seconds)}", f"{ratio:.2f}x the time",
                f"at most {goal}x", ratio <= goal)


def footprint(work, ours, goal):
    return Line(work, ours, "", f"{ours.mebibytes:.1f} MiB", f"{goal} MiB", ours.mebibytes <= goal)


def first(bench):
    server = bench.static(bench.corpus(RECORDS))
    ours, script, peer = bench.race(
        bench.pawl(server), bench.baseline(server), bench.sqlite_utils(server),
        repeats=FIRST_LOAD_REPEATS,
    )
    work = f"First load, {server.corpus.records:,} records"
    yield speedup(f"{work}, median of {FIRST_LOAD_REPEATS}", ours, "script", script, 10)
    yield speedup(work, ours, "sqlite-utils", peer)
    yield footprint("Memory of that load", ours, 32)


def variation(bench, work, records, **shape):
    server = bench.static(bench.corpus(records, **shape))
    ours, script = bench.race(bench.pawl(server), bench.baseline(server))
    yield speedup(f"{work}, {server.corpus.records:,} records", ours, "script", script, 5)


def race_after_change(bench, server, change_every, pawl, rival):
    for contender in filter(None, (pawl, rival)):
        contender.preload()
    server.publish(replace(server.corpus, change_every=change_every))
    timings = bench.race(pawl, rival)
    changed = server.corpus.records // change_every if change_every else 0
    require(pawl.last_run("updated") == changed, f"{changed} rows should have been updated")
    return timings


def second(bench, work, change_every, goal):
    server = bench.static(bench.corpus(RECORDS))
    contenders = bench.pawl(server), bench.baseline(server)
    ours, script = race_after_change(bench, server, change_every, *contenders)
    yield speedup(f"Second load, {work}", ours, "script", script, goal)


def mode(bench, name, settings):
    server = bench.static(bench.corpus(RECORDS))
    pawl = bench.pawl(server, **settings)
    ours, plain = race_after_change(bench, server, 1, pawl, bench.pawl(server))
    if settings.get("history"):
        require(pawl.count("items_history") == server.corpus.records, "history is incomplete")
    yield slowdown(f"`{name}`, all changed", ours, "`merge`", plain.seconds, 3)


def children(bench, work, shape):
    rows, ours, plain = child_rows.race(bench, RECORDS, shape)
    yield slowdown(f"`children`, {rows:,} rows of {work}", ours, "plain rows", plain.seconds, 1.5)


def at_the_wire(bench, work, server, concurrency, **settings):
    (ours,) = bench.race(bench.pawl(server, concurrency=concurrency, **settings))
    requests = server.corpus.pages
    require(len(server.arrivals) == requests * bench.repeats, "a page was fetched twice")
    ideal = requests * LATENCY / concurrency
    return slowdown(f"100 ms a reply, {requests:,} {work}", ours, "the wire", ideal, 1.05)


def chain(bench):
    yield at_the_wire(bench, "pages in a chain", bench.live(bench.corpus(5000), LATENCY), 1)


def parallel(bench, concurrency):
    server = bench.live(bench.corpus(1000 * concurrency, per_page=10), LATENCY)
    yield at_the_wire(bench, f"pages, {concurrency} in parallel", server, concurrency,
                      url=server.url + "/{{cursor}}.json", paginate=BY_NUMBER)


def for_each(bench):
    server = bench.live(bench.corpus(100_000, per_page=10), LATENCY)
    items = {"values": list(range(1, server.corpus.pages + 1))}
    yield at_the_wire(bench, "`for_each` items, 64 in parallel", server, 64, for_each=items,
                      url=server.url + "/{{each}}.json", paginate={"type": "none"})


def rate(bench):
    server = bench.live(bench.corpus(RATE * 100, per_page=10), LATENCY / 10)
    ours = bench.pawl(server, url=server.url + "/{{cursor}}.json", paginate=BY_NUMBER,
                      concurrency=8, rate=f"{RATE}/s").load()
    times = server.arrivals
    share = (len(times) - 1) / (times[-1] - times[0]) / RATE
    busiest = max(bisect_left(times, at + 1) - index for index, at in enumerate(times))
    yield Line(f"`rate` of {RATE}/s, {len(times):,} pages", ours, "the rate",
               f"{share:.1%}; {busiest} in the busiest second", "95%, never over",
               share >= 0.95 and busiest <= RATE)


def idle(bench):
    full = bench.corpus(RECORDS)
    server = bench.static(full)
    pawl = bench.pawl(server, params={"since": "{{since}}"}, incremental={"field": "updated_at"})
    script = bench.baseline(server)
    for contender in filter(None, (pawl, script)):
        contender.load()
    server.publish(replace(full, records=0))
    ours, theirs = bench.alternate(
        [each and partial(timed, each.command()) for each in (pawl, script)], BRIEF_REPEATS
    )
    pawl.check(full)
    yield speedup("A run that finds nothing new", ours, "script", theirs, 3)
    yield footprint("Memory of that run", ours, 16)


def memory(bench):
    for records in (RECORDS, 10_000_000):
        server = bench.live(bench.corpus(records))
        yield footprint(f"Memory, {server.corpus.records:,} records", bench.pawl(server).load(), 32)


def growth(bench, work, shape, goal):
    corpus = bench.corpus(RECORDS, shape=shape)
    tenfold = replace(corpus, records=corpus.records * 10)
    small, large = bench.race(bench.pawl(bench.static(corpus)), bench.pawl(bench.static(tenfold)))
    yield slowdown(f"{work}, {tenfold.records:,} records", large, "ten loads of a tenth",
                   small.seconds * 10, goal)


def resume(bench):
    def stage(records):
        # The round never ends, however often it is resumed.
        pawl = bench.pawl(bench.live(replace(corpus, records=records + 10**6)))
        timed(pawl.command("run", "--max-pages", str(records // corpus.per_page)), expect=75)
        return pawl

    corpus = bench.corpus(5_000_000, shape="tiny")
    pawls = {records: stage(records) for records in (corpus.records, 1000)}
    steps = [partial(timed, pawl.command("run", "--max-pages", "1"), 75) for pawl in pawls.values()]
    large, small = bench.alternate(steps, BRIEF_REPEATS)
    for records, pawl in pawls.items():
        added = pawl.count("items_staging") - records
        require(added == bench.repeats * BRIEF_REPEATS * corpus.per_page, f"resumes added {added}")
    yield slowdown(f"Resuming with {corpus.records:,} rows staged", large, "with 1,000",
                   small.seconds, 1.5)


def status(bench):
    corpus = bench.corpus(10_000_000, shape="tiny")
    pawls = [bench.pawl(bench.live(each)) for each in (corpus, replace(corpus, records=1000))]
    for pawl in pawls:
        pawl.load()
    report = timed(pawls[0].command("status", "--json")).output
    require(str(corpus.records) in report, f"status does not count the rows: {report}")
    steps = [partial(timed, pawl.command("status")) for pawl in pawls]
    large, small = bench.alternate(steps, BRIEF_REPEATS)
    yield slowdown(f"`status` on {corpus.records:,} rows", large, "on 1,000", small.seconds, 1.5)


def other_format(bench, work, format, records=None):
    server = bench.static(bench.corpus(RECORDS, format=format))
    pawl = bench.pawl(server, url=server.url + "/{{cursor}}." + format, format=format,
                      records=records, paginate=BY_NUMBER)
    ours, plain = bench.race(pawl, bench.pawl(bench.static(bench.corpus(RECORDS))))
    yield slowdown(work, ours, "JSON", plain.seconds, 3)


def library(bench):
    server = bench.static(bench.corpus(RECORDS))
    ours, plain = bench.race(bench.library(server), bench.pawl(server))
    yield slowdown("The C API", ours, "the command", plain.seconds, 3)


def html(bench):
    server = bench.static(bench.corpus(20_000, format="html", per_page=50))
    pawl = bench.pawl(
        server, format="html", records="css:div.item", only_columns=True,
        columns={name: f"css:{selector}" for name, selector in HTML_COLUMNS.items()},
        paginate={"type": "link", "next": "css:a.next::attr(href)"},
    )
    ours, theirs = bench.race(pawl, bench.scrapy(server))
    yield speedup(f"HTML, {server.corpus.pages:,} pages", ours, "Scrapy", theirs, 3, cpu=True)


TABLE_ROWS = {
    "first": first,
    "unchanged": partial(second, work="nothing changed", change_every=0, goal=10),
    "few-changed": partial(second, work="1% changed", change_every=100, goal=10),
    "all-changed": partial(second, work="all changed", change_every=1, goal=5),
    "uuid": partial(variation, work="Random keys", records=RECORDS, shape="uuid"),
    "tiny": partial(variation, work="3 fields", records=RECORDS, shape="tiny"),
    "wide": partial(variation, work="201 fields", records=20_000, shape="wide"),
    "small-pages": partial(variation, work="Pages of 10", records=50_000, per_page=10),
    "large-pages": partial(variation, work="Pages of 10,000", records=RECORDS, per_page=10_000),
    "chain": chain,
    "parallel-8": partial(parallel, concurrency=8),
    "parallel-64": partial(parallel, concurrency=64),
    "for-each": for_each,
    "rate": rate,
    "idle": idle,
    "memory": memory,
    "growth": partial(growth, work="Ordered keys", shape="issue", goal=1.3),
    "growth-uuid": partial(growth, work="Random keys", shape="uuid", goal=2),
    "resume": resume,
    "status": status,
    "replace": partial(mode, name="replace", settings={"mode": "replace"}),
    "patch": partial(mode, name="patch", settings={"mode": "patch"}),
    "history": partial(mode, name="history", settings={"history": True}),
    "children": partial(children, work="13 fields", shape="issue"),
    "children-tiny": partial(children, work="3 fields", shape="tiny"),
    "csv": partial(other_format, work="CSV", format="csv"),
    "jsonl": partial(other_format, work="JSON Lines", format="jsonl"),
    "xml": partial(other_format, work="XML", format="xml", records="xpath:/items/item"),
    "library": library,
    "html": html,
}
