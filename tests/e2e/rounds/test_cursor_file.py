"""DATABASE.cursor.json: a copy of the state that a person may edit."""
import json
import shutil

import pytest

from feeds import SINCE, records, stamped, upto
from harness import wait_until


def entry(pawl):
    return json.loads(pawl.cursor_file.read_text())["tables"]["items"]


def edit(pawl, **members):
    pawl.cursor_file.write_text(json.dumps({"tables": {"items": members}}))


@pytest.fixture
def paused(pawl, feed):
    """The feed, after a run that stopped at the cursor 6."""
    feed.job()
    pawl.run("--max-pages", 2, expect=75)
    feed.server.requests.clear()
    return feed


def test_it_shows_the_cursor_while_the_run_is_going(pawl, feed):
    feed.job()
    pawl.hold(feed.server, 3)
    pawl.wait_staged(6)
    wait_until(lambda: entry(pawl)["cursor"] == 6)
    assert entry(pawl)["checksum"]


@pytest.mark.parametrize("content", [None, b"", bytes(200)])
def test_the_database_stands_in_for_a_lost_file(pawl, paused, content):
    pawl.cursor_file.unlink()
    if content is not None:
        pawl.cursor_file.write_bytes(content)
    pawl.run()
    assert paused.asked("after") == ["6", "9"]
    assert pawl.ids() == upto(10)
    assert entry(pawl).get("cursor") is None


def test_a_file_that_lags_is_overruled(pawl, paused):
    old = pawl.cursor_file.read_bytes()
    pawl.run("--max-pages", 1, expect=75)
    pawl.cursor_file.write_bytes(old)
    pawl.run()
    assert paused.asked("after") == ["6", "9"]


@pytest.mark.parametrize("backup", [True, False])
def test_a_restored_or_deleted_database_opens_no_gap(pawl, paused, backup):
    pawl.execute(f"VACUUM INTO '{pawl.folder}/backup'")
    pawl.run("--max-pages", 1, expect=75)
    for suffix in ("", "-wal", "-shm"):
        pawl.db.with_name(pawl.db.name + suffix).unlink(missing_ok=True)
    if backup:
        shutil.copy(pawl.folder / "backup", pawl.db)
    pawl.run()
    assert pawl.ids() == upto(10)


@pytest.mark.parametrize("keep_checksum", [True, False])
def test_an_edited_cursor_is_obeyed_once(pawl, paused, keep_checksum):
    edit(pawl, **{**(entry(pawl) if keep_checksum else {}), "cursor": 8})
    assert "cursor" in pawl.run().stderr
    assert paused.asked("after") == ["8"]
    pawl.run()
    assert paused.asked("after") == [None, "3", "6", "9"]


@pytest.mark.parametrize("style, cursor, first_id", [
    ("cursor", "7", 8), ("page", 3, 7), ("offset", "8", 9), ("link", "/items?after=7", 8),
])
def test_a_file_written_by_hand_starts_a_first_round(pawl, feed, style, cursor, first_id):
    feed.job(style, {"total": "$.total"})
    edit(pawl, cursor=feed.server.url + cursor if style == "link" else cursor)
    pawl.run()
    assert pawl.ids() == list(range(first_id, 11))


def test_a_page_number_that_is_none_is_refused(pawl, feed):
    feed.job("page")
    edit(pawl, cursor="third")
    assert "whole number" in pawl.run(expect=78).stderr
    assert not feed.server.requests


def test_an_edited_round_deletes_nothing(pawl, feed):
    feed.job(mode="replace")
    pawl.run()
    edit(pawl, cursor=3)
    pawl.run("--max-pages", 1, expect=75)
    pawl.run()
    assert pawl.ids() == upto(10)


def test_an_edited_watermark_is_obeyed_once(pawl, feed):
    feed.rows = stamped(1, 2, 3)
    feed.job(**SINCE)
    pawl.run()
    assert entry(pawl)["since"] == 30
    edit(pawl, **{**entry(pawl), "since": 15})
    pawl.run()
    pawl.run()
    assert feed.asked("since") == [None, "15", "30"]


def test_saving_it_in_an_editor_is_no_edit(pawl, feed):
    feed.job(mode="replace")
    pawl.run()
    feed.rows = records(*upto(9))
    pawl.run("--max-pages", 1, expect=75)
    text = json.dumps(json.loads(pawl.cursor_file.read_text()), indent=8, sort_keys=True)
    pawl.cursor_file.write_text("\ufeff" + text.replace("\n", "\r\n"))
    pawl.run()
    assert pawl.ids() == upto(9)


@pytest.mark.parametrize("text", ['{"tables": {', "[]", '{"tables": {"items": 6}}'])
def test_a_broken_file_is_refused_and_kept(pawl, paused, text):
    pawl.cursor_file.write_text(text)
    assert pawl.cursor_file.name in pawl.run(expect=78).stderr
    assert pawl.cursor_file.read_text() == text
    assert not paused.server.requests


def test_an_edit_waits_while_other_tables_run(pawl, feed):
    pawl.job({"other": feed.settings(), "items": feed.settings()})
    edit(pawl, cursor=8)
    pawl.run("--table", "other")
    pawl.run("--table", "items")
    assert pawl.ids() == [9, 10]


@pytest.mark.parametrize("settings, entry, named", [
    ({}, {"since": 5}, 'no "since"'),
    (SINCE, {"since": "soon"}, '"since"'),
    ({"for_each": {"values": [1]}, "params": {"x": "{{each}}"}}, {"cursor": 5}, 'no "cursor"'),
])
def test_an_edit_that_cannot_be_obeyed_is_refused(pawl, feed, settings, entry, named):
    feed.job(**settings)
    pawl.cursor_file.write_text(json.dumps({"tables": {"items": entry}}))
    assert named in pawl.run(expect=78).stderr and not feed.server.requests


def test_a_new_since_takes_the_walk_back_to_its_first_page(pawl, feed):
    feed.rows = stamped(*upto(10))
    feed.job(**SINCE)
    pawl.run("--max-pages", 2, expect=75)
    shown = pawl.cursor_file.read_text()
    pawl.cursor_file.write_text(shown.replace('"since": null', '"since": 40'))
    pawl.run()
    assert feed.server.requests[2].query == {"since": "40"} and pawl.ids() == upto(10)[3:]


def test_a_resume_from_value_can_be_written_by_hand(pawl, feed):
    feed.job(incremental={"resume_from": "$.items[-1].id"})
    pawl.cursor_file.write_text(json.dumps({"tables": {"items": {"since": 8}}}))
    pawl.run()
    assert pawl.ids() == [9, 10]
