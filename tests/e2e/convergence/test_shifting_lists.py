"""A numbered list that changes while it is read hides a record between two pages."""
import pytest

from feeds import SINCE, upto
from sources import NUMBERED, TOTAL, versions


def edit_during_the_walk(source, rows, old_place, new_place, **where):
    """Before page two is served, an edit moves a record in a list that is sorted by "at"."""
    def edit():
        rows.insert(new_place, {**rows.pop(old_place), "at": 500, "v": 2})

    source.spoil(edit, page=2, times=1, **where)


@pytest.mark.parametrize("style", NUMBERED)
def test_a_record_that_an_edit_hides_is_found_before_the_watermark_moves(pawl, source, style):
    source.job(style, **SINCE)
    edit_during_the_walk(source, source.rows, 0, 9)
    assert source.run().pages.count(1) == 2
    assert source.stored() == {**dict.fromkeys(upto(10), 1), 1: 2}


@pytest.mark.parametrize("style", ["offset", "page link"])
def test_a_record_that_jumps_to_the_front_is_found(source, style):
    source.rows.reverse()
    source.job(style, **SINCE)
    edit_during_the_walk(source, source.rows, 8, 0)
    source.run()
    assert source.stored() == {**dict.fromkeys(upto(10), 1), 2: 2}


@pytest.mark.parametrize("how", ["pause", "kill"])
@pytest.mark.parametrize("pages", [1, 6], ids=["first pass", "second pass"])
def test_a_shift_is_noticed_and_remembered_across_runs(pawl, source, how, pages):
    source.job("page", **SINCE)
    edit_during_the_walk(source, source.rows, 0, 9)
    source.interrupt(how, pages)
    source.run()
    assert pawl.ids() == upto(10)


def test_only_the_item_that_shifted_is_read_again(pawl, source):
    source.fill(a=[11], b=upto(10), c=[12])
    source.family("page link")
    edit_during_the_walk(source, source.groups["b"], 0, 9, group="b")
    groups = source.run().asked("group")
    assert pawl.ids() == upto(12) and groups.count("a") == groups.count("c") == 1


@pytest.mark.parametrize("style", NUMBERED)
def test_a_total_that_moves_shows_a_shift(pawl, source, style):
    source.job(style, TOTAL, **SINCE)
    source.spoil(lambda: source.rows.pop(0), page=2, times=1)
    source.run()
    assert set(pawl.ids()) >= set(range(2, 11))


@pytest.mark.parametrize("style", NUMBERED)
def test_a_removal_during_the_walk_deletes_no_live_row(pawl, source, style):
    source.job(style, mode="replace")
    source.run()
    source.spoil(lambda: source.rows.pop(0), page=2, times=1)
    for _ in range(3):
        source.run()
        assert set(pawl.ids()) >= set(range(2, 11))
    assert 1 not in pawl.ids() and source.owed() == []


def test_a_list_that_always_repeats_a_key_is_read_at_most_twice(pawl, source):
    source.rows = versions(1, 2, 3, 3, 4, 5, 6)
    source.job("page", **SINCE)
    assert source.run().pages.count(1) == 2 and pawl.ids() == upto(6)


@pytest.mark.parametrize("style, settings", [("page", {}), ("cursor", SINCE), ("link", SINCE)])
def test_a_shift_that_can_lose_nothing_for_good_costs_no_second_pass(source, style, settings):
    source.job(style, **settings)
    edit_during_the_walk(source, source.rows, 0, 9)
    source.rows += versions(11)
    assert source.run().pages.count(1) == 1
