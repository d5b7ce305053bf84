"""A server whose data keeps changing, with failures and kills, against a model of the table.

PAWL_SEEDS=N tries N seeds for each case instead of one.
"""
import os
import random
import signal
import threading
import time
from collections import defaultdict
from datetime import datetime, timezone
from email.utils import formatdate

import pytest

from feeds import PAGING
from harness import Raw, Reply

GROUPS = [0, 1, 2]
FAULTS = [Reply("", 503), Reply("", 429), Raw([], reset=True), Reply("<html>Down</html>"),
          Raw([b'HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"items": []}'])]
FIELDS = "id, value, note"


class World:
    """Changes a feed's data, also between the requests of a round. No id is used twice.

    A deleted record stays as a tombstone, unless the mode is replace. In patch mode, each reply
    leaves out some of the notes.
    """

    def __init__(self, feed, chance, mode):
        self.feed, self.chance, self.mode = feed, chance, mode
        self.lock = threading.Lock()
        self.quiet = False
        self.clock = 1_700_000_000
        self.unused = chance.sample(range(1, 5000), 1000)
        self.rows = {}
        self.sent = defaultdict(list)  # id: each value that went out
        self.served = [set()]  # the ids that went out, for each round
        for _ in range(24):
            self.write(self.unused.pop())

    def alive(self):
        return {n: row["value"] for n, row in self.rows.items() if "gone" not in row}

    def write(self, n, **more):
        self.clock += 10
        value = self.chance.choice([self.clock, self.clock + 0.5, f"0{self.clock}", None])
        self.rows[n] = {"id": n, "group": n % len(GROUPS), "at": self.clock, "value": value,
                        "note": f"note {n}", **more}

    def change(self):
        kind, n = self.chance.randrange(3), self.chance.choice(list(self.alive()))
        if kind == 0 or len(self.alive()) < 16:
            self.write(self.unused.pop())
        elif kind == 1:
            self.write(n)
        elif self.mode == "replace":
            del self.rows[n]
        else:
            self.write(n, gone=True)

    def __call__(self, request):
        with self.lock:
            while not self.quiet and self.chance.random() < 0.2:
                self.change()
            if not self.quiet and self.chance.random() < 0.1:
                return self.chance.choice(FAULTS)
            self.feed.rows = [dict(row) for _, row in sorted(self.rows.items())]
            reply = self.feed(request)
            for row in reply.body["items"]:
                self.sent[row["id"]].append(row["value"])
                self.served[-1].add(row["id"])
                if self.mode == "patch" and self.chance.random() < 0.5:
                    del row["note"]
            reply.headers["Date"] = formatdate(self.clock, usegmt=True)
            return reply


def settings_for(chance, style, mode, concurrency):
    settings = {"mode": mode, "concurrency": concurrency, "history": True, "params": {}}
    fans_out = chance.random() < 0.4 or (concurrency > 1 and style in ("link", "cursor"))
    if fans_out:
        settings["for_each"] = {"values": GROUPS}
        settings["params"]["group"] = "{{each}}"
    if chance.random() < 0.5 or (concurrency > 1 and not fans_out):
        settings["paginate"] = {"total": "$.total"}
    if mode != "replace":
        settings["deleted"] = {"path": "gone", "exists": True}
        if chance.random() < 0.6:
            settings["incremental"] = {"field": "at", "unit": "epoch"}
            settings["params"]["since"] = "{{since}}"
    return settings


class Observer:
    """Checks the table after each run, and remembers each promoted state."""

    def __init__(self, pawl, world, pages_shift):
        self.pawl, self.world, self.pages_shift = pawl, world, pages_shift
        self.round, self.table, self.states = 0, {}, []

    def look(self):
        if not (self.pawl.cursor_file.exists() and self.pawl.has_table("items")):
            return
        (promoted,) = self.pawl.column("SELECT round FROM _pawl_tables")
        table = {row[0]: row for row in self.pawl.query(f"SELECT {FIELDS} FROM items")}
        if promoted == self.round:
            assert table == self.table
            return
        with self.world.lock:
            self.check(table)
            self.world.served.append(set())
        now = datetime.now(timezone.utc).isoformat(timespec="milliseconds")[:-6] + "Z"
        self.round, self.table = promoted, table
        self.states.append((promoted, now, set(table.values())))
        time.sleep(0.002)

    def check(self, table):
        for n, value, note in table.values():
            assert value in self.world.sent[n]
            assert note or (self.world.mode == "patch" and not self.table.get(n, [None])[-1])
        lost = (self.table.keys() - table.keys()) & self.world.alive().keys()
        if self.pages_shift:
            # A record that shifting kept from two rounds running cannot be told from a deleted one.
            lost &= set().union(*self.world.served[-2:])
        assert not lost

    def replay(self):
        for promoted, moment, state in self.states:
            for start, first, end, at in [("_round", "_round", "_to_round", promoted),
                                          ("_fetched_at", "_valid_from", "_valid_to", moment)]:
                rows = self.pawl.query(
                    f"""SELECT {FIELDS} FROM items WHERE {start} <= ?1 UNION ALL
                        SELECT {FIELDS} FROM items_history
                        WHERE {first} <= ?1 AND ?1 < {end}""", at)
                assert set(rows) == state and len(rows) == len(state)


def troubled_run(pawl, chance):
    trouble = chance.choice(["none", "none", "pause", "kill"])
    process = pawl.start(*(["--max-pages", chance.randint(1, 6)] if trouble == "pause" else []))
    if trouble == "kill":
        time.sleep(chance.uniform(0, 0.06))
        process.kill()
    result = pawl.finish(process, expect=None)
    assert result.returncode in (0, 65, 69, 75, -signal.SIGKILL), result.stderr


@pytest.mark.parametrize("seed", range(int(os.environ.get("PAWL_SEEDS", 1))))
@pytest.mark.parametrize("concurrency", [1, 4])
@pytest.mark.parametrize("mode", ["merge", "patch", "replace"])
@pytest.mark.parametrize("style", PAGING)
def test_the_table_converges_on_the_model(pawl, feed, style, mode, concurrency, seed):
    chance = random.Random(f"{style} {mode} {concurrency} {seed}")
    world = feed.server.handler = World(feed, random.Random(chance.random()), mode)
    observer = Observer(pawl, world, mode == "replace" and style in ("page", "offset"))
    feed.size = 4
    feed.job(style, **settings_for(chance, style, mode, concurrency))
    for _ in range(12):
        troubled_run(pawl, chance)
        observer.look()
        with world.lock:
            world.change()

    world.quiet = True
    for expect in (None, 0, 0):  # the unfinished round, then two misses for what was deleted
        pawl.run(expect=expect)
        observer.look()
    assert {n: value for n, value, _ in observer.table.values()} == world.alive()
    observer.replay()
