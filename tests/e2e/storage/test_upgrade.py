"""Databases that a released pawl made go on as they would have under it: an upgrade refetches
nothing and changes no row. formats/make.py kept them, and recorded what that release does next."""
import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from faults.trial import FAULTY
from feeds import records
from harness import Pawl, Reply
from storage.formats.collector import STATES, Collector, dump
from storage.formats.kept import TIMES, format_of, tables_of
from storage.formats.source import JOB, SECRET
from test_database_format import stored_bytes

FORMATS = Path(__file__).parent / "formats"
DAY = 24 * 3600
DELETED = -1  # among a table's counts

each_state = pytest.mark.parametrize("state", STATES)


def check_goes_on_as_released(collector, release, state):
    pawl, recorded = collector.pawl, release.recorded[state]
    next_run, upgraded, following_run = collector.run(), tables_of(pawl), collector.run()

    # One default has changed: the deletions of a batch wait for a second look.
    assert next_run["counts"]["batch_replace"][DELETED] == 0
    next_run["counts"]["batch_replace"][DELETED] = following_run["counts"]["batch_replace"][DELETED]
    following_run["counts"]["batch_replace"][DELETED] = 0
    upgraded["batch_replace"] = tables_of(pawl)["batch_replace"]

    assert (next_run, following_run) == (recorded["next_run"], recorded["following_run"])
    assert tables_of(pawl) == upgraded

    # A first round has no history, and numbers its rows' round 1 where the others have 2.
    without = TIMES + (("_round",) if state == "first_round" else ())
    expected, found = release.tables("finished", without=without), tables_of(pawl, without=without)
    if state == "first_round":
        assert not found.pop("versions_history", []) and expected.pop("versions_history")
    assert found == expected

    # The rows that the source has not changed keep their times too.
    before = release.tables(state)
    for table, rows in release.tables(state, without=without).items():
        kept = set(before[table]) & set(upgraded[table])
        assert len(kept) == len(set(rows) & set(expected[table])), table


@each_state
def test_an_upgrade_refetches_nothing_and_changes_no_row(pawl, collector, release, state):
    release.restore(state, pawl)
    check_goes_on_as_released(collector, release, state)
    assert not any(SECRET[-10:].encode() in contents for contents in stored_bytes(pawl))


@each_state
@pytest.mark.parametrize("days", [-1000, 1000])
def test_the_date_of_the_upgrade_does_not_matter(pawl, collector, release, state, days):
    release.restore(state, pawl)
    (pawl.folder / "clock").symlink_to(str(days * DAY))
    pawl.program, pawl.env["FAULT_CLOCK"] = FAULTY, pawl.folder / "clock"
    check_goes_on_as_released(collector, release, state)


@pytest.mark.parametrize("state", ["finished", "midway"])
def test_tables_may_have_their_first_run_after_the_upgrade(pawl, collector, release, state):
    release.restore(state, pawl)
    for table in JOB["tables"]:
        pawl.run("--table", table)
    assert collector.requests() == release.recorded[state]["next_run"]["requests"]
    pawl.run("--table", "batch_replace")  # its second look
    assert tables_of(pawl, without=TIMES) == release.tables("finished", without=TIMES)


@each_state
def test_changes_and_deletions_arrive_after_an_upgrade(pawl, collector, release, state):
    """Edition 3 drops rows that only the release has seen."""
    release.restore(state, pawl)
    if state != "finished":
        pawl.run()
    collector.source.edition = 3
    for _ in range(2):  # a deletion may need a second look
        pawl.run()
    for table in JOB["tables"]:
        expected = {(record["id"], record["v"]) for record in collector.source.records(table)}
        assert set(pawl.query(f"SELECT id, v FROM {table}")) == expected, table


@pytest.mark.parametrize("table", ["item_replace", "batch_replace"])
def test_rows_still_belong_to_their_item_after_an_upgrade(pawl, collector, release, table):
    release.restore("finished", pawl)
    job = json.loads(pawl.job_file.read_text())
    job["tables"][table]["for_each"]["values"].remove(1)
    pawl.job_file.write_text(json.dumps(job))
    for _ in range(2):
        pawl.run("--table", table)
    assert pawl.ids(table) == [record["id"] for record in collector.source.records(table, [2, 3])]


def test_a_saved_link_gets_a_secret_that_changed_with_the_upgrade(pawl, collector, release):
    release.restore("midway", pawl)
    pawl.env["SOURCE_KEY"] = "rotated-0123456789"
    pawl.run("--table", "sealed_link")
    assert [(r.query["key"], r.query["after"]) for r in collector.server.requests] == [
        ("rotated-0123456789", "k3")]


def test_a_job_that_changed_with_the_upgrade_is_collected_in_full(pawl, collector, release):
    release.restore("midway", pawl)
    pawl.env["SOURCE_REGION"] = "south"
    pawl.run("--table", "literal_key")
    assert [(r.query["region"], r.query.get("since"), r.query.get("after"))
            for r in collector.server.requests] == [
        ("south", None, None), ("south", None, "k2"), ("south", None, "k4")]


def test_an_edit_of_the_cursor_file_before_the_upgrade_is_obeyed(pawl, collector, release):
    release.restore("finished", pawl)
    cursors = json.loads(pawl.cursor_file.read_text())
    cursors["tables"]["chain"]["since"] = "2020-01-02T04:00:00Z"
    pawl.cursor_file.write_text(json.dumps(cursors))
    pawl.run("--table", "chain")
    assert [r.query for r in collector.server.requests] == [{"since": "2020-01-02T03:59:00Z"}]


def test_an_upgraded_database_has_the_format_of_a_new_one(pawl, collector, release):
    release.restore("midway", pawl)
    pawl.run()
    pawl.run("--db", "new.db")
    with closing(sqlite3.connect(pawl.db)) as upgraded, \
            closing(sqlite3.connect(pawl.folder / "new.db")) as new:
        assert format_of(upgraded) == format_of(new)


def test_an_upgrade_keeps_past_runs_and_a_users_objects(pawl, collector, release):
    release.restore("finished", pawl)
    pawl.execute("""
        CREATE INDEX mine ON chain (code);
        CREATE TABLE audit (id);
        CREATE TRIGGER audit AFTER UPDATE ON item_replace BEGIN INSERT INTO audit VALUES (1); END;
        CREATE VIEW past_runs AS SELECT id, table_name, started_at, outcome, inserted, updated
            FROM _pawl_runs ORDER BY id""")
    definitions = "SELECT sql FROM sqlite_schema WHERE name IN ('mine', 'audit', 'past_runs')"
    objects, runs = pawl.query(definitions), pawl.query("SELECT * FROM past_runs")
    pawl.run()
    assert sorted(pawl.query(definitions)) == sorted(objects) and pawl.count("audit") == 0
    assert pawl.query("SELECT * FROM past_runs LIMIT ?", len(runs)) == runs


@each_state
def test_commands_that_only_read_leave_an_old_format_as_it_is(pawl, collector, release, state):
    release.restore(state, pawl)
    before = stored_bytes(pawl)

    def output(command, *args):
        printed = pawl.call(command, pawl.job_file, *args).stdout
        assert stored_bytes(pawl) == before
        return printed

    assert collector.status() == release.recorded[state]["status"]
    assert all(f"{table}: " in output("status", "--table", table) for table in ("chain", "windows"))
    assert 'table="parents"' in output("status", "--prometheus")
    count = output("query", "--json", "SELECT count(*) AS n FROM parents")
    assert json.loads(count) == [{"n": 5}]
    assert not collector.requests()
    assert "Nothing was saved" in output("check", "--fetch")
    assert set(collector.requests()) == set(JOB["tables"])


def restore_dump(sql, path):
    subprocess.run(["sqlite3", "-bail", path], input=sql, encoding="utf-8", check=True)


@each_state
def test_a_restored_dump_of_an_old_format_goes_on(pawl, collector, release, state):
    restore_dump(release.sql(state), pawl.db)
    assert pawl.column("PRAGMA user_version") == [0]
    assert collector.status() == release.recorded[state]["status"]
    check_goes_on_as_released(collector, release, state)


@each_state
def test_a_restored_dump_goes_on_as_its_original_does(pawl, collector, state):
    collector.reach(state)
    (pawl.folder / "restored").mkdir()
    with closing(Collector(Pawl(pawl.folder / "restored"))) as restored:
        restore_dump(dump(pawl.db), restored.pawl.db)
        assert restored.pawl.column("PRAGMA user_version") == [0]
        assert restored.status() == collector.status()
        for edition in (2, 3):
            restored.source.edition = collector.source.edition = edition
            assert restored.run() == collector.run()
            assert tables_of(restored.pawl, without=TIMES) == tables_of(pawl, without=TIMES)
        assert restored.pawl.query("PRAGMA user_version") == pawl.query("PRAGMA user_version")
        assert restored.pawl.column("PRAGMA journal_mode") == ["wal"]


def test_an_unfinished_round_of_format_1_is_resumed(pawl, feed):
    """The job goes through a proxy, since its URL is part of what the database remembers."""
    pawl.execute((FORMATS / "1.sql").read_text())
    pawl.job_file.write_text((FORMATS / "1.json").read_text())
    pawl.env["http_proxy"] = feed.server.url
    feed.rows = (records(1, 2, v="old", at=10) + records(3, 4, v="new", at=70)
                 + records(5, gone=True, at=70) + records(7, 8, 9, v="new", at=80))
    feed.server.handler = lambda r: feed(r) if "after" in r.query else Reply("", 404)

    summary = pawl.summary()
    assert feed.server.targets == ["http://127.0.0.1:1/items?since=10&after=3",
                                   "http://127.0.0.1:1/items?since=10&after=7"]
    assert [summary[n] for n in ("inserted", "updated", "unchanged", "deleted")] == [3, 2, 2, 1]
    assert pawl.query("SELECT id, v FROM items") == [
        (1, "old"), (2, "old"), (3, "new"), (4, "new"), (6, "old"), (7, "new"), (8, "new"),
        (9, "new")]
    assert sorted(pawl.query("SELECT id, v FROM items_history")) == [
        (3, "old"), (4, "old"), (5, "old")]

    # Hashes that the old version saved still match, and the watermark has moved.
    feed.server.handler = feed
    assert pawl.summary()["unchanged"] == 3 and feed.asked("since")[-1] == "80"
    assert pawl.summary("--full")["updated"] == 0
