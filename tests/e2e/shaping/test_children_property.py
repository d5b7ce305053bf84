"""Three levels of children stay equal to the source's arrays, whatever happens to the source and
to the runs, and a reader never sees a parent without its children."""
import copy
import random
import sqlite3
import threading
from contextlib import closing

import pytest

ROUNDS, PAGE = 8, 4
CHILDREN = {
    "lines": {"children": {"parts": {"key": "name", "children": {"marks": {}}}}},
    "notes": {},
}


class Source:
    """A feed of changes to orders. Each order says how many rows it has below it."""

    def __init__(self, seed, mode):
        self.random, self.mode = random.Random(seed), mode
        self.orders, self.log = {}, []

    def some(self, make):
        return [make() for _ in range(self.random.choice([0, 1, 2, 3]))]

    def line(self):
        names = self.random.sample("abcd", self.random.randrange(3))
        return {"n": self.random.randrange(3), "parts": [
            {"name": name, "marks": self.some(lambda: self.random.randrange(3))} for name in names]}

    def edit(self, order):
        """Gives the fields that it has changed."""
        parts = [part for line in order["lines"] for part in line["parts"]]
        kind = self.random.choice(["lines", "order", "deep", "notes", "own"])
        if kind == "notes":
            fresh = self.some(lambda: self.random.choice("xyz"))
            order["notes"] = self.random.choice([fresh, order["notes"][::-1]])
            return ["notes"]
        if kind == "own":
            order["own"] += 1
            return ["own"]
        if kind == "deep" and parts:
            self.random.choice(parts)["marks"].append(9)
        elif kind == "order":
            self.random.shuffle(order["lines"])
        else:
            order["lines"] = self.some(self.line)
        return ["lines"]

    def change(self):
        id = self.random.randrange(14)
        if id in self.orders and self.random.random() < 0.15:
            del self.orders[id]
            self.log.append({"id": id, "gone": True})
            return
        order = self.orders.get(id)
        fields = self.edit(order) if order else []
        if not order:
            order = self.orders[id] = {"id": id, "own": 0, "lines": self.some(self.line),
                                       "notes": ["new", "too"]}
        order["below"] = sum(map(len, tables_of({id: order}).values())) - 1
        if self.mode == "patch" and fields:
            order = {name: order[name] for name in ["id", "below", *fields]}
        self.log.append(copy.deepcopy(order))

    def __call__(self, request):
        start = int(request.query.get("after", 0))
        every = list(self.orders.values()) if self.mode == "replace" else self.log
        page = every[start:start + PAGE]
        return {"items": page, "next": str(start + len(page)), "more": start + PAGE < len(every)}


def tables_of(orders):
    tables = {name: set() for name in QUERIES}
    for id, order in orders.items():
        tables["items"].add((id, order["own"]))
        tables["notes"] |= {(id, *note) for note in enumerate(order["notes"])}
        for at, line in enumerate(order["lines"]):
            tables["lines"].add((id, at, line["n"]))
            for position, part in enumerate(line["parts"]):
                tables["parts"].add((id, at, part["name"], position))
                tables["marks"] |= {(id, at, part["name"], *m) for m in enumerate(part["marks"])}
    return tables


QUERIES = {
    "items": "id, own",
    "notes": "items_id, _position, value",
    "lines": "items_id, _position, n",
    "parts": "items_id, lines_position, name, _position",
    "marks": "items_id, lines_position, parts_name, _position, value",
}
BELOW = " UNION ALL ".join(f"SELECT items_id, -1 FROM {name}" for name in list(QUERIES)[1:])
UNEVEN = f"""SELECT id FROM (SELECT id, below FROM items UNION ALL {BELOW})
             GROUP BY id HAVING sum(below) != 0"""


def watch(path, stop, seen):
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True, timeout=20)) as db:
        while not stop.wait(0.001):
            seen.append(db.execute(UNEVEN).fetchall())


def as_of(pawl, table, round):
    """The table after that round, from its rows and its history."""
    columns = QUERIES[table]
    return set(pawl.query(
        f"SELECT {columns} FROM {table} WHERE _round <= ?1 UNION ALL"
        f" SELECT {columns} FROM {table}_history WHERE _round <= ?1 AND _to_round > ?1", round))


def interrupt(pawl, server, chance):
    kind = chance.choice(["none", "at a request", "at any time", "pause"])
    if kind == "at a request":
        pawl.kill(pawl.hold(server, chance.choice([1, 2]), "--allow-shrink"))
    elif kind == "at any time":
        before, process = len(server.requests), pawl.start("--allow-shrink")
        while len(server.requests) < before + 2 and process.poll() is None:
            threading.Event().wait(0.001)
        threading.Event().wait(chance.random() * 0.01)
        pawl.kill(process)
    elif kind == "pause":
        pawl.run("--max-pages", "1", expect=75)


@pytest.mark.parametrize("seed, mode", list(enumerate(["merge", "patch", "replace"] * 2)))
def test_children_equal_the_arrays_of_the_source(pawl, serve, seed, mode):
    source, chance = Source(seed, mode), random.Random(seed)
    server = serve(source)
    feed = {"deleted": {"path": "gone"}, "incremental": {"resume_from": "$.next"}}
    pawl.table(server.url, records="$.items", mode=mode, history=True, children=CHILDREN,
               paginate={"type": "cursor", "param": "after", "next": "$.next", "more": "$.more"},
               **({} if mode == "replace" else feed))
    stop, seen, expected = threading.Event(), [], {}
    reader = threading.Thread(target=watch, args=(pawl.db, stop, seen))
    try:
        for round in range(ROUNDS):
            for _ in range(10 if round else 30):
                source.change()
            if round:
                interrupt(pawl, server, chance)
            pawl.run("--allow-shrink")
            if not round:
                reader.start()
            (number,) = pawl.column("SELECT round FROM _pawl_tables WHERE name = 'items'")
            expected[number] = tables_of(source.orders)
            for table, rows in expected[number].items():
                assert set(pawl.query(f"SELECT {QUERIES[table]} FROM {table}")) == rows, table
    finally:
        stop.set()
    reader.join()
    assert len(seen) > ROUNDS and not any(seen)
    for number, tables in expected.items():
        assert {table: as_of(pawl, table, number) for table in tables} == tables
    counts = dict(pawl.query("SELECT name, rows FROM _pawl_tables"))
    assert counts == {table: pawl.count(table) for table in QUERIES}
