"""What readers and the owner of the database see, before and after a round."""
import re
import sqlite3
from contextlib import closing

import pytest

from feeds import SINCE, chain, records, stamped, upto
from harness import Reply

TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
USERS_OBJECTS = """
    ALTER TABLE items ADD COLUMN mine TEXT NOT NULL DEFAULT 'none' CHECK (mine <> '');
    ALTER TABLE items ADD COLUMN twice AS (id * 2);
    UPDATE items SET mine = 'kept' WHERE id = 1;
    CREATE INDEX my_index ON items (v, mine);
    CREATE VIEW my_view AS SELECT id, v, mine, twice FROM items;
    CREATE TABLE notes (item REFERENCES items (id) ON DELETE CASCADE);
    INSERT INTO notes VALUES (1);
    CREATE TABLE audit (event, id);
    CREATE TRIGGER my_insert AFTER INSERT ON items
        BEGIN INSERT INTO audit VALUES ('insert', new.id); END;
    CREATE TRIGGER my_update AFTER UPDATE ON ITEMS
        BEGIN INSERT INTO audit VALUES ('update', new.id); END;
    CREATE TRIGGER my_delete AFTER DELETE ON items
        BEGIN INSERT INTO audit VALUES ('delete', old.id); END;
"""
DANGLING_VIEW = "CREATE TABLE t (a); CREATE VIEW dangling AS SELECT a FROM t; DROP TABLE t;"


@pytest.mark.parametrize("good_pages", [0, 1])
def test_a_failed_round_leaves_the_table_alone(pawl, feed, good_pages):
    feed.job(mode="replace")
    pawl.run()
    before = pawl.query("SELECT * FROM items")
    feed.rows = records(*upto(10), new="field")
    feed.server.handler = lambda r: feed(r) if good_pages and not r.query else Reply("", 500)
    pawl.run(expect=69)
    assert pawl.query("SELECT * FROM items") == before
    assert pawl.count("items_staging") == 3 * good_pages


def test_only_changed_records_are_written(pawl, feed):
    stamps = "SELECT _first_seen_at, _fetched_at, _round, _hash FROM items ORDER BY id"
    feed.job()
    pawl.run()
    before = pawl.query(stamps)
    feed.rows[0]["v"] = "changed"
    feed.rows += records(11)
    summary = pawl.summary()
    after = pawl.query(stamps)
    assert [summary[count] for count in ("inserted", "updated", "unchanged")] == [1, 1, 9]
    assert after[1:10] == before[1:]
    assert after[0][0] == before[0][0] == before[0][1] < after[0][1]
    assert after[0][2] > before[0][2] and after[0][3] != before[0][3]
    assert TIME.fullmatch(after[0][1])
    assert pawl.count("items_staging") == 0


def test_layout_and_member_order_are_no_change(pawl, serve):
    server = serve(chain('[{"id":1,"a":"é","b":[1,{"c":2}]}]'))
    pawl.table(server.url)
    pawl.run()
    server.handler = chain('[ {"b": [ 1, {"c": 2} ],\n "a": "\\u00e9", "id": 1} ]')
    assert pawl.summary()["unchanged"] == 1


@pytest.mark.parametrize("new", [5, "a wider type"])
def test_users_objects_survive_and_their_triggers_see_just_the_changes(pawl, feed, new):
    feed.rows = records(1, 2, 3, v=0)
    feed.job(mode="replace")
    pawl.run()
    pawl.execute(USERS_OBJECTS + DANGLING_VIEW)
    schema = "SELECT name, sql FROM sqlite_schema WHERE name LIKE 'my%' OR name = 'notes'"
    before = set(pawl.query(schema))
    feed.rows = [{"id": 1, "v": new}, {"id": 2, "v": 0}, {"id": 4, "v": 0, "extra": 1}]
    pawl.run()
    assert set(pawl.query(schema)) == before
    assert pawl.query("SELECT * FROM my_view ORDER BY id") == [
        (1, new, "kept", 2), (2, 0, "none", 4), (4, 0, "none", 8)]
    assert sorted(pawl.query("SELECT * FROM audit")) == [
        ("delete", 3), ("insert", 4), ("update", 1)]
    assert pawl.column("SELECT item FROM notes") == [1]
    with pytest.raises(sqlite3.IntegrityError):
        pawl.execute("UPDATE items SET mine = ''")


@pytest.mark.parametrize("new", [{"id": 3, "v": "text"}, {"id": "text", "v": 0.5}])
def test_users_objects_survive_a_rebuild_and_see_nothing_of_it(pawl, serve, new):
    server = serve(chain(records(1, v=2.0)))
    pawl.table(server.url)
    pawl.run()
    pawl.execute(USERS_OBJECTS + DANGLING_VIEW)
    schema = """SELECT name, rtrim(sql, char(10)) FROM sqlite_schema
                WHERE name LIKE 'my%' OR name = 'notes' ORDER BY 1"""
    before = pawl.query(schema)
    server.handler = chain([new])
    pawl.run()
    assert pawl.query(schema) == before
    assert repr(pawl.query("SELECT v, mine FROM my_view WHERE id = 1")) == "[(2.0, 'kept')]"
    assert pawl.query("SELECT * FROM audit") == [("insert", new["id"])]
    assert pawl.column("SELECT item FROM notes") == [1]


def test_a_new_field_does_not_take_over_a_users_column(pawl, feed):
    feed.job()
    pawl.run()
    pawl.execute("ALTER TABLE items ADD COLUMN note; UPDATE items SET note = 'mine'")
    feed.rows = records(1, note="theirs")
    pawl.run()
    assert pawl.query("SELECT note, note_2 FROM items WHERE id = 1") == [("mine", "theirs")]


def test_a_column_that_a_user_adds_mid_round_is_not_taken_over(pawl, feed):
    feed.job()
    pawl.run()
    feed.rows = records(*upto(10), note="theirs")
    pawl.run("--max-pages", 1, expect=75)
    pawl.execute("ALTER TABLE items ADD COLUMN note; UPDATE items SET note = 'mine'")
    assert '"note"' in pawl.run(expect=65).stderr
    pawl.run()
    assert set(pawl.query("SELECT note, note_2 FROM items")) == {("mine", "theirs")}


def test_views_made_before_the_table_neither_block_it_nor_break(pawl, feed):
    pawl.execute(DANGLING_VIEW + "CREATE VIEW early AS SELECT id FROM items;")
    feed.job()
    pawl.run()
    assert pawl.ids("early") == upto(10)


def test_a_users_trigger_that_aborts_undoes_the_whole_promotion(pawl, feed):
    feed.job()
    pawl.run()
    pawl.execute("""CREATE TRIGGER veto BEFORE INSERT ON items WHEN new.id = 12
                    BEGIN SELECT raise(ABORT, 'not twelve'); END""")
    feed.rows = records(*upto(12), v=1)
    assert "not twelve" in pawl.run(expect=74).stderr
    assert pawl.ids() == upto(10) and "v" not in pawl.types()
    pawl.execute("DROP TRIGGER veto")
    assert pawl.summary()["requests"] == 4
    assert pawl.ids() == upto(12)


@pytest.mark.parametrize("name", ["items", "items_staging", "items_history"])
def test_a_table_that_pawl_did_not_make_is_left_alone(pawl, feed, name):
    pawl.execute(f"CREATE TABLE {name} (precious); INSERT INTO {name} VALUES (42)")
    feed.job(history=True)
    failure = pawl.run(expect=None)
    assert failure.returncode in (74, 78) and name in failure.stderr
    pawl.call("reset", pawl.job_file, "--drop", expect=None)
    assert pawl.query(f"SELECT * FROM {name}") == [(42,)]


@pytest.mark.parametrize("damage", [
    "DROP TABLE items", "DELETE FROM items WHERE id < 3", "DROP TABLE items_staging",
    "ALTER TABLE items DROP COLUMN v",
])
def test_what_a_user_removes_mid_round_is_back_after_the_next(pawl, feed, damage):
    feed.rows = records(*upto(10), v=1)
    feed.job(mode="replace")
    pawl.run()
    pawl.run("--max-pages", 2, expect=75)
    pawl.execute(damage)
    pawl.run()
    assert set(pawl.ids()) >= set(range(3, 11))
    pawl.run()
    assert pawl.query("SELECT id, v FROM items") == [(n, 1) for n in upto(10)]


@pytest.mark.parametrize("key", ["id", "_hash"])
@pytest.mark.parametrize("change", ["DROP COLUMN v", "RENAME COLUMN v TO mine"])
def test_a_column_that_a_user_removes_comes_back_with_its_values(pawl, feed, key, change):
    feed.rows = [{**row, "v": 1} for row in stamped(*upto(10))]
    feed.job(key=key, **SINCE)
    pawl.run()
    pawl.execute(f"ALTER TABLE items {change}")
    pawl.run("--max-pages", 2, expect=75)
    pawl.run("--max-pages", 2)
    assert pawl.query("SELECT id, v FROM items ORDER BY id") == [(n, 1) for n in upto(10)]
    assert pawl.summary("--full")["unchanged"] == 10


def test_a_long_reader_keeps_its_snapshot_and_blocks_nothing(pawl, feed):
    feed.job()
    pawl.run()
    with closing(sqlite3.connect(pawl.db, timeout=0)) as reader:
        reader.execute("BEGIN")
        before = reader.execute("SELECT * FROM items").fetchall()
        feed.rows = records(*upto(12), v=1)
        pawl.run()
        assert reader.execute("SELECT * FROM items").fetchall() == before
    assert pawl.ids() == upto(12)


def test_each_run_is_recorded(pawl, feed):
    feed.job()
    pawl.run("--max-pages", 1, expect=75)
    process = pawl.hold(feed.server, 2)
    pawl.wait_staged(6)
    assert pawl.column("SELECT outcome FROM _pawl_runs") == ["paused", "running"]
    pawl.kill(process)
    feed.server.handler = lambda request: Reply("", 503)
    pawl.run(expect=69)
    feed.server.handler = feed
    pawl.run()
    runs = "SELECT outcome, exit_code, pages, records, inserted FROM _pawl_runs ORDER BY started_at"
    assert pawl.query(runs) == [("paused", 75, 1, 3, 0), ("killed", None, 1, 3, 0),
                                ("failed", 69, 0, 0, 0), ("done", 0, 2, 4, 10)]
    ((table, started, ended, requests, retries, error),) = pawl.query(
        """SELECT table_name, started_at, ended_at, requests, retries, error FROM _pawl_runs
           WHERE outcome = 'failed'""")
    assert (table, requests, retries) == ("items", 6, 5)
    assert TIME.fullmatch(started) and started < ended and "503" in error


def test_a_database_of_a_newer_format_is_refused(pawl, feed):
    feed.job()
    pawl.run()
    assert pawl.column("PRAGMA user_version")[0] >= 1
    pawl.execute("PRAGMA user_version = 9999")
    assert "9999" in pawl.run(expect=74).stderr


@pytest.mark.parametrize("theirs, swapped", [
    ("", True),
    ("CREATE VIEW mine AS SELECT * FROM items", True),
    ("CREATE INDEX mine ON items (v)", False),
    ("CREATE TRIGGER mine AFTER DELETE ON items BEGIN SELECT 1; END", False),
    ("ALTER TABLE items ADD COLUMN mine DEFAULT 5", False),
])
def test_a_round_that_changes_every_row_ends_alike_by_a_swap_or_in_place(pawl, feed, theirs,
                                                                         swapped):
    feed.size, feed.rows = 1000, records(*upto(1500), v=1)
    feed.job(mode="replace", history=True, indexes=["v"], deleted={"path": "v", "equals": 0})
    pawl.run()
    pawl.execute(theirs)
    schema = "SELECT name, sql FROM sqlite_schema ORDER BY 1"
    root = "SELECT rootpage FROM sqlite_schema WHERE name = 'items'"
    first_seen = "SELECT id, _first_seen_at FROM items WHERE id BETWEEN 3 AND 1500"
    before = [pawl.query(sql) for sql in (schema, first_seen, root)]

    feed.rows = records(2, v=0) + records(*range(3, 1503), v=2)
    summary = pawl.summary()
    assert [summary[n] for n in ("inserted", "updated", "deleted", "rows")] == [2, 1498, 2, 1500]
    assert pawl.query("SELECT id, v FROM items") == [(n, 2) for n in range(3, 1503)]
    assert pawl.query("SELECT id, v FROM items_history ORDER BY 1") == [(n, 1) for n in upto(1500)]
    assert [pawl.query(schema), pawl.query(first_seen)] == before[:2]
    assert (pawl.query(root) != before[2]) == swapped
    assert pawl.summary()["unchanged"] == 1500


def test_a_row_that_a_user_put_in_place_of_another_survives_a_round_that_changes_all(pawl, feed):
    feed.size, feed.rows = 1000, records(*upto(1500), v=1)
    feed.job()
    pawl.run()
    feed.rows = records(*upto(1500), v=2)
    pawl.run("--max-pages", 1, expect=75)
    pawl.execute("UPDATE items SET id = 9999 WHERE id = 1")
    pawl.run()
    assert pawl.ids() == upto(1500) + [9999]


def test_a_users_trigger_keeps_its_own_conflict_policy_and_sees_no_false_insert(pawl, feed):
    feed.rows = records(1, 2, 3, v=0)
    feed.job()
    pawl.run()
    pawl.execute("""
        CREATE TABLE latest (id PRIMARY KEY, v);
        CREATE TABLE arrivals (id);
        CREATE TRIGGER note AFTER UPDATE ON items
            BEGIN INSERT OR REPLACE INTO latest VALUES (new.id, new.v); END;
        CREATE TRIGGER greet BEFORE INSERT ON items
            BEGIN INSERT INTO arrivals VALUES (new.id); END;
    """)
    for v in (1, 2):
        feed.rows = records(1, v=v) + records(2, 3, 4, v=0)
        pawl.run()
    assert pawl.query("SELECT * FROM latest") == [(1, 2)]
    assert pawl.column("SELECT id FROM arrivals") == [4]
    assert pawl.query("SELECT id, v FROM items") == [(1, 2), (2, 0), (3, 0), (4, 0)]
