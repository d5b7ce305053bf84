"""One walk for each item of a list, a table, a query or a span of time."""
import threading

import pytest

from feeds import SINCE, records, upto
from harness import Reply


def grouped(**groups):
    """grouped(a=[1, 2]) gives the records 1 and 2 of the group a."""
    rows = [{"id": n, "group": name, "at": n * 10} for name, ids in groups.items() for n in ids]
    return sorted(rows, key=lambda row: row["id"])


def by_group(feed, groups="abc", params=None, **settings):
    feed.job(for_each={"values": list(groups)}, params={"group": "{{each}}", **(params or {})},
             **settings)


def refusing(feed, status, groups):
    return lambda r: Reply("", status) if r.query["group"] in groups else feed(r)


class Family:
    """The tables parents and items. Each parent's id names a group of the feed."""

    def __init__(self, pawl, serve, feed):
        self.pawl, self.feed = pawl, feed
        self.parents = records("a", "b", "c")
        self.url = serve(lambda request: self.parents).url
        feed.rows = grouped(a=[1, 2], b=[3, 4], c=[5, 6])

    def job(self, for_each, **settings):
        items = self.feed.settings(for_each=for_each, params={"group": "{{each.id}}"}, **settings)
        self.pawl.job({"parents": {"url": self.url, "key": "id", "mode": "replace"},
                       "items": items})


@pytest.fixture
def family(pawl, serve, feed):
    return Family(pawl, serve, feed)


@pytest.mark.parametrize("style", ["link", "cursor", "page", "offset"])
@pytest.mark.parametrize("concurrency", [1, 3])
def test_each_item_is_paged_on_its_own_across_pauses(pawl, feed, style, concurrency):
    feed.rows = grouped(a=range(1, 8), c=range(8, 15))
    by_group(feed, style=style, paginate={"total": "$.total"}, concurrency=concurrency,
             columns={"asked": "{{each}}"})
    pawl.run("--max-pages", 2, expect=75)
    pawl.run("--max-pages", 3, expect=75)
    pawl.run()
    assert pawl.column("SELECT id FROM items WHERE asked = \"group\"") == upto(14)
    assert len(set(feed.server.targets)) == len(feed.server.targets) == 7


def test_items_are_escaped_in_urls_and_keep_their_type_in_json(pawl, serve):
    values = ["a/b?c#d e", 2**63 + 1, "007"]
    server = serve(lambda request: [])
    pawl.table(server.url + "/x/{{each}}", for_each={"values": values}, body={"v": "{{each}}"})
    pawl.run()
    assert server.targets == ["/x/a%2Fb%3Fc%23d%20e", f"/x/{2**63 + 1}", "/x/007"]
    assert [request.json["v"] for request in server.requests] == values


def test_a_batch_is_an_array_in_json_and_joined_in_a_url(pawl, serve):
    server = serve(lambda request: [])
    pawl.table(server.url + "/{{each.id}}", for_each={"values": records(*upto(5)), "batch": 2},
               params={"ids": "{{each.id}}"}, body={"ids": "{{each.id}}"})
    pawl.run()
    assert [(r.path.replace("%2C", ","), r.pairs, r.json["ids"]) for r in server.requests] == [
        ("/1,2", [("ids", "1,2")], [1, 2]), ("/3,4", [("ids", "3,4")], [3, 4]),
        ("/5", [("ids", "5")], [5])]


def test_a_batch_is_joined_in_a_form_and_a_header(pawl, serve):
    server = serve(lambda request: [])
    pawl.table(server.url, for_each={"values": [1, 2], "batch": 2}, form={"ids": "{{each}}"},
               headers={"X-Ids": "{{each}}"})
    pawl.run()
    assert [(r.body.replace(b"%2C", b","), r.headers["X-Ids"]) for r in server.requests] == [
        (b"ids=1,2", "1,2")]


def test_windows_cover_the_span_without_gaps(pawl, serve):
    server = serve(lambda request: [])
    windows = {"from": "2024-02-27", "to": "2024-03-03T12:00:00Z", "step": "2d"}
    pawl.table(server.url, for_each={"windows": windows},
               params={"from": "{{each.from|%m-%d}}", "to": "{{each.to}}"})
    pawl.run()
    assert [(r.query["from"], r.query["to"]) for r in server.requests] == [
        ("02-27", "2024-02-29T00:00:00Z"), ("02-29", "2024-03-02T00:00:00Z"),
        ("03-02", "2024-03-03T12:00:00Z")]


def test_items_are_walked_together_up_to_the_concurrency(pawl, feed):
    together, inside = threading.Barrier(3, timeout=20), threading.Semaphore(3)

    def handler(request):
        assert inside.acquire(blocking=False)
        together.wait()
        inside.release()
        return feed(request)

    feed.rows, feed.server.handler = grouped(a=[1], f=[2]), handler
    by_group(feed, "abcdef", concurrency=3)
    pawl.run()
    assert pawl.ids() == [1, 2]


def test_a_kill_among_many_items_repeats_few(pawl, serve):
    server = serve(lambda request: {"id": int(request.path[1:])})
    numbers = "WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 1500) SELECT i FROM n"
    pawl.table(server.url + "/{{each.i}}", for_each={"sql": numbers}, concurrency=4)
    process = pawl.hold(server, 10)
    pawl.wait_staged(700)
    pawl.kill(process)
    pawl.run()
    assert pawl.ids() == upto(1500)
    assert len(server.requests) <= 1500 + 4 + 64


@pytest.mark.parametrize("status", [404, 410])
def test_a_missing_item_is_skipped_and_keeps_its_rows(pawl, feed, status):
    feed.rows = grouped(a=[1, 2], b=[3], c=[4])
    by_group(feed, mode="replace")
    pawl.run()
    feed.rows = grouped(a=[1], c=[4])
    feed.server.handler = refusing(feed, status, "b")
    assert pawl.summary()["skipped"] == 1
    assert pawl.ids() == [1, 3, 4]
    feed.server.handler = refusing(feed, status, "abc")
    assert pawl.summary(expect=76)["skipped"] == 3
    assert pawl.ids() == [1, 3, 4]


def test_all_items_missing_from_the_start_is_a_failure(pawl, feed):
    feed.rows, feed.server.handler = grouped(a=[1]), refusing(feed, 404, "abc")
    by_group(feed)
    assert pawl.run(expect=None).returncode in (65, 76)
    feed.server.handler = feed
    pawl.run()
    assert pawl.ids() == [1]


def test_a_404_in_the_middle_of_an_item_is_not_a_success(pawl, feed):
    feed.rows = grouped(a=upto(7))
    feed.server.handler = lambda r: Reply("", 404) if "after" in r.query else feed(r)
    by_group(feed)
    pawl.run(expect=76)


@pytest.mark.parametrize("status, exit_code", [(400, 76), (500, 69)])
def test_a_failed_item_leaves_the_others_going(pawl, feed, status, exit_code):
    feed.rows, feed.server.handler = grouped(a=[1], b=[2], c=[3]), refusing(feed, status, "a")
    by_group(feed)
    assert "group=a" in pawl.run(expect=exit_code).stderr
    assert feed.asked("group")[-2:] == ["b", "c"] and pawl.ids() == [2, 3]
    feed.server.handler = feed
    pawl.run()
    assert feed.asked("group") == ["b", "c", "a"] and pawl.ids() == upto(3)


def test_each_item_has_its_own_watermark(pawl, feed):
    feed.rows = grouped(a=[2], b=[5], c=[1])
    incremental = {**SINCE["incremental"], "start": 3}
    for groups, since in [("ab", ["3", "3"]), ("cba", ["3", "50", "20"])]:
        by_group(feed, groups, SINCE["params"], incremental=incremental, mode="replace")
        pawl.run()
        assert feed.asked("since") == since
    assert pawl.ids() == [1, 2, 5]


def test_a_record_that_moves_between_items_is_kept(pawl, feed):
    by_group(feed, "ab", mode="replace", only_columns=True, columns={"n": "id"})
    for groups in ({"a": [1, 2], "b": [3]}, {"a": [1], "b": [2, 3]}):
        feed.rows = grouped(**groups)
        pawl.run()
    feed.server.handler = refusing(feed, 404, "b")
    pawl.run()
    assert pawl.ids() == upto(3)


def test_a_record_that_two_items_share_counts_for_both_totals(pawl, feed):
    feed.rows = grouped(a=[1, 2], b=[2, 3])
    by_group(feed, paginate={"total": "$.total"}, concurrency=2)
    pawl.run()
    assert pawl.ids() == upto(3)


@pytest.mark.parametrize("for_each, groups", [
    ({"table": "parents"}, "abc"),
    ({"sql": "SELECT id FROM parents WHERE id > 'a' ORDER BY id DESC"}, "cb"),
    ({"sql": "SELECT id FROM parents WHERE 0"}, ""),
])
def test_items_come_from_the_database(pawl, feed, family, for_each, groups):
    family.job(for_each)
    pawl.run()
    assert feed.asked("group") == list(groups)
    assert pawl.count() == 2 * len(groups)


@pytest.mark.parametrize("sql", [
    "DELETE FROM parents RETURNING id", "SELECT id FROM parents; DROP TABLE parents",
    "SELECT id FROM nowhere", "COMMIT", "ATTACH 'other.db' AS other", "PRAGMA foreign_keys = ON",
])
def test_only_a_working_query_can_list_items(pawl, family, sql):
    family.job({"sql": sql})
    assert "for_each" in pawl.run(expect=78).stderr
    assert pawl.count("parents") == 3 and not (pawl.folder / "other.db").exists()


def test_an_item_without_the_named_field_is_passed_over(pawl, family):
    family.job({"sql": "SELECT id AS uid FROM parents"})
    assert 'the item {"uid":"c"} has no value for {{each.id}}' in pawl.run().stderr


def test_the_list_is_fixed_when_the_round_starts(pawl, feed, family):
    family.job({"table": "parents"})
    pawl.run("--max-pages", 2, expect=75)
    family.parents = records("a", "b", "d")
    pawl.run("--table", "parents")
    pawl.run("--table", "items")
    assert feed.asked("group") == ["a", "b", "c"]


def test_replace_deletes_the_rows_of_a_parent_that_is_gone(pawl, family):
    family.job({"table": "parents"}, mode="replace")
    pawl.run()
    del family.parents[0]
    pawl.run()
    assert pawl.ids() == [3, 4, 5, 6]


def test_only_changed_walks_and_replaces_under_changed_parents(pawl, feed, family):
    family.job({"table": "parents", "only_changed": True}, mode="replace")
    pawl.run()
    pawl.run()
    assert feed.asked("group") == ["a", "b", "c"]
    feed.rows = grouped(a=[1], b=[3], c=[5])
    for parent in family.parents[:2]:
        parent["edited"] = True
        pawl.run("--table", "parents")
    pawl.run("--table", "items")
    assert feed.asked("group") == ["a", "b"]
    assert pawl.ids() == [1, 3, 5, 6]
    pawl.run("--full")
    assert pawl.ids() == [1, 3, 5]


def test_a_parent_that_changes_during_the_round_is_walked_in_the_next(pawl, feed, family):
    family.job({"table": "parents", "only_changed": True})
    pawl.run("--max-pages", 2, expect=75)
    family.parents[0]["edited"] = True
    pawl.run("--table", "parents")
    pawl.run("--table", "items")
    pawl.run("--table", "items")
    assert feed.asked("group") == ["a", "b", "c", "a"]


def test_only_changed_sees_a_parent_table_that_was_dropped_and_filled_again(pawl, feed, family):
    family.job({"table": "parents", "only_changed": True})
    pawl.run()
    pawl.call("reset", pawl.job_file, "--drop", "--table", "parents")
    family.parents = records("d")
    pawl.run()
    assert feed.asked("group")[-1] == "d"


def test_a_watermark_past_the_last_window_deletes_nothing(pawl, serve):
    server = serve(lambda request: records(1, at="2024-06-01T00:00:00Z"))
    windows = {"from": "{{since}}", "to": "2024-01-02", "step": "1d"}
    pawl.table(server.url, for_each={"windows": windows}, params={"from": "{{each.from}}"},
               incremental={"field": "at", "start": "2024-01-01"}, mode="replace")
    pawl.run()
    pawl.run("--allow-shrink")
    assert pawl.ids() == [1] and len(server.requests) == 1


def test_a_batch_starts_from_the_lowest_watermark_of_its_items(pawl, serve):
    def job(values):
        pawl.table(server.url, params={"g": "{{each}}", "since": "{{since}}"},
                   incremental={"field": "at", "unit": "number"},
                   for_each={"values": values, "batch": 2})

    server = serve(lambda r: [{"id": g, "at": int(g) * 10} for g in r.query["g"].split(",")])
    job([1, 2, 3])
    pawl.run()
    job([3, 1, 2, 4])
    pawl.run()
    assert [r.query for r in server.requests[2:]] == [{"g": "3,1", "since": "20"}, {"g": "2,4"}]


def test_items_from_a_query_keep_their_types(pawl, serve):
    server = serve(lambda request: records(1))
    pawl.table(server.url, body={"n": "{{each.n}}", "real": "{{each.r}}", "list": "{{each.l}}"},
               for_each={"sql": "SELECT 1 AS n, 0.1 AS r, json_array(NULL) AS l, NULL AS other;"})
    pawl.run()
    assert server.requests[0].json == {"n": 1, "real": 0.1, "list": [None]}


@pytest.mark.parametrize("for_each, status, named", [
    ({"table": "absent"}, 65, "has not been collected"),
    ({"sql": "SELECT x'ff'"}, 65, "not text"),
])
def test_items_that_cannot_be_listed_are_named(pawl, feed, for_each, status, named):
    feed.job(for_each=for_each, params={"x": "{{each}}"})
    assert named in pawl.run(expect=status).stderr and not feed.server.requests
