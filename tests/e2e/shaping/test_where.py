""""where": the table holds the records that meet it, and paging still counts the others."""
import pytest

from harness import Reply

OPEN = {"path": "state", "equals": "open"}


def issues(*states, first=1):
    return [{"id": id, "state": state} for id, state in enumerate(states, first)]


@pytest.mark.parametrize("mode", ["merge", "patch", "replace"])
def test_a_row_goes_when_its_record_stops_matching_and_comes_back_with_it(pawl, collect, mode):
    settings = dict(where=OPEN, mode=mode, history=True)
    collect(issues("open", "closed", "open", "open"), **settings)
    assert pawl.ids() == [1, 3, 4]
    collect(issues("closed", "open", "open", "open"), **settings)
    assert pawl.ids() == [2, 3, 4]
    assert pawl.query("SELECT id, state FROM items_history") == [(1, "open")]


def test_fields_of_left_out_records_become_no_columns(pawl, collect):
    collect([{"id": 1, "state": "open", "n": 1}, {"id": 2, "n": "x", "why": "spam"}], where=OPEN)
    assert "why" not in pawl.types() and pawl.types()["n"] == "INTEGER"


@pytest.mark.parametrize("keyed", [True, False])
def test_pages_and_totals_count_what_is_left_out(pawl, serve, keyed):
    source = issues(*["closed"] * 38, "open", "open")
    if not keyed:
        source[:38] = [{"advert": n} for n in range(38)]

    def page(request):
        offset = int(request.query.get("offset", 0))
        return {"total": 40, "items": source[offset:offset + 3]}

    server = serve(page)
    pawl.table(server.url, records="$.items", where=OPEN,
               paginate={"type": "offset", "param": "offset", "total": "$.total"})
    summary = pawl.summary()
    assert (summary["records"], summary["warnings"], pawl.ids()) == (40, 0, [39, 40])
    assert len(server.requests) == 14


@pytest.mark.parametrize("repeats, code", [(True, 65), (False, 75)])
def test_left_out_records_are_a_loop_only_if_they_repeat(pawl, serve, repeats, code):
    server = serve(lambda request: {
        "next": len(server.requests), "items": [{"advert": repeats or len(server.requests)}]})
    pawl.table(server.url, records="$.items", where=OPEN,
               paginate={"type": "cursor", "param": "after", "next": "$.next"})
    assert ("in a loop" in pawl.run("--max-pages", "1010", expect=code).stderr) == repeats


def test_the_watermark_passes_left_out_records(pawl, serve):
    server = serve(lambda request: [{"id": 1, "state": "open", "v": 1}, {"id": 2, "v": 7}])
    pawl.table(server.url, params={"since": "{{since}}"}, where=OPEN,
               incremental={"field": "v", "unit": "number"})
    pawl.run()
    server.handler = lambda request: [{"id": 2, "v": 7}, {"id": 1, "state": "closed", "v": 8}]
    assert pawl.summary()["deleted"] == 1
    assert server.requests[1].query == {"since": "7"} and pawl.ids() == []


def test_a_patch_that_lacks_the_field_applies_only_to_a_row(collect, rows):
    collect(issues("open", "closed"), where=OPEN, mode="patch")
    collect([{"id": 1, "n": 5}, {"id": 2, "n": 6}], where=OPEN, mode="patch")
    assert rows() == [{"id": 1, "state": "open", "n": 5}]


def test_rows_that_go_by_content_follow_a_new_condition(pawl, collect):
    collect(issues("open", "closed"), key="_hash")
    collect(issues("open", "closed"), key="_hash", where=OPEN)
    assert pawl.ids() == [1]


def test_losing_over_half_is_held_and_owed(pawl, collect):
    collect(issues(*["open"] * 20), where=OPEN)
    renamed = [{"id": id, "status": "open"} for id in range(1, 21)]
    assert "20 deletions are held" in collect(renamed, where=OPEN, expect=65)
    assert pawl.count() == 20 and pawl.column("SELECT reason FROM _pawl_owed") == ["held"]
    collect(issues(*["open"] * 20), where=OPEN)
    assert pawl.count() == 20 and pawl.count("_pawl_owed") == 0
    collect(renamed, where=OPEN, args=["--allow-shrink"])
    assert pawl.count() == 0


def test_an_error_in_place_of_a_record_deletes_nothing(pawl, serve):
    server = serve(lambda request: {"state": "open", "title": "t"})
    pawl.table(server.url + "/{{each}}", for_each={"values": [1]}, columns={"id": "{{each}}"},
               where=OPEN)
    pawl.run()
    server.handler = lambda request: Reply({"error": "try later"})
    assert "taken for an error" in pawl.run(expect=65).stderr
    assert pawl.ids() == [1]


def test_an_expression_decides_and_a_left_out_record_need_not_convert(collect, rows):
    collect([{"id": 1, "size": "2"}, {"id": 2, "size": "many", "spam": True}, {"id": 3, "size": 0}],
            where="sql: :spam IS NULL AND :size + 0 > 0", columns={"size": {"type": "integer"}})
    assert rows() == [{"id": 1, "size": 2}]


def test_a_patch_leaves_an_expression_open_while_it_lacks_one_of_its_fields(pawl, collect):
    settings = dict(where="sql: :state = 'open' AND :size > 0", mode="patch")
    collect([{"id": id, "state": "open", "size": 1} for id in range(1, 6)], **settings)
    collect([{"id": 1, "n": 1}, {"id": 2, "size": 2}, {"id": 3, "size": 0},
             {"id": 4, "state": None, "size": 1}, {"id": 6, "size": 1}], **settings)
    assert pawl.query("SELECT id, size FROM items ORDER BY id") == [(1, 1), (2, 2), (5, 1)]
