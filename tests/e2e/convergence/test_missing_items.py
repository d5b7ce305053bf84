"""An item that answers 404 or 410, or that an end rule passes over."""
import pytest

from feeds import SINCE, records, upto
from sources import DAY, daily_windows

END_ON_403 = [{"when": {"status": 403}, "then": "end"}]


@pytest.mark.parametrize("status", [404, 410])
def test_the_children_of_a_new_parent_come_after_one_missing_answer(pawl, source, status):
    source.family()
    source.run()
    source.parents += records("d")
    source.fill(d=[7, 8])
    source.spoil(status, group="d", times=1)
    first = source.run()
    assert source.run().asked("group") == ["d"] and pawl.ids() == upto(8)
    assert first.warned and ("group=d" in first.warnings or '"d"' in first.warnings)
    assert source.owed() == [] and source.run().requests == []


def test_a_missing_item_is_owed_for_three_rounds_and_then_gone(pawl, source):
    source.family()
    source.run()
    source.touch("b")
    source.spoil(404, group="b")
    for _ in range(3):
        assert source.run().asked("group") == ["b"] and source.owed() == ["missing"]
    assert source.run().asked("group") == ["b"] and source.owed() == []
    assert source.run().requests == [] and pawl.ids() == upto(6)


@pytest.mark.parametrize("only_changed", [False, True])
def test_replace_deletes_the_rows_of_a_gone_item_but_for_those_it_shared(pawl, source,
                                                                         only_changed):
    source.fill(a=[1, 2], b=[2, 3, 4], c=[5, 6])
    source.family(only_changed=only_changed, mode="replace")
    source.run()
    source.touch("b")
    source.spoil(410, group="b")
    assert source.codes(3) == [0, 0, 0] and pawl.ids() == upto(6)
    source.run()
    assert pawl.ids() == [1, 2, 5, 6]


def test_a_gone_item_is_not_owed_anew_while_it_stays_listed(source):
    source.each()
    source.run()
    source.spoil(404, group="b")
    assert source.codes(5) == [0] * 5
    assert source.owed() == []


def test_one_good_answer_starts_the_count_again(pawl, source):
    source.each(mode="replace")
    source.run()
    for _ in range(2):
        source.spoil(404, group="b", times=2)
        for _ in range(3):
            source.run()
            assert pawl.ids() == upto(6)
    assert source.owed() == []


def test_a_gone_item_that_comes_back_is_read_from_its_start(pawl, source):
    source.each(mode="replace", **SINCE)
    source.run()
    source.spoil(404, group="b")
    assert source.codes(4) == [0] * 4 and pawl.ids() == [1, 2, 5, 6]
    source.heal()
    source.run()
    assert pawl.ids() == upto(6)


@pytest.mark.parametrize("rounds", [1, 5])
def test_a_missing_window_is_never_gone(pawl, source, rounds):
    days = daily_windows(source, 4)
    source.spoil(404, group=days[1], times=rounds)
    assert source.codes(rounds) == [0] * rounds and pawl.ids() == [1, 3, 4]
    source.run()
    assert pawl.ids() == upto(4) and source.owed() == []


@pytest.mark.parametrize("culprits, most_requests", [([17], 13), ([1, 50], 23)])
def test_a_batch_is_halved_until_the_culprit_stands_alone(pawl, source, culprits, most_requests):
    source.fill(**{f"g{n}": [n] for n in upto(51)})
    source.size = 50
    source.each(batch=50)
    for n in culprits:
        source.spoil(404, group=f"g{n}")
    run = source.run()
    assert pawl.ids() == [n for n in upto(51) if n not in culprits]
    assert len(run.requests) <= most_requests + 1
    assert all(f"g{n}" in run.asked("group") and f"g{n}" in run.warnings for n in culprits)
    assert source.owed() == ["missing"] * len(culprits)


@pytest.mark.parametrize("how", ["pause", "kill"])
def test_halving_goes_on_in_the_next_run(pawl, source, how):
    source.fill(**{name: [n] for n, name in enumerate("abcdefgh", 1)})
    source.size = 8
    source.each(batch=8)
    source.spoil(404, group="f")
    if how == "pause":
        source.interrupt(how, pages=1)
    else:
        pawl.kill(pawl.hold(source.server, 4))
    source.run()
    assert pawl.ids() == [1, 2, 3, 4, 5, 7, 8]


@pytest.mark.parametrize("settings", [{}, {"batch": 2}, SINCE], ids=["plain", "batch", "since"])
def test_lost_access_is_a_failure_that_deletes_nothing(pawl, source, settings):
    source.each(mode="replace", **settings)
    source.run()
    collected = source.gauge("last_success_timestamp_seconds")
    source.wait(DAY // 2)
    source.spoil(404)
    assert source.codes(5) == [76] * 5
    assert pawl.ids() == upto(6) and source.gauge("last_success_timestamp_seconds") == collected
    source.heal()
    source.run()
    assert source.owed() == []


def test_lost_access_shows_under_only_changed(pawl, source):
    source.family(mode="replace")
    source.run()
    source.touch("a", "b", "c")
    source.spoil(404)
    assert source.codes(5)[1:] == [76] * 4
    assert pawl.ids() == upto(6)


def test_two_changed_parents_that_are_missing_are_not_lost_access_for_good(pawl, source):
    source.fill(a=[1], b=[2], c=[3, 4, 5])
    source.family(mode="replace")
    source.run()
    source.touch("a", "b")
    source.spoil(404, group="a")
    source.spoil(404, group="b")
    assert source.codes(6)[-1] == 0
    assert pawl.ids() == [3, 4, 5]


@pytest.mark.parametrize("only_changed", [False, True])
def test_an_item_that_an_end_rule_passes_over_keeps_its_rows(pawl, source, only_changed):
    source.family(only_changed=only_changed, mode="replace", rules=END_ON_403)
    source.run()
    source.spoil(403, group="b")
    source.groups["a"].pop()
    for _ in range(5):
        source.touch("a", "b")
        source.run()
        assert pawl.ids() == [1, 3, 4, 5, 6]


def test_an_end_rule_on_the_first_page_of_the_only_walk_is_a_warning(pawl, source):
    source.job(mode="replace", rules=END_ON_403)
    source.run()
    source.spoil(403)
    for _ in range(2):
        assert source.run().warned and pawl.ids() == upto(10)


def test_an_end_rule_on_a_later_page_is_an_ordinary_end(pawl, source):
    source.job("page", rules=END_ON_403)
    source.spoil(403, page=5)
    assert source.run().warnings == "" and pawl.ids() == upto(10)
