"""An end or a total is checked before it is believed."""
import pytest

from feeds import PAGING, SINCE, upto
from sources import NEWEST_FIRST, OPAQUE, TOTAL, versions

NULL = {"items": None}
ERROR = {"items": [], "error": "timeout"}
COUNTED = ["page", "offset"]


@pytest.mark.parametrize("style, odd", [*((style, {**ERROR, **NULL}) for style in PAGING),
                                        ("cursor", NULL), ("page", ERROR)])
def test_a_doubtful_end_is_asked_for_again(pawl, source, style, odd):
    source.rows.reverse()
    source.job(style, **NEWEST_FIRST)
    source.spoil(odd, page=2, times=1)
    assert source.run().pages[:5] == [1, 2, 2, 3, 4]
    assert pawl.ids() == upto(10) and source.owed() == []


def test_a_null_that_comes_twice_is_the_end(pawl, source):
    source.job("page", **SINCE)
    source.spoil(NULL, page=5)
    run = source.run()
    assert run.pages == [1, 2, 3, 4, 5, 5] and run.warnings == ""
    assert source.owed() == [] and source.run().asked("since")[0] == "100"


def test_an_error_that_stays_moves_no_watermark(pawl, source):
    source.rows = versions(2, 1)
    source.job(**SINCE)
    source.run()
    source.rows = versions(*range(10, 0, -1))
    source.spoil(ERROR, page=2)
    run = source.run()
    assert run.pages == [1, 2, 2] and pawl.ids() == [1, 2, 8, 9, 10]
    assert run.warned and source.owed() == ["doubtful"]
    source.heal()
    source.run()
    assert pawl.ids() == upto(10) and source.owed() == []


@pytest.mark.parametrize("style", ["cursor", "page"])
def test_an_error_that_stays_deletes_nothing(pawl, source, style):
    source.job(style, mode="replace")
    source.run()
    source.spoil(ERROR, page=4)
    assert source.codes(3) == [0, 0, 0] and pawl.ids() == upto(10)


def test_only_changed_goes_back_to_an_item_with_a_doubtful_end(pawl, source):
    source.fill(a=[1], b=range(2, 8), c=[8])
    source.family()
    source.spoil(ERROR, group="b", page=2)
    source.run()
    source.heal()
    assert set(source.run().asked("group")) == {"b"} and pawl.ids() == upto(8)


def test_an_error_on_an_items_first_page_is_not_an_empty_item(pawl, source):
    source.each(mode="replace")
    source.run()
    source.spoil(ERROR, group="b")
    assert source.codes(3) == [0, 0, 0] and pawl.ids() == upto(6)


@pytest.mark.parametrize("nothing", [None, False, [], ""])
def test_an_error_member_that_is_empty_raises_no_doubt(source, nothing):
    source.job("page")
    source.spoil({"items": [], "error": nothing, "errors": nothing}, page=5)
    run = source.run()
    assert run.pages == [1, 2, 3, 4, 5] and run.warnings == ""


@pytest.mark.parametrize("style, how", zip(OPAQUE, ["kill", "pause"]))
def test_an_expired_cursor_that_gives_an_empty_page_is_not_the_end(pawl, source, style, how):
    source.job(style)
    source.interrupt(how, pages=2)
    source.expire_cursors()
    source.refusal = {"items": [], "next": None}
    source.run()
    assert pawl.ids() == upto(10)


def test_a_true_end_straight_after_a_resume_costs_no_restart(pawl, source):
    source.rows = source.rows[:9]
    source.job("page")
    source.interrupt("pause", pages=3)
    assert source.run().pages == [4, 4] and pawl.ids() == upto(9)


@pytest.mark.parametrize("style", ["cursor", "page", "offset"])
@pytest.mark.parametrize("total", [
    lambda count, start: 5,
    lambda count, start: max(count - start, 0),
    lambda count, start: min(start + 3, count),
], ids=["capped", "counts down", "lower bound"])
def test_a_total_that_is_too_low_loses_nothing(pawl, source, style, total):
    source.total = total
    source.job(style, TOTAL)
    run = source.run()
    assert pawl.ids() == upto(10) and len(run.requests) <= 10


def test_a_capped_total_loses_nothing_when_pages_are_fetched_together(pawl, source):
    source.rows, source.size = versions(*upto(200)), 20
    source.total = lambda count, start: 50
    source.job("offset", TOTAL, concurrency=4)
    source.run()
    assert pawl.ids() == upto(200)


@pytest.mark.parametrize("style", COUNTED)
def test_a_total_ends_a_walk_only_at_a_page_that_is_known_to_be_short(source, style):
    source.fill(a=upto(4), b=[5, 6], c=[7, 8, 9])
    source.each(style, TOTAL)
    assert source.run().asked("group") == ["a", "a", "b", "c", "c"]


@pytest.mark.parametrize("style", PAGING)
def test_a_small_shortfall_on_which_two_passes_agree_is_a_warning(pawl, source, style):
    source.total = lambda count, start: count + 2
    source.job(style, TOTAL)
    run = source.run()
    assert pawl.ids() == upto(10) and run.pages.count(1) == 2
    assert run.warned and "10" in run.warnings and "12" in run.warnings


def test_a_shortfall_deletes_nothing(pawl, source):
    source.job("cursor", TOTAL, mode="replace")
    source.run()
    source.total = lambda count, start: 10
    del source.rows[4]
    source.edit(2)
    assert source.codes(3) == [0, 0, 0]
    assert source.stored() == {**dict.fromkeys(upto(10), 2), 5: 1}


def test_a_shortfall_of_a_page_is_still_refused(pawl, source):
    source.total = lambda count, start: count + 3
    source.job("offset", TOTAL)
    assert "13" in source.run(expect=65).errors and not pawl.has_table("items")


@pytest.mark.parametrize("style, status", [("page", 400), ("page", 404), ("offset", 416)])
@pytest.mark.parametrize("count, paginate", [(8, None), (9, TOTAL)], ids=["short", "total"])
def test_a_refusal_past_a_short_page_or_the_total_is_the_end(pawl, source, style, status, count,
                                                             paginate):
    source.rows = versions(*upto(count))
    source.job(style, paginate)
    source.spoil(status, page=4)
    run = source.run()
    assert run.pages == [1, 2, 3, 4] and pawl.ids() == upto(count) and run.warnings == ""


@pytest.mark.parametrize("style", COUNTED)
@pytest.mark.parametrize("count, paginate", [(8, None), (9, TOTAL)], ids=["short", "total"])
def test_the_last_page_over_again_is_the_end(pawl, source, style, count, paginate):
    source.rows = versions(*upto(count))
    source.job(style, paginate, mode="replace")
    source.spoil({"items": source.rows[6:], "total": count}, when=lambda request: request.page > 3)
    run = source.run()
    assert run.pages == [1, 2, 3, 4] and pawl.ids() == upto(count) and run.warnings == ""


@pytest.mark.parametrize("status", [404, 410])
@pytest.mark.parametrize("times, count", [(1, 8), (2, 3)])
def test_a_refusal_at_a_capped_total_is_asked_for_again_where_rows_could_go(
        pawl, source, status, times, count):
    source.rows = versions(*upto(8))
    source.job("page", TOTAL, mode="replace")
    source.spoil({"items": source.rows[:3], "total": 3}, page=1)
    source.spoil(status, page=2, times=times)
    assert source.run().pages[:3] == [1, 2, 2] and pawl.ids() == upto(count)


def test_a_refusal_past_a_short_page_is_the_end_after_a_pause_too(pawl, source):
    source.job("page")
    source.spoil(404, page=5)
    source.interrupt("pause", pages=4)
    source.run()
    assert pawl.ids() == upto(10)


@pytest.mark.parametrize("status, page, code", [(404, 3, 76), (403, 5, 77), (500, 5, 69)])
def test_no_other_refusal_is_the_end(pawl, source, status, page, code):
    source.job("page", retry={"attempts": 1})
    source.spoil(status, page=page)
    source.run(expect=code)
    assert not pawl.has_table("items")
