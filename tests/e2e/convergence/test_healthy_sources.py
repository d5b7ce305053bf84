"""The checks cost a source that behaves no warning, no debt and hardly a request."""
import pytest

from feeds import SINCE, records, upto
from sources import BY_TIME, HOUR, NEWEST_FIRST, NUMBERED, OPAQUE, TOTAL, versions


def requests_of_a_quiet_run(source):
    run = source.run()
    assert run.complaints == ""
    assert [run.counts[name] for name in ("warnings", "conflicts", "held", "owed")] == [0] * 4
    assert source.owed() == []
    return len(run.requests)


def requests_of_three_rounds(source, change):
    """The first round, one with no change, and one after change(). They are an hour apart."""
    counts = [requests_of_a_quiet_run(source)]
    source.wait(HOUR)
    counts.append(requests_of_a_quiet_run(source))
    source.wait(HOUR)
    change()
    return counts + [requests_of_a_quiet_run(source)]


@pytest.mark.parametrize("style", OPAQUE + NUMBERED)
@pytest.mark.parametrize("paginate", [None, TOTAL], ids=["no total", "total"])
def test_a_list_that_is_read_whole(pawl, source, style, paginate):
    source.job(style, paginate, mode="replace", columns={"time": "$.at"})
    pages = 5 if style in ("page", "offset") and not paginate else 4
    assert requests_of_three_rounds(source, lambda: source.rows.extend(versions(11))) == [pages] * 3
    assert pawl.ids() == upto(11)


@pytest.mark.parametrize("style, paginate, requests", [
    ("cursor", None, [4, 1, 1]), ("page", None, [5, 2, 2]), ("offset", TOTAL, [4, 1, 1]),
])
def test_an_incremental_list(pawl, source, style, paginate, requests):
    source.job(style, paginate, **SINCE)
    assert requests_of_three_rounds(source, lambda: source.rows.extend(versions(11))) == requests
    assert pawl.ids() == upto(11)


def test_an_edit_of_the_newest_record(source):
    source.job(params=SINCE["params"], incremental={**BY_TIME, "overlap": 5})
    assert requests_of_three_rounds(source, lambda: source.rows[-1].update(at=200)) == [4, 1, 1]


def test_a_server_that_gives_only_what_is_after_the_watermark(source):
    source.job(**SINCE)
    source.spoil({"items": []}, when=lambda request: request.query.get("since") == "100")
    assert requests_of_three_rounds(source, lambda: None) == [4, 1, 1]


@pytest.mark.parametrize("count, requests", [(10, [4, 1, 1]), (1, [1, 1, 1])])
def test_a_newest_first_feed(pawl, source, count, requests):
    source.rows = versions(*range(count, 0, -1))
    source.job(**NEWEST_FIRST)
    newest = versions(count + 1)[0]
    assert requests_of_three_rounds(source, lambda: source.rows.insert(0, newest)) == requests
    assert pawl.ids() == upto(count + 1)


@pytest.mark.parametrize("settings, requests", [
    ({}, [3, 0, 1]), ({"only_changed": False}, [3, 3, 3]),
    ({"only_changed": False, **SINCE}, [3, 3, 3]),
], ids=["only_changed", "all", "incremental"])
def test_parents_with_shared_children_and_with_none(pawl, source, settings, requests):
    def change():
        source.groups["a"] += versions(4)
        source.touch("a")

    source.fill(a=[1, 2], b=[], c=[2, 3])
    source.family(mode="replace", **settings)
    assert requests_of_three_rounds(source, change) == requests and pawl.ids() == upto(4)


def test_ids_that_repeat_in_items_which_are_part_of_the_key(pawl, source):
    source.fill(a=[1, 2], b=[1, 2], c=[3])
    source.each(key=["team", "id"], columns={"team": "{{each}}"}, mode="replace")
    assert requests_of_three_rounds(source, lambda: source.edit(2)) == [3, 3, 3]
    assert pawl.count() == 5


def test_a_list_that_is_always_empty(source):
    source.rows = []
    source.job(mode="replace", columns={"time": "$.at"})
    assert requests_of_three_rounds(source, lambda: None) == [1, 1, 1]


def test_patches_that_hold_few_fields(source):
    def change():
        source.rows = records(1, 2, at=200, starred=True)

    source.job(mode="patch", columns={"version": "$.v"}, **SINCE)
    assert requests_of_three_rounds(source, change) == [4, 1, 1]
    assert set(source.stored("version").values()) == {1}
