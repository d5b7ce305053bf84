"""An item that fails is left out of its round and owed. It never stops the others."""
import pytest

from feeds import PAGING, SINCE, records, upto
from harness import Raw, Reply
from sources import DAY, HOUR, daily_windows, versions


@pytest.mark.parametrize("reply, code", [
    (403, 77), (400, 76), (500, 69), (Reply("{"), 65), (Raw([], reset=True), 69),
    ({"items": [{"no": "key"}]}, 65),
], ids=["403", "400", "500", "broken JSON", "reset", "bad record"])
def test_the_others_stay_fresh_while_one_item_fails(source, reply, code):
    source.each(retry={"attempts": 2})
    source.run()
    source.spoil(reply, group="b")
    for v in (2, 3):
        source.edit(v)
        run = source.run(expect=code)
        assert source.stored() == {1: v, 2: v, 3: 1, 4: 1, 5: v, 6: v}
        assert "group=b" in run.complaints or '"b"' in run.complaints
    assert source.owed() == ["failed"]
    source.heal()
    source.run()
    assert set(source.stored().values()) == {3} and source.owed() == []


def test_a_first_round_of_many_items_is_promoted_without_the_one_that_fails(pawl, source):
    source.fill(**{f"g{n}": [n] for n in upto(200)})
    source.each(concurrency=4)
    source.spoil(403, group="g1")
    assert len(source.run(expect=77).requests) == 200
    assert pawl.count() == 199 and 1 not in pawl.ids()


@pytest.mark.parametrize("style, mode", zip(PAGING, ["merge", "patch", "replace", "replace"]))
def test_no_page_shows_of_an_item_that_fails_on_a_later_one(pawl, source, style, mode):
    source.fill(a=[1], b=[2, 3, 4, 5], c=[6])
    source.each(style, mode=mode, history=True)
    source.run()
    source.fill(v=2, a=[1], b=[2, 3, 7, 8], c=[6])
    source.spoil(403, group="b", page=2)
    assert source.codes(2) == [77, 77]
    assert source.stored() == {1: 2, 2: 1, 3: 1, 4: 1, 5: 1, 6: 2}
    assert pawl.ids("items_history") == [1, 6]


@pytest.mark.parametrize("how", ["pause", "kill"])
def test_pages_that_an_earlier_run_saved_are_left_out_too(source, how):
    source.fill(a=[1], b=[2, 3, 4, 5], c=[6])
    source.each()
    source.run()
    source.edit(2)
    source.interrupt(how, pages=2)
    source.spoil(403, group="b")
    source.run(expect=77)
    assert source.stored() == {1: 2, 2: 1, 3: 1, 4: 1, 5: 1, 6: 2}


@pytest.mark.parametrize("order", ["ab", "ba"])
@pytest.mark.parametrize("mode, v_in_b", [("replace", 2), ("merge", 3), ("patch", 3)])
def test_a_shared_row_comes_from_the_item_that_did_not_fail(source, order, mode, v_in_b):
    source.fill(a=[1], b=[1, 3, 4, 5])
    source.each(groups=order, mode=mode)
    source.run()
    source.groups = {"a": versions(1, 2, v=2), "b": versions(1, 2, 3, 4, 5, v=v_in_b)}
    source.spoil(403, group="b", page=2)
    source.run(expect=77)
    assert source.stored() == {1: 2, 2: 2, 3: 1, 4: 1, 5: 1}


def test_a_failed_item_keeps_its_watermark_while_the_others_move_on(pawl, source):
    source.each(**SINCE)
    source.run()
    source.fill(a=[1, 2, 7], b=[3, 4, 11, 10, 9, 8], c=[5, 6])
    source.spoil(403, group="b", page=2)
    source.run(expect=77)
    source.heal()
    run = source.run()
    assert dict(zip(run.asked("group"), run.asked("since"))) == {"a": "70", "b": "40", "c": "60"}
    assert pawl.ids() == upto(11)


def test_only_changed_goes_back_to_a_failed_item_whose_parent_stays_the_same(source):
    source.family()
    source.run()
    source.edit(2)
    source.touch("a", "b")
    source.spoil(403, group="b")
    source.run(expect=77)
    assert source.stored() == {1: 2, 2: 2, 3: 1, 4: 1, 5: 1, 6: 1}
    assert source.run(expect=77).asked("group") == ["b"]
    source.heal()
    assert source.run().asked("group") == ["b"] and source.stored()[3] == 2
    assert source.run().requests == []


def test_an_owed_item_that_fails_alone_does_not_hold_up_later_changes(source):
    source.family()
    source.spoil(403, group="b")
    assert source.codes(2) == [77, 77]
    source.edit(2)
    source.touch("c")
    source.run(expect=77)
    assert source.stored() == {1: 1, 2: 1, 5: 2, 6: 2}


def test_a_failed_window_leaves_no_gap(pawl, source):
    days = daily_windows(source, 4)
    source.spoil(403, group=days[1])
    assert source.codes(2) == [77, 77]
    assert pawl.count() == 3
    source.heal()
    source.run()
    assert pawl.ids() == upto(4) and source.owed() == []


def test_a_failed_batch_leaves_the_other_batches_going(pawl, source):
    source.each(batch=2)
    source.spoil(403, group="a")
    source.run(expect=77)
    assert pawl.count() and {5, 6} <= set(pawl.ids()) <= {3, 4, 5, 6}
    source.heal()
    source.run()
    assert pawl.ids() == upto(6) and source.owed() == []


def test_a_batch_that_is_far_short_of_its_total_is_halved(pawl, source):
    source.groups["b"] += records(7, 8, 9, 10)
    source.total = lambda count, start: count + (20 if count >= 6 else 0)
    source.each(batch=3, paginate={"total": "$.total"})
    source.run(expect=65)
    assert pawl.ids() == [1, 2, 5, 6] and source.owed() == ["failed"]


def test_the_run_exits_with_the_code_of_the_first_item_that_failed(pawl, source):
    source.each()
    source.spoil(Reply("{"), group="a")
    source.spoil(403, group="c")
    source.run(expect=65)
    assert pawl.count() == 2 and source.owed() == ["failed", "failed"]


@pytest.mark.parametrize("only_changed", [False, True])
def test_a_failed_item_is_no_longer_owed_once_it_is_not_listed(pawl, source, only_changed):
    source.family(only_changed=only_changed)
    source.spoil(403, group="b")
    source.run(expect=77)
    del source.parents[1]
    assert "b" not in source.run().asked("group")
    assert pawl.ids() == [1, 2, 5, 6] and source.owed() == []


def test_an_item_that_heals_after_months_brings_no_old_rows_with_it(source):
    source.each()
    source.spoil(403, group="b")
    source.run(expect=77)
    source.wait(90 * DAY)
    source.edit(2)
    source.heal()
    source.run()
    assert source.stored() == dict.fromkeys(upto(6), 2)
    source.status("--max-age", "1h")


def test_items_that_always_fail_do_not_open_the_breaker_on_a_healthy_table(pawl, source):
    each = source.settings(for_each={"values": list("awxyz")}, params={"group": "{{each}}"})
    pawl.job({"items": each, "healthy": source.settings()}, retry={"delay": "1ms",
                                                                   "max_delay": "1ms"})
    for group in "wxyz":
        source.spoil(500, group=group)
    for v in (1, 2):
        source.edit(v)
        source.run(expect=69)
        assert pawl.count("healthy") == 10
        assert pawl.column("SELECT v FROM healthy UNION SELECT v FROM items") == [v]


def test_a_long_stretch_of_failing_items_does_not_hide_those_after_it(pawl, source):
    source.each(groups=[f"bad{n}" for n in range(110)] + ["a"])
    source.spoil(403, when=lambda request: request.query["group"] != "a")
    assert source.codes(2) == [77, 77]
    assert pawl.count() == 2


def test_an_outage_promotes_nothing_and_the_round_resumes_at_its_page(pawl, source):
    source.fill(a=upto(7), b=[8])
    source.each(retry={"attempts": 1})
    source.interrupt("pause", pages=2)
    source.spoil(503)
    source.run(expect=69)
    assert not pawl.has_table("items")
    source.heal()
    run = source.run()
    assert sorted(zip(run.asked("group"), run.pages)) == [("a", 3), ("b", 1)]
    assert pawl.ids() == upto(8)


def test_after_an_open_breaker_the_items_not_yet_tried_come_first(pawl, source):
    source.each(retry={"attempts": 1}, breaker={"failures": 2, "cooldown": "1m"})
    source.spoil(500, group="a")
    source.spoil(500, group="b")
    assert source.run(expect=69).asked("group") == ["a", "b"]
    source.wait(HOUR)
    assert source.run(expect=69).asked("group")[0] == "c"
    assert pawl.count() == 2


@pytest.mark.parametrize("lacking", [{}, {"team": None}], ids=["absent", "null"])
def test_a_parent_that_lacks_the_field_is_passed_over(pawl, source, lacking):
    source.parents = [{"id": 71, "team": "a"}, {"id": 72, **lacking}, {"id": 73, "team": "c"}]
    source.family(url=source.server.url + "/teams/{{each.team}}", params={"group": "{{each.team}}"})
    run = source.run()
    assert run.asked("group") == ["a", "c"] and pawl.ids() == [1, 2, 5, 6]
    assert run.warned and "team" in run.warnings and "72" in run.warnings
    source.parents[1]["team"] = "b"
    source.run()
    assert pawl.ids() == upto(6)
