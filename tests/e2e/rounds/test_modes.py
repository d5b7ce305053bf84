"""merge, patch and replace; deletions; history."""
import pytest

from feeds import chain, records, upto

DELETED = {"path": "gone", "equals": True}


@pytest.fixture
def rounds(pawl, serve):
    """rounds(first, second, ..., **settings) runs a round over each list of pages."""
    def run(*each, **settings):
        server = serve(None)
        pawl.table(server.url, **settings)
        for pages in each:
            server.handler = chain(*pages)
            summary = pawl.summary()
        return summary
    return run


def test_merge_replaces_a_record_whole_and_keeps_unseen_ones(pawl, rounds):
    rounds([records(1, 2, a=1, b=1)], [records(1, a=2)])
    assert pawl.query("SELECT id, a, b FROM items") == [(1, 2, None), (2, 1, 1)]


@pytest.mark.parametrize("grouping", [(1, 1, 1), (1, 2), (3,)])
def test_patch_keeps_absent_fields_and_obeys_null(pawl, rounds, grouping):
    pages = iter([records(1, a=1, b=1, c=1, u={"n": 1}), records(1, a=2), records(1, b=None, d=3)])
    rounds(*([next(pages) for _ in range(count)] for count in grouping), mode="patch",
           columns={"n": "$.u.n"})
    assert pawl.query("SELECT a, b, c, d, n FROM items") == [(2, None, 1, 3, 1)]


def test_a_patch_that_changes_nothing_is_not_written(pawl, rounds):
    summary = rounds([records(1, a=1, b=1)], [records(1, a=1)], mode="patch", history=True)
    assert (summary["updated"], summary["unchanged"]) == (0, 1)
    assert pawl.count("items_history") == 0


def test_a_patch_can_restore_an_earlier_value(pawl, rounds):
    rounds([records(1, a=1)], [records(1, a=2), records(1, b=1)], [records(1, a=1)], mode="patch")
    assert pawl.query("SELECT a, b FROM items") == [(1, 1)]


def test_a_patch_after_a_deletion_starts_from_nothing(pawl, rounds):
    rounds([records(1, a=1)], [records(1, gone=True), records(1, b=2)], mode="patch",
           deleted=DELETED)
    assert pawl.query("SELECT a, b FROM items") == [(None, 2)]


@pytest.mark.parametrize("mode", ["merge", "patch", "replace"])
@pytest.mark.parametrize("first", [[], [[records(1, 2, 3, 4)]]])
def test_versions_and_deletions_apply_in_page_order(pawl, rounds, mode, first):
    pages = [records(1, 3, 4) + records(2, 9, gone=True), records(1, gone=True) + records(2)]
    summary = rounds(*first, pages, mode=mode, deleted=DELETED)
    assert pawl.ids() == [2, 3, 4]
    assert summary["deleted"] == len(first)


@pytest.mark.parametrize("style, misses", [("link", 1), ("cursor", 1), ("page", 2), ("offset", 2)])
def test_replace_deletes_what_it_no_longer_sees(pawl, feed, style, misses):
    feed.job(style, mode="replace")
    pawl.run()
    feed.rows = records(*upto(8))
    pawl.run("--max-pages", 1, expect=75)
    assert [pawl.summary()["deleted"] for _ in range(misses)] == [0] * (misses - 1) + [2]
    assert pawl.ids() == upto(8)


def test_misses_count_only_in_a_row(pawl, feed):
    feed.job("page", mode="replace")
    for last in (10, 9, 10, 9):
        feed.rows = records(*upto(last))
        pawl.run()
        assert pawl.ids() == upto(10)


@pytest.mark.parametrize("left", [0, 4])
def test_replace_holds_the_deletion_of_over_half(pawl, feed, left):
    feed.job(mode="replace")
    pawl.run()
    feed.rows = records(*upto(left), v=1)
    assert "--allow-shrink" in pawl.run(expect=65).stderr
    assert pawl.ids() == upto(10) and ("v" in pawl.types()) == (left > 0)
    assert pawl.summary("--allow-shrink")["requests"] > 0
    assert pawl.ids() == upto(left)


@pytest.mark.parametrize("ids", [upto(5), list(range(11, 21))])
def test_half_or_as_many_other_records_is_no_shrinking(pawl, rounds, ids):
    rounds([records(*upto(10))], [records(*ids)], mode="replace")
    assert pawl.ids() == ids


def test_history_keeps_each_superseded_version(pawl, rounds):
    rounds([records(1, 2, 3, v=1)],
           [records(1, v="007", late=1) + records(2, 3, v=1)],
           [records(1, v=2.5) + records(3, v=1)],
           [records(1, v=2.5) + records(2, v=1) + records(3, gone=True)],
           mode="replace", history=True, deleted=DELETED)
    assert pawl.query("""SELECT id, v, late, _round, _to_round FROM items_history
                         ORDER BY id, _round""") == [
        (1, 1, None, 1, 2), (1, "007", 1, 2, 3), (2, 1, None, 1, 3), (3, 1, None, 1, 4)]
    (start, end), (next_start, next_end) = pawl.query(
        "SELECT _valid_from, _valid_to FROM items_history WHERE id = 1 ORDER BY _round")
    assert start < end == next_start < next_end
    assert [next_end] == pawl.column("SELECT _fetched_at FROM items WHERE id = 1")


def test_history_can_be_turned_on_later(pawl, feed):
    for version, history in [(1, False), (2, True), ("three", False), (4, True)]:
        feed.rows = records(1, v=version)
        feed.job(history=history)
        pawl.run()
    assert pawl.column("SELECT v FROM items_history ORDER BY _round") == [1, "three"]


def test_fields_named_like_those_of_the_history_do_not_disturb_it(pawl, rounds):
    rounds([records(1, _valid_to="a", _to_round="b")], [records(1)], history=True)
    assert pawl.query("SELECT _valid_to_2, _to_round_2, _to_round FROM items_history") == [
        ("a", "b", 2)]
