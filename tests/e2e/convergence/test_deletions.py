"""When replace deletes a row at once, when it takes a second look, and when it holds back."""
import json

import pytest

from feeds import SINCE, records, upto
from harness import Reply
from sources import NUMBERED, OPAQUE, versions


def collect(source, count, *args, **settings):
    source.rows = versions(*upto(count))
    source.job(*args, mode="replace", **settings)
    source.run()


@pytest.mark.parametrize("style", OPAQUE)
def test_a_small_deletion_behind_an_opaque_cursor_is_made_at_once(pawl, source, style):
    collect(source, 10, style)
    del source.rows[:5]
    assert source.run().counts["deleted"] == 5 and pawl.ids() == [6, 7, 8, 9, 10]


@pytest.mark.parametrize("style", NUMBERED)
def test_a_deletion_that_rests_on_numbered_pages_takes_a_second_look(pawl, source, style):
    collect(source, 10, style)
    del source.rows[0]
    run = source.run("--allow-shrink")
    assert pawl.ids() == upto(10)
    assert run.counts["held"] == 1 and source.owed() == ["unconfirmed"]
    source.run()
    assert pawl.ids() == upto(10)[1:] and source.owed() == []


@pytest.mark.parametrize("count, removed, at_once", [(40, 10, True), (40, 11, False),
                                                     (120, 12, True), (120, 13, False)])
def test_over_ten_rows_and_a_tenth_take_a_second_look(pawl, source, count, removed, at_once):
    source.size = 100
    collect(source, count)
    del source.rows[:removed]
    source.run()
    assert pawl.count() == count - removed * at_once
    source.run()
    assert pawl.count() == count - removed


def test_a_second_look_deletes_only_what_both_looks_missed(pawl, source):
    source.size = 100
    collect(source, 60, history=True)
    everything = source.rows
    source.rows = everything[15:]
    source.run()
    source.rows = everything[:5] + everything[15:45]
    source.run()
    assert pawl.ids() == upto(5) + list(range(16, 61))
    assert pawl.ids("items_history") == list(range(6, 16))


def test_a_row_that_came_back_needs_two_new_misses(pawl, source):
    collect(source, 5, "page link")
    everything = source.rows
    for source.rows in (everything[1:], everything, everything[1:]):
        source.run()
        assert pawl.ids() == upto(5)


@pytest.mark.parametrize("stays_empty", [False, True])
def test_an_item_gone_empty_gets_a_second_look_under_only_changed(pawl, source, stays_empty):
    source.family(mode="replace")
    source.run()
    source.touch("b")
    source.spoil({"items": []}, group="b", times=1 + stays_empty)
    source.run()
    assert pawl.ids() == upto(6) and source.owed() == ["unconfirmed"]
    assert source.run().asked("group") == ["b"]
    assert pawl.ids() == ([1, 2, 5, 6] if stays_empty else upto(6)) and source.owed() == []


def test_numbered_pages_get_their_second_look_under_only_changed(pawl, source):
    source.family("page", mode="replace")
    source.run()
    source.groups["b"].pop()
    source.touch("b")
    source.run()
    assert set(source.run().asked("group")) == {"b"} and pawl.ids() == [1, 2, 3, 5, 6]


def test_an_incremental_table_takes_its_second_look_in_full(pawl, source):
    collect(source, 10, "page", **SINCE)
    del source.rows[0]
    source.run("--full")
    assert set(source.run().asked("since")) == {None} and pawl.ids() == upto(10)[1:]
    assert set(source.run().asked("since")) == {"100"}


def test_a_validator_does_not_stand_in_for_the_second_look(pawl, source):
    def conditional(request):
        tag = f'"{len(source.rows)}"'
        unchanged = request.headers["If-None-Match"] == tag
        return Reply("", 304) if unchanged else Reply({"items": source.rows}, headers={"ETag": tag})

    source.server.handler = conditional
    collect(source, 40, "link")
    del source.rows[:15]
    source.run()
    assert pawl.count() == 40
    source.run()
    assert pawl.count() == 25


def test_a_failed_round_is_no_second_look(pawl, source):
    source.each("page", mode="replace")
    source.run()
    source.groups["b"].pop()
    source.run()
    source.spoil(403, group="b", page=2, times=1)
    source.run(expect=77)
    assert pawl.ids() == upto(6)
    assert source.codes(2) == [0, 0] and pawl.ids() == [1, 2, 3, 5, 6]


def test_deletions_of_over_half_are_held_while_the_rest_is_promoted(pawl, source):
    collect(source, 3)
    for v in (2, 3):
        source.rows = versions(9, v=v)
        run = source.run(expect=65)
        assert source.stored() == {1: 1, 2: 1, 3: 1, 9: v}
        assert run.counts["held"] == 3 and "--allow-shrink" in run.errors
    assert source.owed() == ["held"]
    source.run("--allow-shrink")
    assert pawl.ids() == [9] and source.owed() == []


def test_held_rows_are_let_be_when_the_source_has_them_again(pawl, source):
    collect(source, 3)
    source.spoil({"items": []}, times=1)
    source.run(expect=65)
    source.run()
    assert pawl.ids() == upto(3) and source.owed() == []


def test_a_list_that_really_empties_can_say_so(pawl, source):
    collect(source, 3, allow_shrink=True)
    for ids in ([9], []):
        source.rows = versions(*ids)
        source.run()
        assert pawl.ids() == ids


def test_the_setting_keeps_the_second_look_and_the_option_waives_it(pawl, source):
    source.size = 100
    collect(source, 40, allow_shrink=True)
    del source.rows[15:]
    source.run()
    assert pawl.count() == 40
    source.run()
    assert pawl.count() == 15
    del source.rows[1:]
    source.run("--allow-shrink")
    assert pawl.count() == 1


def test_allow_shrink_is_spent_table_by_table(pawl, source):
    pawl.job({"items": source.settings(mode="replace"),
              "broken": source.settings(params={"group": "x"})})
    source.spoil(403, group="x")
    source.run(expect=77)
    source.spoil({"items": source.rows[:2]}, times=1)
    source.spoil({"items": []})
    process = pawl.start("--every", "10ms", "--allow-shrink", "--json")
    deleted = [json.loads(process.stdout.readline())["tables"]["items"]["deleted"] for _ in "123"]
    pawl.kill(process)
    assert deleted == [8, 0, 0] and pawl.ids() == [1, 2]


@pytest.mark.parametrize("first, last", ["ab", "ba"])
def test_a_row_stays_while_any_item_has_it(pawl, source, first, last):
    source.fill(a=[1, 7], b=[2, 7], c=[3])
    source.family(mode="replace")
    source.run()
    for group, ids in [(first, [1, 2, 3, 7]), (last, [1, 2, 3])]:
        source.groups[group].pop()
        source.touch(group)
        assert source.run().asked("group") == [group] and pawl.ids() == ids


def test_a_row_stays_while_an_item_that_failed_had_it(pawl, source):
    source.fill(a=[1, 7], b=[2, 7], c=[3])
    source.each(groups="bac", mode="replace")
    source.run()
    source.fill(v=2, a=[1], c=[3])
    source.spoil(403, group="b")
    source.run(expect=77)
    assert source.stored() == {1: 2, 2: 1, 3: 2, 7: 1}


@pytest.mark.parametrize("settings", [{}, {"only_changed": False, **SINCE}],
                         ids=["only_changed", "incremental"])
def test_the_rows_of_a_deleted_parent_go_and_come_back_with_it(pawl, source, settings):
    source.fill(a=[1, 2], b=[2, 3, 4], c=[5, 6])
    source.family(mode="replace", **settings)
    source.run()
    del source.parents[1]
    source.run()
    assert pawl.ids() == [1, 2, 5, 6]
    source.parents += records("b")
    source.run()
    assert pawl.ids() == upto(6)


def test_merge_keeps_the_rows_of_a_deleted_parent(pawl, source):
    source.family()
    source.run()
    del source.parents[1]
    assert source.codes(2) == [0, 0] and pawl.ids() == upto(6)
