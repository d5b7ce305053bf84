"""Status and SQL show what is owed, since when and why, and count every sign of loss."""
from datetime import datetime

import pytest

from harness import Reply
from sources import DAY, HOUR, versions

COUNTS = ["warnings", "conflicts", "held", "owed"]


def seconds(time):
    return datetime.fromisoformat(time).timestamp()


@pytest.fixture
def failing_since(source):
    """All was collected three days ago. The item "berlin" has failed for two days and rounds."""
    source.fill(athens=[1], berlin=[2])
    source.each()
    source.run()
    source.wait(DAY)
    since = source.now()
    source.spoil(Reply("no \x1b[2Jentry", 403), group="berlin")
    source.run(expect=77)
    source.wait(2 * DAY)
    source.run(expect=77)
    return pytest.approx(since, abs=60)


def test_sql_shows_what_is_owed(pawl, failing_since):
    [(*debt, since, error)] = pawl.query(
        "SELECT table_name, item, reason, rounds, exit_code, since, error FROM _pawl_owed")
    assert debt == ["items", '"berlin"', "failed", 2, 77]
    assert seconds(since) == failing_since and "403" in error


def test_status_shows_what_is_owed(source, failing_since):
    owed = source.report()["owed"]
    [debt] = owed["items"]
    assert (owed["count"], debt["reason"], debt["rounds"]) == (1, "failed", 2)
    assert "berlin" in debt["item"] and "403" in debt["error"]
    assert seconds(debt["since"]) == failing_since
    text = source.status()
    assert all(word in text for word in ("owed", "berlin", "403")) and "\x1b" not in text
    assert "2d" in text or debt["since"][:10] in text
    assert source.gauge("owed") == 1


def test_the_age_is_that_of_the_oldest_owed_item_until_it_heals(source, failing_since):
    assert source.report()["age_seconds"] == pytest.approx(3 * DAY, abs=60)
    assert source.gauge("last_success_timestamp_seconds") == pytest.approx(
        source.now() - 3 * DAY, abs=60)
    source.status("--max-age", "60h", expect=1)
    source.status("--max-age", "4d")
    source.heal()
    source.run()
    source.status("--max-age", "1h")
    assert source.report()["owed"] == {"count": 0, "items": []} and source.gauge("owed") == 0


def test_an_item_that_was_never_collected_makes_the_table_old(source):
    source.each()
    source.spoil(403, group="b")
    source.run(expect=77)
    source.wait(2 * DAY)
    source.run(expect=77)
    assert source.pawl.count() == 4
    source.status("--max-age", "1d", expect=1)


def test_the_age_of_a_slow_round_counts_from_its_start(source):
    source.job()
    source.interrupt("pause", pages=2)
    source.wait(5 * HOUR)
    source.run()
    assert source.report()["age_seconds"] == pytest.approx(5 * HOUR, abs=60)
    source.status("--max-age", "4h", expect=1)


def test_only_changed_with_nothing_to_do_is_fresh(source):
    source.family()
    source.run()
    source.wait(5 * HOUR)
    assert source.run().requests == []
    source.status("--max-age", "1h")


def test_a_full_round_that_is_still_to_come_is_owed(pawl, source):
    pawl.job({"first": source.settings(), "items": source.settings()})
    source.run()
    source.run("--full", "--max-pages", 1, expect=75)
    assert pawl.query("SELECT item, reason FROM _pawl_owed WHERE table_name = 'items'") == [
        ("", "full")]


def test_reset_forgets_what_is_owed(pawl, source, failing_since):
    pawl.call("reset", pawl.job_file, "--drop")
    assert source.owed() == []


def test_the_counts_agree_wherever_they_are_shown(pawl, source):
    source.fill(a=[1, 2, 3], b=[4, 5], c=[6], d=[7, 8, 9])
    source.each(mode="replace")
    source.run()
    source.groups["b"] = []
    source.groups["d"] += versions(1, v=2)
    source.spoil(404, group="c")
    counts = source.run().counts
    expected = [counts[name] for name in COUNTS]
    assert expected[0] >= 2 and expected[1:] == [1, 2, 2]
    assert pawl.query(f"SELECT {', '.join(COUNTS)} FROM _pawl_runs ORDER BY id") == [
        (0, 0, 0, 0), tuple(expected)]
    assert expected in [[run[name] for name in COUNTS] for run in source.report()["runs"]]
    assert [source.gauge(f"last_run_{name}") for name in COUNTS] == expected


def test_a_retry_is_not_a_sign_of_loss(source):
    source.job()
    source.spoil(503, page=2, times=2)
    counts = source.run().counts
    assert (counts["retries"], counts["warnings"]) == (2, 0)
