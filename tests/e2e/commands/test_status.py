"""pawl status and pawl query look at a database, at any time, and change nothing."""
import json
import os
import re
import shutil
import tempfile
import time
from pathlib import Path

import pytest

from harness import Reply, wait_until


def status(pawl, *args, expect=0):
    return pawl.call("status", pawl.job_file, *args, expect=expect)


def report(pawl):
    return json.loads(status(pawl, "--json").stdout)


def items(pawl):
    return report(pawl)["tables"]["items"]


def metrics(pawl):
    lines = status(pawl, "--prometheus").stdout.splitlines()
    samples = dict(line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    assert {f"# TYPE {name.split('{')[0]} gauge" for name in samples} <= set(lines)
    return {name: float(value) for name, value in samples.items()}


def metric(pawl, name):
    return metrics(pawl)[f'pawl_{name}{{database="job.db",table="items"}}']


def query(pawl, sql, *args, expect=0):
    return pawl.call("query", pawl.job_file, sql, *args, expect=expect)


@pytest.fixture
def source(pawl, serve):
    """Serves ids 1 to 10, two a page. Page n gets source.trouble[n] instead, if that is set."""

    def answer(request):
        page = int(request.query["page"])
        rows = [{"id": n, "at": n} for n in range(1, 11)][page * 2 - 2:page * 2]
        return server.trouble.get(page) or Reply(rows, headers={"X-Total-Count": 10})

    server = serve(answer)
    server.trouble = {}
    pawl.table(
        server.url,
        headers={"X-Key": "{{secret.KEY}}", "X-Since": "{{since}}"},
        paginate={"type": "page", "param": "page", "total": "header:X-Total-Count"},
        incremental={"field": "at", "unit": "number"},
    )
    pawl.env.update(KEY="a-long-secret", LC_ALL="C.UTF-8")
    return server


@pytest.fixture
def collected(pawl, source):
    pawl.run()
    del pawl.env["KEY"]


def test_before_the_first_run_status_says_what_to_do(pawl, source):
    assert "pawl run" in status(pawl).stdout
    assert items(pawl)["state"] == "new" and metric(pawl, "last_success_timestamp_seconds") == 0
    assert "never been collected" in status(pawl, "--max-age", "1d", expect=1).stderr
    assert "pawl run" in query(pawl, "SELECT 1", expect=74).stderr
    assert os.listdir(pawl.folder) == ["job.json"]


def test_status_of_a_collected_table_needs_no_secret(pawl, collected):
    table = items(pawl)
    assert (table["state"], table["rows"], table["since"]) == ("done", 10, 10)
    assert table["unfinished"] is None and 0 <= table["age_seconds"] < 60
    assert [(run["pages"], run["inserted"], run["exit_code"]) for run in table["runs"]] == [
        (6, 10, 0)]
    assert re.search(r"items: done\n  rows +10\n  collected +\d+s ago", status(pawl).stdout)
    assert metric(pawl, "rows") == metric(pawl, "last_run_inserted") == 10
    assert abs(metric(pawl, "last_success_timestamp_seconds") - time.time()) < 60


def test_max_age_tells_a_stale_table(pawl, collected):
    status(pawl, "--max-age", "1h")
    pawl.execute("UPDATE _pawl_tables SET collected_at = datetime('now', '-2 hours')")
    assert "items: collected 2h" in status(pawl, "--max-age", "1h", expect=1).stderr
    status(pawl, "--max-age", "3h")


def test_a_live_run_is_told_from_a_killed_one(pawl, source):
    pawl.run()
    source.trouble[3] = source.stall()
    process = pawl.start()
    wait_until(lambda: (items(pawl)["unfinished"] or {}).get("staged") == 4)
    assert items(pawl)["state"] == "running" and metric(pawl, "last_run_pages") == 6
    assert "4 of 10 records saved" in status(pawl).stdout
    assert query(pawl, "SELECT count(*) AS n FROM items", "--json").stdout == '[{"n":10}]\n'
    pawl.kill(process)
    assert items(pawl)["state"] == "killed" and metric(pawl, "last_run_failed") == 1
    assert "goes on from here" in status(pawl).stdout


def test_recent_runs_and_the_last_error_are_shown(pawl, source):
    pawl.run()
    pawl.run("--max-pages", 1, expect=75)
    source.trouble[2] = Reply("no \x1b[2Jentry", 403)
    pawl.run(expect=77)
    assert metric(pawl, "last_run_exit_code") == 77
    source.trouble.clear()
    pawl.run()
    shown = status(pawl).stdout
    assert "█px▁  oldest first, █ 10 rows changed, p paused, x failed" in shown
    assert "(exit 77, recovered since)" in shown and "\x1b" not in shown
    assert "403" in items(pawl)["last_failure"]["error"]
    pawl.env["LC_ALL"] = "C"
    assert "#px_" in status(pawl).stdout


def test_a_servers_wait_is_shown(pawl, source):
    source.trouble[2] = Reply("", 429, {"Retry-After": 7200})
    pawl.run(expect=75)
    assert f"{source.url} gets no request for 2h, as it asked" in status(pawl).stdout
    assert [(w["origin"], w["reason"]) for w in report(pawl)["waits"]] == [(source.url, "server")]
    until = f'pawl_wait_until_timestamp_seconds{{database="job.db",origin="{source.url}"}}'
    assert 7100 < metrics(pawl)[until] - time.time() < 7300


def test_a_label_is_escaped(pawl):
    pawl.job({'a"\\\nb': {"url": "http://127.0.0.1/", "key": "id"}})
    assert r'pawl_rows{database="job.db",table="a\"\\\nb"}' in metrics(pawl)


def test_query_aligns_its_table(pawl, collected):
    sql = ("SELECT id, iif(id = 9, '日本', 'a' || char(10, 27)) AS name, nullif(id / 4.0, 2.5) AS x"
           " FROM items WHERE id > 8; -- the last two")
    assert query(pawl, sql).stdout.splitlines() == [
        "id  name        x",
        "--  -------  ----",
        " 9  日本     2.25",
        r"10  a\n\x1b",
    ]


def test_query_gives_exact_json(pawl, collected):
    sql = "SELECT 9007199254740993 a, 0.1 + 0.2 b, 'é' || char(0) c, NULL d, x'00ff' e, x'' f"
    assert json.loads(query(pawl, sql, "--json").stdout) == [
        {"a": 9007199254740993, "b": 0.1 + 0.2, "c": "é\0", "d": None, "e": "00ff", "f": ""}
    ]
    assert query(pawl, "SELECT 1 WHERE 0", "--json").stdout == "[]\n"


def test_query_prints_every_row_of_a_long_result(pawl, collected):
    sql = "WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 2500) SELECT i FROM n"
    assert query(pawl, sql).stdout.split()[2:] == [str(n) for n in range(1, 2501)]


@pytest.mark.parametrize(
    "sql, cause",
    [
        ("DELETE FROM items RETURNING id", "only SQL that reads"),
        ("VACUUM INTO 'copy.db'", "only SQL that reads"),
        ("ATTACH 'other.db' AS other", "only SQL that reads"),
        ("SELECT 1; DROP TABLE items", "exactly one"),
        (" ", "exactly one"),
        ('SELECT "idd" FROM items', "no such column: idd"),
        ("SELECT * FROM itmes", "there is: items"),
        ("SELECT json('{')", "malformed JSON"),
    ],
)
def test_query_refuses_wrong_sql(pawl, collected, sql, cause):
    before = sorted(os.listdir(pawl.folder))
    assert cause in query(pawl, sql, expect=64).stderr
    assert sorted(os.listdir(pawl.folder)) == before and len(pawl.ids()) == 10


@pytest.mark.parametrize("wal_removed", [False, True])
def test_looking_neither_adds_nor_removes_files(pawl, collected, wal_removed):
    if wal_removed:
        pawl.execute("CREATE VIEW mine AS SELECT 1")
    before = sorted(os.listdir(pawl.folder))
    assert ("job.db-wal" in before) != wal_removed
    assert items(pawl)["rows"] == 10 and "10" in query(pawl, "SELECT max(id) FROM items").stdout
    assert sorted(os.listdir(pawl.folder)) == before


@pytest.mark.parametrize("moment", ["idle", "running", "killed", "wal removed"])
def test_a_user_who_cannot_write_can_look(pawl, source, moment):
    """Root can write anything, so it looks as nobody, in a folder that nobody can reach."""
    user = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pawl.program = shutil.copy(pawl.program, folder)
        pawl.job_file = Path(shutil.copy(pawl.job_file, folder))
        pawl.folder, pawl.db = folder, folder / "job.db"
        pawl.run()
        if moment == "wal removed":
            pawl.execute("CREATE VIEW mine AS SELECT 1")
        elif moment != "idle":
            source.trouble[3] = source.stall()
            process = pawl.start()
            wait_until(lambda: (items(pawl)["unfinished"] or {}).get("staged") == 4)
            if moment == "killed":
                pawl.kill(process)
        for path in [*folder.iterdir(), folder]:
            path.chmod(0o555)
        shown = pawl.finish(pawl.spawn("status", pawl.job_file, **user)).stdout
        query = pawl.spawn("query", pawl.job_file, "SELECT id FROM items", **user)
        rows = pawl.finish(query).stdout
    assert f"items: {moment if moment in ('running', 'killed') else 'done'}" in shown
    assert len(rows.splitlines()) == 12
