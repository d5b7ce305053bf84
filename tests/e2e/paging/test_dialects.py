"""Each simulated API is collected exactly, through a kill, its traps and later changes."""
import json
from collections import Counter

import pytest

from dialects import ALL
from dialects.api import EXAMPLES, T0
from harness import wait_until


def prepare(pawl, serve, api):
    server = serve(api)
    pawl.job_file.write_text(json.dumps(api.job(server.url)))
    pawl.env.update(api.env)
    return server


def assert_collected(pawl, api):
    pawl.run()
    for query, rows in api.expected().items():
        assert Counter(pawl.query(query)) == Counter(rows), query


@pytest.mark.parametrize("name", ALL)
def test_the_job_file_collects_its_api(pawl, serve, name):
    api = ALL[name](moody=True)
    process = pawl.hold(prepare(pawl, serve, api), api.killed_at)
    wait_until(pawl.cursor_file.exists)
    pawl.kill(process)
    api.while_killed()
    if api.fails_once_with:
        pawl.run(expect=api.fails_once_with)
    assert_collected(pawl, api)
    for _ in api.changes():
        assert_collected(pawl, api)
    assert_collected(pawl, api)


def test_every_shipped_example_has_a_simulation():
    assert {path.stem for path in EXAMPLES.glob("*.json")} <= set(ALL)


def test_a_query_that_notion_cuts_off_fails(pawl, serve):
    api = ALL["notion"]()
    for _ in range(api.limit):
        api.write(T0)
    prepare(pawl, serve, api)
    assert "incomplete" in pawl.run(expect=76).stderr
    [(start, end)] = pawl.query("SELECT window_from, window_to FROM _pawl_owed")
    in_window = "SELECT id FROM pages WHERE last_edited_time BETWEEN ? AND ?"
    assert pawl.count("pages") == 0 or not pawl.query(in_window, start, end)
