"""The server refuses a saved cursor or watermark, or the user's schema refuses a row."""
import pytest

from feeds import SINCE, upto
from harness import Reply
from sources import OPAQUE, versions

REFUSALS = pytest.mark.parametrize("refusal, code", [
    (Reply("", 403), 77), (Reply("", 500), 69), (Reply("<p>Session expired"), 65),
    ({"error": "expired"}, 65),
], ids=["403", "500", "not JSON", "error as 200"])
ONCE = {"retry": {"attempts": 1}}


@REFUSALS
@pytest.mark.parametrize("style, how", zip(OPAQUE, ["pause", "kill"]))
def test_the_third_refusal_of_a_saved_cursor_restarts_the_walk(pawl, source, style, how, refusal,
                                                               code):
    source.job(style, **ONCE)
    source.interrupt(how, pages=2)
    source.expire_cursors()
    source.refusal = refusal
    assert source.codes(2) == [code, code]
    assert source.run().pages[-4:] == [1, 2, 3, 4] and pawl.ids() == upto(10)


def test_full_gets_past_a_refused_cursor_too(pawl, source):
    source.job()
    source.interrupt("pause", pages=2)
    source.expire_cursors()
    source.refusal = Reply("", 403)
    assert source.codes(3, "--full")[-1] == 0 and pawl.ids() == upto(10)


def test_an_item_whose_saved_cursor_is_refused_is_collected(pawl, source):
    source.fill(a=[1], b=range(2, 9))
    source.each()
    source.interrupt("pause", pages=2)
    source.expire_cursors()
    source.refusal = Reply("", 403)
    assert source.codes(3)[-1] == 0 and pawl.ids() == upto(8)


def test_a_restarted_walk_forgets_what_the_source_has_deleted_since(pawl, source):
    source.job(mode="replace")
    source.interrupt("pause", pages=2)
    source.expire_cursors()
    source.refusal = Reply("", 403)
    del source.rows[0]
    assert source.codes(3)[-1] == 0 and pawl.ids() == upto(10)[1:]


def test_a_long_outage_does_not_lose_the_place(pawl, source):
    source.job(**ONCE)
    source.interrupt("pause", pages=2)
    source.spoil(503)
    assert source.codes(4) == [69] * 4
    source.heal()
    assert source.run().pages == [3, 4] and pawl.ids() == upto(10)


def test_refusals_count_only_in_a_row(source):
    source.job()
    source.interrupt("pause", pages=1)
    for page in (2, 3):
        source.spoil(403, page=page, times=2)
    assert [source.run(expect=77).pages for _ in range(4)] == [[2], [2], [2, 3], [3]]
    assert source.run().pages == [3, 4]


@pytest.mark.parametrize("status", [400, 410, 403])
def test_a_cursor_that_expires_between_any_two_budgets_is_a_failure(pawl, source, status):
    source.job()
    source.refusal = Reply("", status)
    for _ in range(15):
        run = source.run("--max-pages", 2, expect=None)
        source.expire_cursors()
        only_refused = run.code == 77 and 1 not in run.pages
        if run.code != 75 and not only_refused:
            break
    assert run.code not in (0, 75) and not only_refused
    assert "cursor" in run.errors or "--max-pages" in run.errors
    assert 0 in source.codes(3) and pawl.ids() == upto(10)


def test_restarts_that_get_further_are_only_pauses(pawl, source):
    source.rows = versions(*upto(20))
    source.job()
    for pages in (2, 3, 4, 5, 6):
        source.run("--max-pages", pages, expect=75)
        source.expire_cursors()
    source.run()
    assert pawl.ids() == upto(20)


def too_old(request):
    return int(request.query.get("since", 1000)) < 110


@pytest.mark.parametrize("refusal, code", [(400, 76), (500, 69), ({"error": "too old"}, 65)])
def test_a_watermark_that_is_too_old_for_the_server_gives_way_to_a_full_round(pawl, source,
                                                                              refusal, code):
    source.job(**SINCE, **ONCE)
    source.run()
    source.spoil(refusal, when=too_old)
    source.rows += versions(11, 12)
    assert source.codes(2) == [code, code]
    assert source.run().asked("since")[-4:] == [None] * 4 and pawl.ids() == upto(12)
    assert source.run().asked("since") == ["120"]


def test_one_items_refused_watermark_gives_way_too(pawl, source):
    source.each(**SINCE)
    source.run()
    source.spoil(400, group="b", when=too_old)
    source.groups["b"] += versions(12)
    assert source.codes(4)[-1] == 0
    assert pawl.ids() == upto(6) + [12] and source.owed() == []


def test_a_refused_resume_from_value_gives_way_too(pawl, source):
    source.job(incremental={"resume_from": "$.sync"})
    source.spoil({"items": versions(1), "next": None, "sync": "g0x1"}, times=1)
    source.run()
    source.expire_cursors()
    source.refusal = Reply("", 403)
    source.spoil({"items": versions(10), "next": None, "sync": "g1x10"}, page=4)
    assert source.codes(3) == [77, 77, 0] and pawl.ids() == upto(10)


def test_an_outage_does_not_lose_the_watermark(source):
    source.job(**SINCE, **ONCE)
    source.run()
    source.spoil(503)
    assert source.codes(4) == [69] * 4
    source.heal()
    assert source.run().asked("since") == ["100"]


@pytest.mark.parametrize("guard", [
    "CREATE UNIQUE INDEX mine ON items (at)",
    "CREATE TRIGGER mine BEFORE INSERT ON items WHEN new.at = 100 AND new.id != 10"
    " BEGIN SELECT raise(ABORT, 'taken'); END",
], ids=["index", "trigger"])
@pytest.mark.parametrize("settings", [{}, SINCE], ids=["full", "incremental"])
def test_a_row_that_the_users_schema_refuses_is_named_and_fetched_afresh(pawl, source, guard,
                                                                         settings):
    source.job(**settings)
    source.run()
    pawl.execute(guard)
    source.rows += [{"id": 4711, "at": 100, "v": 1}, *versions(4712)]
    refused = source.run(expect=74)
    assert pawl.ids() == upto(10)
    source.rows[10]["at"] = 105
    assert source.run().requests and pawl.ids() == upto(10) + [4711, 4712]
    assert "4711" in refused.errors and "4712" not in refused.errors


def test_only_changed_does_not_pass_a_round_that_the_users_schema_refused(pawl, source):
    source.family()
    source.run()
    pawl.execute("CREATE UNIQUE INDEX mine ON items (at)")
    source.groups["b"][0]["at"] = 10
    source.touch("b")
    source.run(expect=74)
    source.groups["b"][0]["at"] = 35
    assert source.run().asked("group") == ["b"] and source.stored("at")[3] == 35
