"""Months of --every in short: many rounds against a failing server, and a clock that jumps."""
import json
import os
import random
import threading
from collections import Counter
from pathlib import Path

import pytest

from faults.trial import FAULTY
from feeds import records, upto
from harness import SANITIZED, Raw, Reply, wait_until

YEAR = 365 * 86400
FAILURES = [
    Reply("", 500), Reply("", 503), Reply("", 429, {"Retry-After": "0.001"}), Reply("{"),
    Raw([], reset=True), Raw([b"HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n[]"]),
]


class Readers:
    """Two threads that query all the time, and note each number of rows that they see."""

    def __init__(self, pawl):
        self.seen, self.stop = Counter(), threading.Event()
        self.threads = [threading.Thread(target=self.read, args=(pawl,)) for _ in range(2)]
        for thread in self.threads:
            thread.start()

    def read(self, pawl):
        while not self.stop.wait(0.005):
            try:
                self.seen[pawl.query("SELECT count(*) FROM items")[0][0]] += 1
            except Exception as problem:
                self.seen[repr(problem)] += 1

    def close(self):
        self.stop.set()
        for thread in self.threads:
            thread.join()


def footprint(pawl, process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    own = pawl.column("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB '_pawl_*'")
    return {
        "memory": int(status.split("VmRSS:")[1].split()[0]) * 1024,
        "descriptors": len(os.listdir(f"/proc/{process.pid}/fd")),
        "threads": len(os.listdir(f"/proc/{process.pid}/task")),
        "wal": (pawl.folder / "job.db-wal").stat().st_size,
        "database": pawl.db.stat().st_size,
        "files": len(os.listdir(pawl.folder)),
        "own rows": sum(map(pawl.count, own)),
    }


@pytest.mark.parametrize("rounds", [100, pytest.param(5000, marks=pytest.mark.soak)])
def test_nothing_grows_with_the_rounds(pawl, feed, rounds):
    chance = random.Random(rounds)

    def handler(request):
        feed.server.requests.clear()
        if chance.random() < 0.3:
            return chance.choice(FAILURES)
        chance.choice(feed.rows)["v"] = chance.random()
        return feed(request)

    feed.rows, feed.size = records(*upto(30), v=0.5), 10
    feed.job(mode="replace", breaker={"cooldown": "10ms"},
             retry={"attempts": 2, "delay": "1ms", "jitter": False})
    pawl.run()
    feed.server.handler = handler
    statuses, samples, readers = Counter(), [], Readers(pawl)
    with open(pawl.folder / "log", "w") as log:
        process = pawl.spawn("run", pawl.job_file, "--every", "1ms", "--json", stderr=log)
    try:
        while statuses[0] < rounds:
            status = json.loads(process.stdout.readline())["status"]
            statuses[status] += 1
            if status == 0 and statuses[0] % (rounds // 50) == 0:
                samples.append(footprint(pawl, process))
    finally:
        readers.close()
    process.terminate()
    assert pawl.finish(process, expect=None).returncode in (0, 75)

    most = {name: max(sample[name] for sample in samples) for name in samples[0]}
    growth = most["memory"] - max(sample["memory"] for sample in samples[:15])
    print(f"exit codes {dict(statuses)}, reads {dict(readers.seen)}, most {most}, growth {growth}")
    assert set(statuses) == {0, 65, 69} and set(readers.seen) == {30}
    assert SANITIZED or (growth < 1 << 20 and most["memory"] < 32 << 20)
    assert most["descriptors"] <= 20 and most["threads"] <= 4 and most["files"] <= 8
    assert most["wal"] <= 16 << 20 and most["database"] <= 2 << 20 and most["own rows"] <= 1020
    assert "Sanitizer" not in (pawl.folder / "log").read_text()


@pytest.fixture
def set_clock(pawl):
    """set_clock(seconds) puts the program's wall clock that far ahead, also while it runs."""
    link = pawl.folder / "clock"
    pawl.program, pawl.env["FAULT_CLOCK"] = FAULTY, link

    def move(seconds):
        link.with_suffix(".new").symlink_to(str(seconds))
        link.with_suffix(".new").replace(link)

    return move


@pytest.mark.parametrize("jump", [YEAR, -YEAR])
def test_rounds_and_waits_go_on_across_a_jump(pawl, feed, set_clock, jump):
    def handler(request):
        number = len(feed.server.requests)
        set_clock(jump * (number % 2))
        return Reply("", 503, {"Retry-After": "0.05"}) if number % 3 == 0 else feed(request)

    feed.server.handler = handler
    feed.job()
    process = pawl.start("--every", "20ms", "--json")
    assert [json.loads(process.stdout.readline())["status"] for _ in range(4)] == [0] * 4
    process.terminate()
    pawl.finish(process, expect=None)
    times = [request.at for request in feed.server.requests]
    assert all(again - refused >= 0.05 for refused, again in zip(times[2::3], times[3::3]))


@pytest.mark.parametrize("reply, settings, status", [
    (Reply("", 429, {"Retry-After": "1"}), {"retry": {"max_wait": "1ms"}}, 75),
    (Reply("", 500), {"breaker": {"failures": 1, "cooldown": "1s"}}, 69),
], ids=["wait", "breaker"])
def test_a_wait_saved_by_a_clock_that_was_ahead_lasts_no_longer(pawl, feed, set_clock, reply,
                                                                settings, status):
    feed.job(**settings)
    feed.server.handler = lambda request: reply
    set_clock(YEAR)
    pawl.run(expect=status)
    set_clock(0)
    feed.server.handler = feed
    wait_until(lambda: pawl.run(expect=None).returncode == 0)
    assert feed.server.requests[1].at - feed.server.requests[0].at >= 0.9


@pytest.mark.parametrize("jump", [YEAR, -YEAR])
@pytest.mark.parametrize("during", [False, True], ids=["before the round", "in the round"])
def test_a_wrong_clock_never_carries_the_watermark_past_the_servers(pawl, serve, set_clock, jump,
                                                                    during):
    def handler(request):
        set_clock(jump)
        return [{"id": 1, "at": 4_000_000_000}]

    server = serve(handler)
    pawl.table(server.url, params={"since": "{{since}}"},
               incremental={"field": "at", "unit": "epoch"})
    set_clock(0 if during else jump)
    pawl.run()
    latest = os.stat(pawl.cursor_file).st_mtime
    pawl.run()
    assert int(server.requests[1].query["since"]) <= latest
