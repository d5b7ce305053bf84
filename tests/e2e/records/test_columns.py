"""From records to rows: where they are, their keys, and the names of their columns."""
import json

import pytest

from feeds import chain, records, upto
from harness import Reply

OWN = {"_first_seen_at", "_fetched_at", "_round", "_hash", "_raw"}


@pytest.fixture
def collect(pawl, serve):
    """collect(*pages, **settings) runs a round over those pages, and gives its stderr."""
    server = serve(None)

    def run(*pages, expect=0, **settings):
        server.handler = chain(*pages)
        pawl.table(server.url, **settings)
        return pawl.run(expect=expect).stderr
    return run


@pytest.mark.parametrize("body, path, ids", [
    ({"id": 1}, "$", [1]),
    ({"a": {"b": records(1, 2)}}, "$.a.b", [1, 2]),
    ({"a.b": records(1)}, "$['a.b']", [1]),
    ({"a": {"x": {"id": 1}, "y": {"id": 2}}}, "$.a.*", [1, 2]),
    ({"edges": [{"node": {"id": 1}}, {"node": {"id": 2}}]}, "$.edges[*].node", [1, 2]),
    ({"edges": []}, "$.edges[*].node", []),
    ({"a": None}, "$.a", []),
])
def test_where_the_records_are(pawl, collect, body, path, ids):
    collect(body, records=path)
    assert pawl.ids() == ids


def test_no_content_is_no_records(pawl, serve):
    pawl.table(serve(lambda request: Reply(status=204)).url, records="$.items")
    pawl.run()
    assert pawl.ids() == []


def test_absent_records_fail_unless_empty_holds(pawl, collect):
    empty = {"path": "$.count", "equals": 0}
    assert "$.items" in collect({"count": 3}, records="$.items", empty=empty, expect=65)
    collect({"count": 0}, records="$.items", empty=empty)
    assert pawl.ids() == []


def test_scalars_are_values(pawl, collect):
    collect([3, 4], key="value")
    assert pawl.column("SELECT value FROM items") == [3, 4]


@pytest.mark.parametrize("body, fields", [
    ([[1, "a"]], ["id", "name"]),
    ([["id", "name"], [1, "a"]], "header"),
])
def test_arrays_get_field_names(pawl, collect, body, fields):
    collect(body, fields=fields)
    assert pawl.query("SELECT id, name FROM items") == [(1, "a")]


def test_a_late_field_gets_a_column(pawl, collect):
    collect(records(*upto(100)), records(101, note="late"))
    collect(records(102, other="later"))
    assert pawl.query("SELECT id, note, other FROM items WHERE id > 99") == [
        (100, None, None), (101, "late", None), (102, None, "later")]


def test_fields_keep_their_names_however_odd(pawl, collect):
    names = ["unit-price", "unit.price", "select", 'a"b', "a'b", "a b", "größe", "GRÖSSE", "%s",
             "?1", "rowid", "oid", "x); DROP TABLE items; --"]
    for shift in (0, 1):
        collect([{"id": "k", **{name: n + shift for n, name in enumerate(names)}}], history=True)
        quoted = ", ".join('"' + name.replace('"', '""') + '"' for name in names)
        assert pawl.query(f"SELECT {quoted} FROM items") == [tuple(range(shift, 13 + shift))]
    assert set(pawl.types()) == {"id", *names, *OWN}


def test_names_that_no_column_should_have_lose_no_value(pawl, collect):
    names = ["", "a", "a\0b", "a\0c", "a\nb", "a_b", "\ud800", "_rowid_"]
    record = {name: f"v{n}" for n, name in enumerate(names)}
    collect([{"id": 1, **record}])
    assert set(pawl.query("SELECT * FROM items")[0]) >= set(record.values())


def test_colliding_fields_keep_their_suffixes_in_later_rounds(pawl, collect):
    collect([{"id": 1, "Name": "a", "name": "b", "ID": "c", "_hash": "d", "_RAW": "e"}])
    collect([{"id": 2, "name_2": "f", "name": "g", "Name": "h"}])
    assert pawl.query("SELECT Name, name_2, ID_2, _hash_2, _RAW_2, name_2_2 FROM items") == [
        ("a", "b", "c", "d", "e", None), ("h", "g", None, None, None, "f")]
    assert any({"name", "name_2"} <= set(row) for row in pawl.query("SELECT * FROM _pawl_columns"))


def test_fields_past_the_column_limit_are_in_raw(pawl, collect):
    for shift in (0, 1):
        wide = {"id": 1, **{f"f{n}": n + shift * (n > 2000) for n in range(2500)}}
        collect([wide, {"id": 2, "f0": 0}], history=True)
        raw = pawl.column("SELECT _raw FROM items ORDER BY id")
        assert (json.loads(raw[0]), raw[1]) == (wide, None)
    assert 990 < len(pawl.types()) < 1010
    assert pawl.column("SELECT f900 FROM items_history") == [900]


@pytest.mark.parametrize("settings, key", [
    ({"key": "id"}, {"id": 1}),
    ({"key": ["kind", "id"]}, {"kind": "a", "id": 1}),
    ({"key": "$.user.id"}, {"user_id": "u"}),
    ({"key": ["who", "id"], "columns": {"who": "$.user.id"}}, {"who": "u", "id": 1}),
])
def test_the_key_is_the_primary_key(pawl, collect, settings, key):
    collect([{"id": 1, "kind": "a", "user": {"id": "u"}}], **settings)
    assert pawl.column("SELECT name FROM pragma_table_info('items') WHERE pk ORDER BY pk") == [*key]
    lookup = "SELECT kind FROM items WHERE " + " AND ".join(f"{name} = ?" for name in key)
    assert pawl.column(lookup, *key.values()) == ["a"]
    assert "SEARCH" in pawl.query("EXPLAIN QUERY PLAN " + lookup, *key.values())[0][-1]


def test_the_parts_of_a_key_do_not_run_together(pawl, collect):
    collect([{"a": "x", "b": "yz"}, {"a": "xy", "b": "z"}, {"a": "x", "b": "yz"}], key=["a", "b"])
    assert pawl.count() == 2


def test_content_can_be_the_key(pawl, collect):
    collect([{"a": 1}, {"a": 1}, {"a": "1"}, {"b": 1}], key="_hash")
    collect([{"b": 1}, {"a": 2}], key="_hash")
    assert pawl.count() == 4


def test_the_last_version_in_a_round_wins(pawl, collect):
    collect(records(1, v="old", gone=1) + records(1, v="newer"), records(1, v="newest"))
    assert pawl.query("SELECT v, gone FROM items") == [("newest", None)]


def test_a_record_that_changes_and_changes_back_within_a_round_is_as_it_was(pawl, collect):
    collect(records(1, v="a"))
    collect(records(1, v="b"), records(1, v="a"))
    assert pawl.column("SELECT v FROM items") == ["a"]


def test_columns_add_selectors_and_templates(pawl, collect):
    pawl.env["SITE"] = "north"
    columns = {"user": "$.user.name", "tags": "$.labels[*].n", "no": "$.a.b", "at": "{{env.SITE}}"}
    collect(records(1, user={"name": "ann"}, labels=[{"n": 1}, {"n": 2}]), columns=columns)
    assert pawl.query("SELECT user, user_2, tags, no, at FROM items") == [
        ("ann", '{"name":"ann"}', "[1,2]", None, "north")]


def test_only_columns_leaves_the_rest_out(pawl, collect):
    for noise in (1, 2):
        collect(records(1, a={"b": 2}, noise=noise), columns={"b": "$.a.b"}, only_columns=True)
    assert set(pawl.types()) == {"id", "b", *OWN}
    assert pawl.column("SELECT updated FROM _pawl_runs") == [0, 0]


def test_indexes_follow_the_job_file(pawl, collect):
    def indexed():
        return set(pawl.column("""SELECT group_concat(c.name) FROM pragma_index_list('items') i,
                                  pragma_index_info(i.name) c GROUP BY i.name"""))

    collect(records(1, a=1, b=2), indexes=["a", ["b", "a"], "late"])
    assert indexed() >= {"a", "b,a"}
    collect(records(1, a="wider", b=2, late=3), indexes=["a", ["b", "a"], "late", "b"])
    assert indexed() == {"a", "b,a", "late", "b"}


@pytest.mark.parametrize("bad", [{"name": "no key"}, {"id": None, "name": "no key"}])
def test_a_record_without_a_key_fails_or_is_rejected(pawl, collect, bad):
    assert "on_bad_record" in collect([{"id": 1}, bad], expect=65)
    assert not pawl.has_table("items")
    collect([{"id": 1}, bad], on_bad_record="reject")
    assert pawl.ids() == [1]
    (reject,) = pawl.query("SELECT * FROM _pawl_rejects")
    assert "items" in reject and "no key" in str(reject)
    assert pawl.column("SELECT rejected FROM _pawl_runs")[-1] == 1


def test_a_page_of_rejects_is_not_an_empty_page(pawl, feed):
    feed.rows = records(1, 2, 3) + [{"id": None, "n": n} for n in range(3)] + records(4)
    feed.job("offset", {"total": "$.total"}, on_bad_record="reject")
    pawl.run()
    assert pawl.ids() == upto(4)
    assert pawl.count("_pawl_rejects") == 3
