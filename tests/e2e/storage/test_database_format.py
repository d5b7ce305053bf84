"""What pawl does with a database that it did not make, or that another version made."""
import sqlite3
from contextlib import closing

import pytest
from feeds import upto

WRITERS = [["run"], ["reset"], ["reset", "--drop"]]
NAMES = ["items", "ITEMS", "items_staging", "items_history"]


def stored_bytes(pawl):
    files = [pawl.db, pawl.folder / "job.db-wal", pawl.cursor_file]
    return [path.read_bytes() if path.exists() else b"" for path in files]


def check_refused_untouched(pawl, feed, commands, reason):
    before = stored_bytes(pawl)
    feed.server.requests.clear()
    for command, *flags in commands:
        assert reason in pawl.call(command, pawl.job_file, *flags, expect=74).stderr
        assert stored_bytes(pawl) == before
    assert not feed.server.requests


@pytest.mark.parametrize("in_wal", [False, True])
def test_a_newer_format_is_left_as_it_is(pawl, feed, in_wal):
    feed.job()
    pawl.run("--max-pages", 2, expect=75)
    with closing(sqlite3.connect(pawl.db)) as db:
        db.executescript("PRAGMA user_version = 9999; ALTER TABLE _pawl_hosts ADD COLUMN more")
        left_by_a_crash = stored_bytes(pawl)
    if in_wal:
        pawl.db.write_bytes(left_by_a_crash[0])
        (pawl.folder / "job.db-wal").write_bytes(left_by_a_crash[1])
    check_refused_untouched(pawl, feed, WRITERS + [["check", "--fetch"]], "format is 9999")


def test_another_programs_user_version_is_left_as_it_is(pawl, feed):
    feed.job()
    pawl.execute("CREATE TABLE theirs (x); PRAGMA user_version = 1")
    check_refused_untouched(pawl, feed, WRITERS, "another program")


def test_a_file_that_is_no_database_is_left_as_it_is(pawl, feed):
    feed.job()
    pawl.db.write_text("id,name\n" + "1,precious\n" * 100)
    check_refused_untouched(pawl, feed, WRITERS, "not a database")


@pytest.mark.parametrize("definition", [
    *[f"TABLE {name} (id INTEGER PRIMARY KEY)" for name in NAMES],
    "VIEW items AS SELECT 1",
    "INDEX items ON theirs (x)",
])
def test_a_users_database_with_a_name_taken_is_left_as_it_is(pawl, feed, definition):
    feed.job(history=True)
    pawl.execute(f"CREATE TABLE theirs (x); CREATE {definition}")
    check_refused_untouched(pawl, feed, WRITERS, "pawl did not make")


def test_a_users_database_with_the_names_free_is_shared(pawl, feed):
    feed.job()
    pawl.execute("CREATE TABLE items_history AS SELECT 42")
    pawl.run()
    assert pawl.ids() == upto(10) and pawl.query("SELECT * FROM items_history") == [(42,)]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("was_pawls", [False, True])
def test_a_users_table_in_pawls_database_is_left_as_it_is(pawl, feed, name, was_pawls):
    settings = feed.settings(mode="replace", history=True)
    pawl.job({"items" if was_pawls else "other": settings})
    pawl.run()
    pawl.run("--max-pages", 1, expect=75)
    definition = f"CREATE TABLE {name} (id INTEGER PRIMARY KEY, note)"
    pawl.execute(f"DROP TABLE IF EXISTS {name}; {definition}; INSERT INTO {name} VALUES (99, 'a')")
    pawl.job({"items": settings})
    assert "pawl did not make" in pawl.run(expect=74).stderr
    pawl.call("reset", pawl.job_file, "--drop", expect=74 if was_pawls else 0)
    assert pawl.column("SELECT sql FROM sqlite_schema WHERE name = ?", name) == [definition]
    assert pawl.query(f"SELECT * FROM {name}") == [(99, "a")]

    pawl.execute(f"ALTER TABLE {name} RENAME TO mine")
    pawl.run()
    assert pawl.ids() == upto(10) and pawl.ids("mine") == [99]
