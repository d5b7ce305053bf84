"""Watermarks, and what a changed job file does to them."""
import json
import time
from email.utils import formatdate

import pytest

from feeds import SINCE, chain, in_turn, records, stamped, upto
from harness import Reply


@pytest.fixture
def next_since(pawl, serve):
    """next_since(values, **incremental) gives ?since= of the round after one that saw values."""
    def run(values, sent="{{since}}", headers=(), **incremental):
        rows = [{"id": n, "at": value} for n, value in enumerate(values)]
        server = serve(in_turn(Reply(rows, headers=headers), []))
        pawl.table(server.url, params={"since": sent}, incremental={"field": "at", **incremental})
        pawl.run()
        pawl.run()
        return server.requests[1].query.get("since")
    return run


@pytest.mark.parametrize("value", [
    "2024-03-01T00:00:00Z", "2024-02-29T19:00:00.000-05:00", "2024-03-01T05:30:00+0530",
    "2024-03-01 00:00:00", "2024-03-01", "Fri, 01 Mar 2024 00:00:00 GMT",
    "Fri, 1 Mar 2024 01:00:00 +0100",
])
def test_times_are_compared_as_instants_and_sent_less_a_minute(next_since, value):
    values = ["2024-03-01T08:00:00+09:00", value, None, "2024-01-01"]
    assert next_since(values) == "2024-02-29T23:59:00Z"


@pytest.mark.parametrize("values, settings, sent", [
    ([999, 1700000000], {"unit": "epoch"}, "1699999940"),
    (["1700000000"], {"unit": "epoch", "overlap": 0}, "1700000000"),
    ([1700000000123], {"unit": "epoch_ms", "overlap": "1s"}, "1699999999123"),
    ([9, 2**53 + 1, 2**53], {"unit": "number"}, str(2**53 + 1)),
    (["9", "10"], {"unit": "number", "overlap": 3}, "7"),
    ([1700000000], {"unit": "epoch", "sent": "{{since|%Y-%m-%d}}"}, "2023-11-14"),
    (["2023-11-14T22:14:20Z"], {"sent": "{{since|epoch}}"}, "1700000000"),
    (["2023-11-14T22:14:20Z"], {"sent": "{{since|epoch_ms}}"}, "1700000000000"),
    ([], {}, None),
    ([], {"start": "2020-01-01"}, "2020-01-01"),
])
def test_units_and_formats(next_since, values, settings, sent):
    assert next_since(values, **settings) == sent


def test_the_watermark_stops_at_the_rounds_start_by_the_servers_clock(next_since):
    behind = int(time.time()) - 86400
    sent = next_since([behind + 3600], unit="epoch", overlap=0,
                      headers={"Date": formatdate(behind, usegmt=True)})
    assert behind - 60 <= float(sent) <= behind + 1


@pytest.mark.parametrize("value", ["last Tuesday", "03/04/2024", 1700000000])
def test_an_unreadable_time_is_shown(pawl, serve, value):
    pawl.table(serve(chain(records(1, at=value))).url, params={"since": "{{since}}"},
               incremental={"field": "at"})
    assert str(value) in pawl.run(expect=65).stderr


def test_the_watermark_moves_only_when_the_round_is_whole(pawl, feed):
    feed.rows, feed.size = records(0, at=5), 2
    feed.job(**SINCE)
    pawl.run()
    feed.rows = [{"id": n, "at": 50 - 10 * n} for n in upto(4)]
    process = pawl.hold(feed.server, 2)
    pawl.wait_staged(2)
    pawl.kill(process)
    pawl.run()
    pawl.run()
    assert feed.asked("since") == [None, "5", "5", "5", "40"]
    assert pawl.ids() == [0, *upto(4)]


@pytest.mark.parametrize("late", [1000, 999])
def test_the_overlap_finds_a_late_record_and_does_not_drift(pawl, serve, late):
    rows = records(1, at=1000)
    server = serve(lambda r: [row for row in rows if row["at"] > int(r.query.get("since", 0))])
    pawl.table(server.url, params={"since": "{{since}}"},
               incremental={"field": "at", "unit": "epoch"})
    pawl.run()
    rows += records(2, at=late)
    pawl.run()
    pawl.run()
    assert pawl.ids() == [1, 2]
    assert [request.query.get("since") for request in server.requests] == [None, "940", "940"]


@pytest.mark.parametrize("mode", ["merge", "patch", "replace"])
def test_no_changes_is_no_reason_to_delete(pawl, feed, mode):
    feed.rows = stamped(1, 2, 3)
    feed.job(mode=mode, **SINCE)
    pawl.run()
    feed.rows = []
    pawl.run("--allow-shrink")
    pawl.run()
    assert pawl.ids() == upto(3)
    assert feed.asked("since") == [None, "30", "30"]


def test_full_ignores_the_watermark_and_so_can_delete(pawl, feed):
    feed.rows = stamped(1, 2, 3)
    feed.job(mode="replace", **SINCE)
    pawl.run()
    feed.rows = stamped(*range(2, 8))
    pawl.run("--max-pages", 1, expect=75)
    pawl.run("--full", "--max-pages", 1, expect=75)
    pawl.run("--full")
    pawl.run()
    assert feed.asked("since") == [None, "30", None, None, "70"]
    assert pawl.ids() == list(range(2, 8))


def test_full_goes_back_to_the_start(pawl, feed):
    feed.rows = stamped(*upto(10))
    feed.job(**{**SINCE, "incremental": {**SINCE["incremental"], "start": 80}})
    for options in ([], [], ["--full"]):
        pawl.run(*options)
    assert feed.asked("since") == ["80", "100", "80"]


def test_stop_at_seen_ends_a_newest_first_walk(pawl, feed):
    feed.rows = stamped(*range(20, 0, -1))
    feed.job("offset", {"total": "$.total"}, mode="replace",
             incremental={**SINCE["incremental"], "stop_at_seen": True})
    pawl.run()
    feed.rows = stamped(*range(24, 0, -1))
    assert pawl.summary()["requests"] <= 3
    assert pawl.ids() == upto(24)


def test_an_old_pinned_record_does_not_stop_the_walk(pawl, feed):
    feed.rows = stamped(1, 3, 2)
    feed.job("offset", incremental={**SINCE["incremental"], "stop_at_seen": True})
    pawl.run()
    feed.rows = stamped(1, *range(12, 1, -1))
    pawl.run()
    assert pawl.ids() == upto(12)


def test_resume_from_starts_the_next_round(pawl, serve):
    server = serve(in_turn(
        {"items": records(1), "next": "a", "sync": "early"}, {"items": records(2), "sync": "s1"},
        {"items": [], "sync": None},
        {"items": records(3), "sync": "s2"},
        Reply("", 410), {"items": records(2, 3), "sync": "s3"},
    ))
    pawl.table(server.url, records="$.items", incremental={"resume_from": "$.sync"}, mode="replace",
               paginate={"type": "cursor", "next": "$.next", "param": "c"})
    for ids in ([1, 2], [1, 2], [1, 2, 3], [2, 3]):
        pawl.run()
        assert pawl.ids() == ids
    assert [r.query.get("c") for r in server.requests] == [None, "a", "s1", "s1", "s2", None]


def test_now_is_the_rounds_start_across_a_pause(pawl, feed):
    feed.job(params={"until": "{{now|epoch_ms}}"})
    pawl.run("--max-pages", 1, expect=75)
    pawl.run()
    (until,) = set(feed.asked("until"))
    assert abs(int(until) / 1000 - time.time()) < 60


@pytest.fixture
def midway(pawl, feed):
    """The feed, with the watermark 30 and a round that is paused at the cursor 5."""
    feed.rows = stamped(1, 2, 3)
    feed.job(**SINCE)
    pawl.run()
    feed.rows = stamped(*upto(7))
    pawl.run("--max-pages", 1, expect=75)
    feed.server.requests.clear()
    return feed


@pytest.mark.parametrize("change", [
    {"incremental": {"field": "id", "unit": "number"}},
    {"params": {"since": "{{since}}", "state": "all"}},
    {"columns": {"copy": "at"}},
])
def test_a_change_to_the_data_starts_afresh(pawl, midway, change):
    midway.rows.remove(*stamped(4))
    midway.job(**{**SINCE, **change})
    assert "changed" in pawl.run().stderr
    assert not {"since", "after"} & set(midway.server.requests[0].query)
    assert pawl.ids() == [1, 2, 3, 5, 6, 7]


def test_a_change_to_the_manner_disturbs_nothing(pawl, midway):
    midway.job(**SINCE, timeout={"read": "9s"}, retry={"attempts": 2}, rate="99/s", concurrency=2)
    pawl.job_file.write_text(json.dumps(json.loads(pawl.job_file.read_text()), sort_keys=True))
    pawl.run()
    assert [request.query for request in midway.server.requests] == [{"since": "30", "after": "5"}]


def test_a_changed_key_is_refused_until_the_table_is_dropped(pawl, midway):
    midway.job(**SINCE, key="at")
    for _ in range(2):
        assert "--drop" in pawl.run(expect=78).stderr
        pawl.call("reset", pawl.job_file)
    assert pawl.ids() == upto(3) and not midway.server.requests
    pawl.call("reset", pawl.job_file, "--drop")
    pawl.run()
    assert pawl.ids() == upto(7)


def test_a_key_that_never_gave_a_table_can_be_corrected(pawl, feed):
    feed.job(key="uid")
    pawl.run(expect=65)
    feed.job()
    pawl.run()


def test_columns_can_be_added_changed_and_removed(pawl, feed):
    feed.rows = records(1, a={"x": 1, "y": 2})
    for columns, query, row in [({}, "a", ('{"x":1,"y":2}',)), ({"c": "$.a.x"}, "c", (1,)),
                                ({"c": "$.a.y"}, "c", (2,)),
                                ({"a": "$.a.x"}, "a, a_2", (1, '{"x":1,"y":2}'))]:
        feed.job(columns=columns)
        pawl.run()
        assert pawl.query(f"SELECT {query} FROM items") == [row]
