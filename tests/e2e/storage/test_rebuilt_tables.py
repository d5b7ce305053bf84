"""A user has rebuilt one of pawl's tables with another declared type. SQLite then stores and orders
the column's values by that type, so pawl must rebuild the table in turn, or refuse it."""
import re

import pytest

RETYPED = [
    *[("chain", "code", declared) for declared in
      ("INTEGER", "REAL", "NUMERIC", "DECIMAL(10, 2)", "VARCHAR(10)", "BLOB", "")],
    *[("chain", "price", declared) for declared in ("TEXT", "INTEGER", "")],
    *[("chain", "group", declared) for declared in ("TEXT", "REAL")],
    *[("chain", "id", declared) for declared in ("TEXT", "REAL", "INT", "")],
    ("chain", "_hash", "TEXT"),
    ("chain", "_round", "TEXT"),
    ("versions", "id", "TEXT"),
    ("versions_history", "code", "INTEGER"),
    ("versions_history", "id", "TEXT"),
    ("item_replace", "group", "TEXT"),
]


def rebuild(pawl, table, column, declared):
    """Follows SQLite's manual, and adds an index on the column. The copy converts its values."""
    definition, = pawl.column("SELECT sql FROM sqlite_schema WHERE name = ?", table)
    old = re.escape(f'"{column}" {pawl.types(table)[column]}'.strip())
    columns, edits = re.subn(old, f'"{column}" {declared}', definition.partition("(")[2], count=1)
    assert edits == 1
    indexes = pawl.column("SELECT sql FROM sqlite_schema WHERE tbl_name = ? AND type = 'index'"
                          " AND sql NOT NULL", table)
    pawl.execute(f"""
        CREATE TABLE rebuilt ({columns};
        INSERT INTO rebuilt SELECT * FROM {table};
        DROP TABLE {table};
        ALTER TABLE rebuilt RENAME TO {table};
        {";".join(indexes)};
        CREATE INDEX IF NOT EXISTS mine ON {table} ("{column}")""")


def check_sound(pawl, table, column):
    assert pawl.query("PRAGMA integrity_check") == [("ok",)]
    for rowid, value in pawl.query(f'SELECT _rowid_, "{column}" FROM {table} NOT INDEXED'):
        lookup = f'SELECT _rowid_ FROM {table} INDEXED BY mine WHERE "{column}" = ?'
        assert rowid in pawl.column(lookup, value), f"the index misses {value!r}"


def run_after_rebuild(pawl, table, column, declared):
    """If pawl refuses the table, the user puts the old type back, which must be enough."""
    collected, pawls_type = table.removesuffix("_history"), pawl.types(table)[column]
    rebuild(pawl, table, column, declared)
    before = pawl.types(table), repr(pawl.query(f"SELECT * FROM {table}"))
    result = pawl.run("--table", collected, expect=None)
    check_sound(pawl, table, column)
    if result.returncode != 0:
        assert result.returncode == 74 and table in result.stderr and column in result.stderr
        assert (pawl.types(table), repr(pawl.query(f"SELECT * FROM {table}"))) == before
        rebuild(pawl, table, column, pawls_type)
        pawl.run("--table", collected)
        check_sound(pawl, table, column)


def missing(pawl, table, records):
    """The records that no row has exactly. As text, so that 1 and 1.0 differ."""
    names = ", ".join(f'"{name}"' for name in records[0])
    rows = set(map(repr, pawl.query(f"SELECT {names} FROM {table}")))
    return [record for record in records if repr(tuple(record.values())) not in rows]


def check_next_edition_arrives(collector, table, column, declared):
    pawl, source, collected = collector.pawl, collector.source, table.removesuffix("_history")
    old = source.records(collected)
    source.edition += 1
    records = source.records(collected)
    run_after_rebuild(pawl, table, column, declared)
    assert not missing(pawl, collected, [record for record in records if record not in old])
    assert pawl.ids(collected) == [record["id"] for record in records]

    # The user's own copy turned "001" into 1, which only --full notices and repairs.
    if column == "code" and table == collected:
        pawl.run("--table", collected, "--full")
    assert not missing(pawl, collected, records)
    check_sound(pawl, table, column)
    assert pawl.summary("--table", collected, table=collected)["updated"] == 0


@pytest.mark.parametrize("table, column, declared", RETYPED)
def test_a_rebuilt_table_stays_sound_and_exact(pawl, collector, table, column, declared):
    for collector.source.edition in (1, 2):
        pawl.run("--table", table.removesuffix("_history"))
    check_next_edition_arrives(collector, table, column, declared)


@pytest.mark.parametrize("table, column, declared", RETYPED)
def test_a_table_rebuilt_before_an_upgrade(pawl, collector, release, table, column, declared):
    release.restore("finished", pawl)
    check_next_edition_arrives(collector, table, column, declared)


@pytest.mark.parametrize("column, declared", [("code", "INTEGER"), ("id", "TEXT")])
def test_a_table_rebuilt_during_a_round(pawl, collector, release, column, declared):
    release.restore("midway", pawl)
    collector.source.edition = 1
    check_next_edition_arrives(collector, "chain", column, declared)


@pytest.mark.parametrize("column, declared", [
    ("price", "INTEGER"), ("price", "NUMERIC"), ("id", "INT"), ("id", "NUMERIC"), ("id", "")])
@pytest.mark.parametrize("newcomers", [[], [{"id": "007", "price": "1.50"}]], ids=["same", "grown"])
def test_digits_that_were_sent_as_text_stay_text(pawl, serve, column, declared, newcomers):
    records = [{"id": "7", "price": "5"}, {"id": "12", "price": "10"}, {"id": "a", "price": "x"}]
    pawl.table(serve(lambda request: records).url, indexes=["price"])
    pawl.run()
    records += newcomers
    run_after_rebuild(pawl, "items", column, declared)
    assert pawl.count() == len(records)
    if newcomers:
        assert not missing(pawl, "items", records)
