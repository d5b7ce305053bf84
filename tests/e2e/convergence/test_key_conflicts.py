"""Records that differ and share a key."""
import pytest

from feeds import SINCE, records, upto
from sources import BY_TIME, versions

OLD, NEW = {"id": 99, "at": 5, "v": "old"}, {"id": 99, "at": 7, "v": "new"}


def lines_of_orders(source):
    source.groups = {f"o{n}": records(1, 2, 3, order_no=n) for n in upto(20)}


@pytest.mark.parametrize("settings", [{}, {"concurrency": 4}, {"mode": "patch"}],
                         ids=["merge", "together", "patch"])
def test_a_key_that_is_unique_only_within_an_item_is_refused(pawl, source, settings):
    lines_of_orders(source)
    source.each(**settings)
    errors = source.run(expect=65).errors
    assert "key" in errors and ("order_no" in errors or "{{each" in errors)
    assert not pawl.has_table("items")


def test_the_key_that_works_needs_no_reset(pawl, source):
    lines_of_orders(source)
    source.each()
    source.run(expect=65)
    source.each(key=["order_no", "id"])
    assert source.run().warnings == "" and pawl.count() == 60


def test_conflicts_add_up_across_pauses(pawl, source):
    lines_of_orders(source)
    source.each()
    source.interrupt("pause", pages=19)
    source.run(expect=65)
    assert not pawl.has_table("items")


def test_a_time_does_not_excuse_conflicts_between_items(source):
    source.groups = {name: records(1, 2, 3, at=n) for n, name in enumerate("abc")}
    source.each(**SINCE)
    source.run(expect=65)


def test_a_key_that_merges_the_records_of_one_walk_is_refused(pawl, source):
    source.rows = [{"id": n % 2, "revision": n} for n in upto(6)]
    source.size = 6
    source.job()
    assert '"key": "_hash"' in source.run(expect=65).errors and not pawl.has_table("items")
    source.job(key="_hash")
    assert source.run().counts["rows"] == 6


@pytest.mark.parametrize("others, lost, code", [(1, 1, 0), (18, 2, 0), (17, 2, 65)])
def test_a_round_is_refused_for_two_losses_or_more_that_are_over_a_tenth(source, others, lost,
                                                                         code):
    source.groups, source.size = {"a": versions(*upto(others)), "b": versions(*upto(lost), v=2)}, 20
    source.each()
    assert source.run(expect=code).counts["conflicts"] == lost


@pytest.mark.parametrize("first, second", [(NEW, OLD), (OLD, NEW)], ids=["new first", "old first"])
@pytest.mark.parametrize("between, mode", [(0, "merge"), (4, "merge"), (4, "patch")])
def test_the_newer_record_wins(source, first, second, between, mode):
    source.rows = [first, *versions(*upto(between)), second]
    source.job(incremental=BY_TIME, params=SINCE["params"], mode=mode)
    run = source.run()
    assert source.stored()[99] == "new"
    assert run.counts["conflicts"] == 1 and run.warnings == ""


@pytest.mark.parametrize("how", ["pause", "kill"])
def test_the_newer_record_wins_across_runs(source, how):
    source.rows = [NEW, *versions(1, 2, 3), OLD]
    source.job(**SINCE)
    source.interrupt(how, pages=1)
    source.run()
    assert source.stored()[99] == "new"


def test_the_newer_record_wins_when_the_table_has_it_already(source):
    source.rows = [NEW]
    source.job(**SINCE)
    source.run()
    source.rows = [NEW, OLD]
    assert source.run("--full").counts["updated"] == 0 and source.stored() == {99: "new"}


def test_times_are_compared_as_times(source):
    source.rows = [{**NEW, "at": "2024-01-01T09:00:00Z"},
                   {**OLD, "at": "2024-01-01T12:00:00+05:00"}]
    source.job(incremental={"field": "at"}, params={"from": "{{since}}"})
    source.run()
    assert source.stored() == {99: "new"}


def test_a_feed_of_many_versions_loses_nothing(source):
    source.rows = [{"id": n % 2, "at": n, "v": n} for n in range(8, 0, -1)]
    source.size = 8
    source.job(**SINCE)
    source.run()
    assert source.stored() == {0: 8, 1: 7}


@pytest.mark.parametrize("order", ["abc", "cba"])
def test_a_conflict_between_items_is_a_warning_that_names_the_key(source, order):
    source.groups["a"].append(NEW)
    source.groups["c"].append(OLD)
    source.each(groups=order, **SINCE)
    run = source.run()
    assert source.stored()[99] == "new"
    assert run.warned and "99" in run.warnings and run.counts["conflicts"] == 1


def test_equal_records_are_no_conflict(pawl, source):
    source.fill(a=[1, 2], b=[1, 2], c=[1, 2, 2])
    source.each()
    run = source.run()
    assert pawl.ids() == [1, 2] and run.warnings == "" and run.counts["conflicts"] == 0


@pytest.mark.parametrize("key", ["id", ["id", "at"], "$.id"], ids=["field", "compound", "path"])
def test_a_secret_in_a_key_is_not_replaced(pawl, source, key):
    pawl.env["ACCOUNT"] = "alice.smith"
    source.rows = records("alice.smith", "{{secret.ACCOUNT}}", at=1, note="by alice.smith")
    source.job(key=key, headers={"X-Account": "{{secret.ACCOUNT}}"})
    source.run()
    assert source.stored("note") == dict.fromkeys(["alice.smith", "{{secret.ACCOUNT}}"],
                                                  "by {{secret.ACCOUNT}}")
