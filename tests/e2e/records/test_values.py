"""Values arrive unchanged, in typed columns."""
import json
import random
from decimal import Decimal

import pytest

from feeds import chain, records

# JSON as it is sent, and what its column holds.
PLAIN = {
    "0": 0, "-9223372036854775808": -2**63, "9223372036854775807": 2**63 - 1,
    "9007199254740993": 2**53 + 1, "9223372036854775808": "9223372036854775808",
    "-123456789012345678901234567890": "-123456789012345678901234567890",
    "2.75": 2.75, "0.30000000000000004": 0.30000000000000004, "1e-7": 1e-7, "5e-324": 5e-324,
    "1.7976931348623157e308": 1.7976931348623157e308, "true": 1, "false": 0, "null": None,
    '"007"': "007", '"1e3"': "1e3", '" 12 "': " 12 ", '""': "", '"null"': "null",
    r'"a\u0000b"': "a\0b", r'"\ud83e\udd80\u00e9\/\\u0041"': "\U0001f980é/\\u0041",
    '"\u2028\uffff\x7f"': "\u2028\uffff\x7f", '"\'); DROP TABLE items; --"':
        "'); DROP TABLE items; --",
    "[ ]": "[]", '[ 1.10, 1E+2, -0, "a b" ]': '[1.10,1E+2,-0,"a b"]',
    '{ "n" : 12345678901234567890.5 }': '{"n":12345678901234567890.5}',
    "[" * 200 + "]" * 200: "[" * 200 + "]" * 200,
}
# What no column can hold exactly.
INEXACT = ["0.1234567890123456789012", "1e999", "-1e-999", "9007199254740993.5",
           r'"\ud800"', r'"a\udc00\ud800b"']


def bodies(values, per_page):
    """Record n has values[n] as its field v."""
    rows = [f'{{"id": {n}, "v": {value}}}' for n, value in enumerate(values)]
    return [f"[{','.join(rows[at:at + per_page])}]" for at in range(0, len(rows), per_page)]


def exact(text):
    return json.loads(text, parse_float=Decimal)


def test_each_value_in_a_column_of_its_own(pawl, serve):
    fields = ", ".join(f'"v{n}": {value}' for n, value in enumerate(PLAIN))
    pawl.table(serve(chain(f'{{"id": 1, {fields}}}')).url)
    pawl.run()
    names = ", ".join(f"v{n}" for n in range(len(PLAIN)))
    assert repr(pawl.query(f"SELECT {names} FROM items")[0]) == repr(tuple(PLAIN.values()))


@pytest.mark.parametrize("seed", range(4))
def test_all_values_in_one_column_in_any_order(pawl, serve, seed):
    values = random.Random(seed).sample(list(PLAIN), len(PLAIN))
    server = serve(None)
    pawl.table(server.url)
    for count in (1, 2, 3, 5, len(values)):
        server.handler = chain(*bodies(values[:count], seed + 1))
        pawl.run()
        assert pawl.column("SELECT v FROM items ORDER BY id") == [PLAIN[v] for v in values[:count]]


def test_raw_holds_just_the_records_that_the_columns_cannot(pawl, serve):
    pawl.table(serve(chain(*bodies(["1.5", '"a"', *INEXACT], 3))).url)
    pawl.run()
    raw = pawl.column("SELECT _raw FROM items ORDER BY id")
    assert raw[:2] == [None, None]
    assert [exact(text)["v"] for text in raw[2:]] == [exact(value) for value in INEXACT]
    assert None not in pawl.column("SELECT v FROM items")


def test_raw_can_be_kept_always(pawl, serve):
    pawl.table(serve(chain('[{"id": 1, "ok": true, "n": 1.50}]')).url, raw=True)
    pawl.run()
    assert pawl.column("SELECT _raw FROM items")[0].replace(" ", "") == (
        '{"id":1,"ok":true,"n":1.50}')


def test_a_change_that_only_raw_shows_is_stored(pawl, serve):
    server = serve(None)
    pawl.table(server.url)
    for value in ("0.12345678901234567890", "0.12345678901234567891"):
        server.handler = chain(*bodies([value], 1))
        pawl.run()
        assert value in pawl.column("SELECT _raw FROM items")[0]
    server.handler = chain(*bodies(["1.5"], 1))
    pawl.run()
    assert pawl.query("SELECT v, _raw FROM items") == [(1.5, None)]


def test_a_repeated_member_loses_neither_value(pawl, serve):
    pawl.table(serve(chain('[{"id": 1, "v": "first", "v": "second"}]')).url)
    pawl.run()
    row = str(pawl.query("SELECT * FROM items"))
    assert "first" in row and "second" in row


def test_columns_are_typed(pawl, serve):
    rows = [{"id": 1, "i": 1, "r": 1.5, "n": 1, "t": "a", "b": True, "j": {}, "m": 1, "z": None},
            {"id": 2, "i": None, "r": 2.5, "n": 1.5, "t": "7", "b": False, "j": [], "m": "1"}]
    pawl.table(serve(chain(rows)).url)
    pawl.run()
    assert pawl.types().items() >= {
        "id": "INTEGER", "i": "INTEGER", "r": "REAL", "n": "NUMERIC", "t": "TEXT", "b": "INTEGER",
        "j": "TEXT", "m": "", "z": ""}.items()


@pytest.mark.parametrize("steps, declared", [
    ([[1, 2], [2.75, "007", None]], ""),
    ([[2**53 + 1], [0.5]], "NUMERIC"),
    ([[0.5], [2**53 + 1]], "NUMERIC"),
    ([["a"], [7, 0.1 + 0.2]], ""),
    ([[1], [0.5], ["1.0"]], ""),
    ([[None], ["007"]], "TEXT"),
])
@pytest.mark.parametrize("between", ["pages", "runs", "rounds"])
def test_a_column_widens_without_bending_a_value(pawl, serve, steps, declared, between):
    values = [value for step in steps for value in step]
    ids = iter(range(len(values)))
    pages = [[{"id": next(ids), "v": value} for value in step] for step in steps]
    server = serve(chain(*pages))
    pawl.table(server.url)
    for body in pages[:-1]:
        if between == "runs":
            pawl.run("--max-pages", 1, expect=75)
        elif between == "rounds":
            server.handler = chain(body)
            pawl.run()
            server.handler = chain(pages[-1])
    pawl.run()
    assert repr(pawl.column("SELECT v FROM items ORDER BY id")) == repr(values)
    assert pawl.types()["v"] == declared


@pytest.mark.parametrize("first, then, keys", [
    ([2**53, 2**53 + 1], [], [2**53, 2**53 + 1]),
    ([7], ["7"], [7]),
    (["7"], [7], [7]),
    ([7, 8.5], [7.0, 8.0], [7, 8, 8.5]),
    ([7, 8], ["007", "7"], ["007", 7, 8]),
    (["a", "7"], [7, "A", "a "], ["7", "A", "a", "a "]),
    ([1], [2**64, 2**64 + 1], [1, 2**64, 2**64 + 1]),
    ([1], ["1.0", "+1", " 1", "1e0", "-0", 0], [1, "1.0", "+1", " 1", "1e0", "-0", 0]),
    ([1], [1.5], [1, 1.5]),
    (["a\0b"], ["a\0c", "a"], ["a", "a\0b", "a\0c"]),
])
@pytest.mark.parametrize("between", ["pages", "rounds"])
def test_keys_are_the_same_when_their_spelling_is(pawl, serve, first, then, keys, between):
    server = serve(chain(records(*first), records(*then)))
    pawl.table(server.url)
    if between == "rounds":
        server.handler = chain(records(*first))
        pawl.run()
        server.handler = chain(records(*then))
    pawl.run()
    assert sorted(map(str, pawl.ids())) == sorted(map(str, keys))


def test_lax_json_is_stored_as_json_that_sqlite_can_query(pawl, serve):
    pawl.table(serve(lambda r: '[{"id": 1, "v": {"zip": 007, "n": [1., -2], "s": "a\tb"}}]').url)
    pawl.run()
    assert pawl.query("SELECT v ->> 'zip', v ->> 'n', v ->> 's' FROM items") == [
        ("007", '["1.",-2]', "a\tb")]


def test_keys_that_repeat_in_a_long_page_of_a_first_load_are_counted(pawl, serve):
    rows = [{"id": n, "v": "old"} if n % 7 else {"id": n} for n in range(200)]
    rows.insert(45, {"id": 40, "v": "new"})
    pawl.table(serve(lambda request: rows).url)
    summary = pawl.summary()
    assert (summary["inserted"], summary["conflicts"]) == (200, 1)
    assert dict(pawl.query("SELECT id, v FROM items")) == {row["id"]: row.get("v") for row in rows}
