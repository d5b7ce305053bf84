"""What origins see when a job's tables run side by side, and what each table is told."""
import json
import random
import threading
import time

import pytest
from feeds import upto
from harness import Reply, wait_until
from schedule.wire import Api


def test_an_origin_sees_the_greatest_concurrency_and_each_table_its_own(pawl, serve):
    api, other = Api(serve, 0.03), Api(serve, 0.03)
    values = {"values": upto(12)}
    pawl.job({"a": api.items("a", values, concurrency=2),
              "b": api.items("b", values, concurrency=4),
              "c": api.chain("c", 4), "d": other.chain("d", 4), "e": other.chain("e", 4)})
    pawl.run()
    assert (api.peak(), other.peak()) == (4, 1)
    assert api.peak("a") <= 2 and not api.precedes("a", "b")
    assert other.times()[0] < api.times()[-1] and other.take_names() == "ddddeeee"
    assert [pawl.count(name) for name in "abcde"] == [12, 12, 4, 4, 4]


def test_the_limit_holds_for_an_origin_that_only_a_redirect_names(pawl, serve):
    api = Api(serve, 0.02)
    fronts = [serve(lambda r: Reply("", 307, {"Location": api.server.url + r.target}))
              for _ in range(3)]
    pawl.job({name: api.chain(name, 3, url=f"{front.url}/{name}/3")
              for name, front in zip("abc", fronts)})
    pawl.run()
    assert api.peak() == 1 and not api.precedes("a", "b")


def test_an_origin_sees_the_greatest_rate_and_each_table_its_own(pawl, serve):
    api = Api(serve)
    pawl.job({"a": api.chain("a", 10, rate="40/s"), "b": api.chain("b", 10, rate="40/s"),
              "c": api.chain("c", 6, rate="8/s")}, concurrency=3)
    started = time.monotonic()
    pawl.run()

    # A busy machine may note a request late, but never early.
    for name, rate in [(None, 40), ("c", 8)]:
        assert all(at - started >= n / rate for n, at in enumerate(api.times(name)))
    assert not api.precedes("a", "c") and not api.precedes("c", "a")


@pytest.mark.parametrize("for_each, setup", [
    ({"table": "p"}, ""),
    ({"sql": "SELECT id FROM p"}, ""),
    ({"sql": "SELECT id FROM mine"}, "CREATE VIEW mine AS SELECT * FROM p"),
])
def test_a_table_waits_for_the_one_that_it_reads(pawl, serve, for_each, setup):
    api = Api(serve, 0.01)
    pawl.execute(setup)
    for pages in (3, 5):
        pawl.job({"p": api.chain("p", pages), "c": api.items("c", for_each, "{{each.id}}")},
                 concurrency=4)
        pawl.run()
        assert api.precedes("p", "c") and pawl.ids("c") == upto(pages)
        api.log.clear()


def test_a_query_waits_for_no_table_that_it_does_not_read(pawl, serve):
    api = Api(serve)
    pawl.job({"slow": api.chain("slow", 1), "p": api.chain("p", 2),
              "c": api.items("c", {"sql": "SELECT id FROM p"})}, concurrency=4)
    pawl.run()
    api.log.clear()
    api.special["slow"] = lambda r: wait_until(lambda: ("end", "c") in api.log) and api.answer(r)
    pawl.run()
    assert api.precedes("p", "c")


def test_a_query_reads_a_later_table_before_that_changes(pawl, serve):
    api = Api(serve, 0.01)
    pawl.job({"z": api.chain("z", 2)})
    pawl.run()
    pawl.job({"p": api.chain("p", 5), "c": api.items("c", {"sql": "SELECT z.id FROM z, p"}),
              "z": api.chain("z", 3)}, concurrency=4)
    pawl.run("--table", "p")
    pawl.run()
    assert pawl.ids("c") == [1, 2] and pawl.ids("z") == [1, 2, 3]


def test_a_table_that_is_not_idempotent_keeps_its_place(pawl, serve):
    api = Api(serve, 0.02)
    pawl.job({name: api.chain(name, 3, idempotent=name != "x") for name in "abxcd"}, concurrency=4)
    pawl.run()
    assert all(api.precedes(*pair) for pair in ["ax", "bx", "xc", "xd"])
    assert not api.precedes("a", "b") and not api.precedes("c", "d")


def test_a_chain_and_a_parent_are_not_kept_waiting_by_items(pawl, serve):
    api = Api(serve, 0.005)
    pawl.job({"i": api.items("i", {"values": upto(40)}), "l": api.chain("l", 8),
              "p": api.chain("p", 4), "c": api.items("c", {"table": "p"}, "{{each.id}}")},
             concurrency=2)
    pawl.run()
    names = api.take_names()
    assert names[:names.rindex("p")].count("i") <= 4
    assert names[:names.rindex("l")].count("i") <= 14


def test_a_server_that_asks_for_a_wait_holds_up_no_other_origin(pawl, serve):
    waiting, api = Api(serve), Api(serve)
    waiting.special["w"] = lambda r: Reply("", 429, {"Retry-After": "30"})
    pawl.job({"w": waiting.chain("w", 1), "a": api.chain("a", 3)})
    process = pawl.start()
    wait_until(lambda: pawl.cursor_file.exists() and pawl.count("a") == 3)
    process.terminate()
    assert "w: paused" in pawl.finish(process, expect=75).stderr


def test_a_slow_promotion_causes_no_timeout_in_another_table(pawl, serve):
    api = Api(serve, 0.02)
    pawl.job({"a": api.chain("a", 1)})
    pawl.run()
    pawl.execute("""CREATE TRIGGER slow AFTER INSERT ON a BEGIN SELECT count(*) FROM
        (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 6e6)
         SELECT i FROM n); END""")
    pawl.job({"a": api.chain("a", 2), "b": api.chain("b", 8, retry={"attempts": 1}, timeout={
        "read": "400ms", "request": "400ms"})}, concurrency=2)
    pawl.run()
    assert pawl.count("b") == 8 and not api.precedes("b", "a")


def test_lines_and_counts_belong_to_their_tables(pawl, serve):
    api, failures = Api(serve, 0.005), iter([True, True])
    api.special["r"] = lambda r: Reply("", 503) if next(failures, False) else api.answer(r)
    api.special["m"] = lambda r: Reply("", 404) if r.path.endswith("/2") else api.answer(r)
    pawl.job({"ok": api.chain("ok", 9), "r": api.chain("r", 2),
              "m": api.items("m", {"values": upto(3)})}, concurrency=4)
    done = pawl.run("--json", "--log", "json", "-v")
    lines = [json.loads(line) for line in done.stderr.splitlines()]
    about = [line for line in lines if api.server.url in line["message"]]
    assert len(about) > 30 and all(f"/{line['table']}/" in line["message"] for line in about)
    expected = [("ok", 9, 0, 0), ("r", 4, 2, 0), ("m", 3, 0, 1)]
    assert [(name, table["requests"], table["retries"], table["warnings"])
            for name, table in json.loads(done.stdout)["tables"].items()] == expected
    assert sorted(pawl.query("SELECT table_name, requests, retries, warnings FROM _pawl_runs")) == (
        sorted(expected))


def test_all_tables_under_way_are_running_and_then_killed(pawl, serve):
    def outcomes():
        tables = json.loads(pawl.call("status", pawl.job_file, "--json").stdout)["tables"]
        return [tables[name]["runs"][0]["outcome"] for name in "abc"]

    api, go = Api(serve), threading.Event()
    api.special = dict.fromkeys("abc", lambda r: go.wait(30) and api.answer(r))
    pawl.job({name: api.chain(name, 1) for name in "abc"}, concurrency=3)
    process = pawl.start()
    wait_until(lambda: api.peak() == 3)
    assert outcomes() == ["running"] * 3
    pawl.kill(process)
    go.set()
    pawl.run("--table", "a")
    assert pawl.column("SELECT outcome FROM _pawl_runs ORDER BY id") == ["killed"] * 3 + ["done"]


def test_kills_with_several_tables_open_lose_nothing_and_repeat_little(pawl, serve):
    api, rng, kills = Api(serve, 0.01), random.Random(1), 5
    pawl.job({"a": api.chain("a", 40), "b": api.chain("b", 40), "p": api.chain("p", 10),
              "c": api.items("c", {"table": "p"}, "{{each.id}}")}, concurrency=3)
    for _ in range(kills):
        enough = len(api.server.requests) + rng.randint(5, 12)
        process = pawl.start()
        wait_until(lambda: len(api.server.requests) >= enough)
        pawl.kill(process)
        assert pawl.count("a") == 0 and pawl.count("p") in (0, 10) and pawl.count("c") in (0, 10)
    pawl.run()
    assert [pawl.ids(name) for name in "abpc"] == [upto(40), upto(40), upto(10), upto(10)]
    assert all(len(api.times(name)) <= 40 + kills * (3 + 1) for name in "ab")
    assert pawl.column("PRAGMA integrity_check") == ["ok"]
