"""SIGKILL at random moments loses nothing, repeats little, and never shows half a round."""
import random
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import pytest

from harness import wait_until

ROWS, PAGE, GROUPS = 1500, 10, 5
SHARED_COMMIT = 64


def version(v):
    """Each version deletes a record, adds one, changes the rest, and brings a column."""
    live = [{"id": n, "group": n % GROUPS, "v": v, "drift": [0, 0.5, "00"][v % 3], f"f{v}": n}
            for n in range(v + 1, v + ROWS + 1)]
    return [{"id": v, "group": v % GROUPS, "gone": True}, *live]


def whole_version(db):
    """The version that the table holds, which must be one and all of it."""
    with db:
        db.execute("BEGIN")
        ((v, count),) = db.execute("SELECT v, count(*) FROM items GROUP BY v").fetchall()
        assert count == ROWS
        rows = db.execute(f"SELECT id, drift, f{v} FROM items ORDER BY id").fetchall()
    assert rows == [(row["id"], row["drift"], row["id"]) for row in version(v)[1:]]
    return v


def connect(pawl):
    return closing(sqlite3.connect(f"file:{pawl.db}?mode=ro", uri=True))


def poll(pawl, stop):
    seen = []
    with connect(pawl) as db:
        while not stop.wait(0.01):
            seen.append(whole_version(db))
    return seen


def kill_at_random(pawl, server, chance):
    """Whether the kill came before the run's end."""
    server.requests.clear()
    requests = chance.choice([0, 1, 3, 10, 40])
    process = pawl.start()
    wait_until(lambda: len(server.requests) >= requests or process.poll() is not None)
    time.sleep(chance.uniform(0, 0.015))
    result = pawl.kill(process)
    assert result.returncode in (0, -signal.SIGKILL), result.stderr
    return result.returncode != 0


@pytest.mark.parametrize("kills, style, settings", [
    (200, "cursor", {}),
    (50, "offset", {"paginate": {"total": "$.total"}, "concurrency": 4}),
    (50, "link", {"for_each": {"values": list(range(GROUPS))}, "params": {"group": "{{each}}"},
                  "concurrency": 3}),
], ids=["one walk", "parallel pages", "parallel items"])
def test_kills_at_random_moments(pawl, feed, kills, style, settings):
    chance, stop = random.Random(kills), Event()
    v, fetched = 1, set()
    feed.rows, feed.size = version(0), PAGE
    feed.job(style, deleted={"path": "gone", "exists": True}, history=True, **settings)
    pawl.run()
    feed.rows = version(v)
    with ThreadPoolExecutor() as pool, connect(pawl) as db:
        reader = pool.submit(poll, pawl, stop)
        try:
            while kills:
                kills -= kill_at_random(pawl, feed.server, chance)
                repeated = fetched.intersection(feed.server.targets)
                assert len(repeated) <= settings.get("concurrency", 1) + SHARED_COMMIT
                fetched.update(feed.server.targets)
                if whole_version(db) == v:
                    v, fetched = v + 1, set()
                    feed.rows = version(v)
            pawl.run()
            pawl.run()  # The one before has nothing to do if the last kill followed a promotion.
        finally:
            stop.set()
        assert whole_version(db) == v > 1
    seen = reader.result()
    assert seen == sorted(seen) and len(set(seen)) > 1
    assert pawl.count("items_history") == v * ROWS
    assert pawl.column("PRAGMA integrity_check") == ["ok"]


@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_slow_server_is_asked_again_only_for_the_pages_in_flight(pawl, feed, concurrency):
    feed.rows = version(0)[1:61]
    feed.job("page", {"pages": "$.pages"}, concurrency=concurrency)
    feed.server.handler = lambda r: feed.server.stall() if int(r.query["page"]) > 5 else feed(r)
    process = pawl.start()
    pawl.wait_staged(15)
    pawl.kill(process)
    feed.server.handler = feed
    pawl.run()
    assert pawl.count() == 60
    assert len(feed.server.requests) <= 20 + concurrency


def test_kills_during_the_very_first_run(pawl, feed):
    """These land while the database is being made, and while staging becomes the table."""
    feed.job()
    for step in range(30):
        for path in pawl.folder.glob("job.db*"):
            path.unlink()
        process = pawl.start()
        wait_until(pawl.db.exists)
        time.sleep(step / 1500)
        pawl.kill(process)
        pawl.run()
        assert pawl.count() == 10
