"""A large body is committed in parts, and goes on from there after a cut or a kill."""
import gzip
import json
import resource
import sqlite3

import pytest

from files import FORMATS, LONG_AGO, MIB, RECORDS, File, check_rows, large
from harness import SANITIZED, Raw, Reply, wait_until


def committed(pawl):
    try:
        return pawl.column("SELECT max(body_offset) FROM _pawl_walks")[0] or 0
    except sqlite3.OperationalError:
        return 0


def kill_at_stall(pawl, offset):
    process = pawl.start()
    wait_until(lambda: committed(pawl) > offset or process.poll() is not None)
    assert pawl.kill(process).returncode == -9


@pytest.mark.parametrize("kind", FORMATS)
def test_a_kill_costs_only_the_last_part(pawl, serve, kind):
    file = File(large(kind), stops=[0.9], stalls=True)
    server = serve(file)
    pawl.table(server.url, **FORMATS[kind])
    kill_at_stall(pawl, len(file.body) * 0.9 - MIB)
    assert not pawl.has_table("items")
    summary = pawl.summary()
    check_rows(pawl)
    assert file.starts[1] > len(file.body) * 0.9 - 2 * MIB
    assert server.requests[1].headers["If-Range"] == file.validators()["ETag"]
    assert (summary["pages"], summary["conflicts"], summary["warnings"]) == (1, 0, 0)
    assert summary["records"] < RECORDS / 3


@pytest.mark.parametrize("options", [{}, {"validator": "date"}, {"ranges": False}], ids=str)
def test_an_attempt_that_got_further_is_not_counted(pawl, serve, options):
    file = File(large("csv"), stops=[0.2, 0.4, 0.6, 0.8], **options)
    pawl.table(serve(file).url, format="csv", retry={"attempts": 2})
    assert pawl.summary()["records"] == RECORDS
    check_rows(pawl)
    assert len(set(file.starts)) == (5 if file.ranges else 1)


def test_attempts_that_get_no_further_run_out(pawl, serve):
    file = File(large("csv"), stops=[0.5] * 9)
    pawl.table(serve(file).url, format="csv", retry={"attempts": 2})
    assert "gave up after 2 attempts" in pawl.run(expect=69).stderr
    assert len(file.starts) <= 3


def test_the_request_timeout_is_for_each_part(pawl, serve):
    body = large("csv")
    pieces = [step for at in range(0, len(body), MIB) for step in (body[at:at + MIB], 0.15)]
    server = serve(lambda r: Raw([b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % len(body),
                                  *pieces]))
    pawl.table(server.url, format="csv", timeout={"request": "1s"})
    pawl.run()
    assert len(server.requests) == 1


@pytest.mark.parametrize("options", [
    {}, {"validator": "date"}, {"if_range": False}, {"ranges": False}, {"validator": "weak"},
    {"validator": "none"}, {"validator": "stuck"},
], ids=str)
def test_a_file_that_changes_between_two_parts_is_never_mixed(pawl, serve, options):
    ids = range(RECORDS - 1, -1, -1)
    file = File(large("csv"), stops=[0.5], next_body=large("csv", "b", ids), **options)
    pawl.table(serve(file).url, format="csv")
    assert "the body has changed" in pawl.run().stderr
    check_rows(pawl, "b")


def test_one_changed_byte_is_found_without_a_validator(pawl, serve):
    body = large("csv")
    file = File(body, stops=[0.5], stalls=True, validator="none",
                next_body=body.replace(b"\n7,a,", b"\n7,b,"))
    pawl.table(serve(file).url, format="csv")
    kill_at_stall(pawl, 3 * MIB)
    pawl.run()
    assert pawl.column("SELECT id FROM items WHERE version = 'b'") == [7]


def test_a_file_that_has_become_small_replaces_the_saved_parts(pawl, serve):
    file = File(large("csv"), stops=[0.5], validator="none", next_body=large("csv", "b", range(3)))
    pawl.table(serve(file).url, format="csv")
    pawl.run()
    check_rows(pawl, "b", range(3))


@pytest.mark.parametrize("version", ["a", "b"])
@pytest.mark.parametrize("always_coded", [False, True])
def test_a_body_with_a_content_coding_goes_on_without_it(pawl, serve, version, always_coded):
    def coded(text, **options):
        return File(gzip.compress(text, 0), **options, validator="none",
                    headers={"Content-Encoding": "gzip", "Last-Modified": LONG_AGO})

    first, text = coded(large("csv"), stops=[0.95]), large("csv", version)
    later = coded(text) if always_coded else File(text, validator="none",
                                                  headers={"Last-Modified": LONG_AGO})
    server = serve(lambda request: later(request) if first.starts else first(request))
    pawl.table(server.url, format="csv")
    pawl.run()
    check_rows(pawl, version)
    assert server.requests[1].headers["Accept-Encoding"] == "identity"
    assert later.starts[0] > 7 * MIB


def test_a_refused_range_is_followed_by_a_plain_request(pawl, serve):
    file = File(large("csv"), stops=[0.5])
    server = serve(lambda r: Reply("no", 416) if "Range" in r.headers else file(r))
    pawl.table(server.url, format="csv")
    assert pawl.summary()["records"] == RECORDS
    assert ["Range" in request.headers for request in server.requests] == [False, True, False]


def test_paging_and_the_watermark_see_all_parts_and_what_follows_them(pawl, serve):
    first = File(large("json", ids=range(RECORDS, 0, -1))[:-1] + b', "next": "2"}', stops=[0.6])
    server = serve(lambda r: large("json", ids=range(1)) if "page" in r.query else first(r))
    pawl.table(server.url, **FORMATS["json"],
               paginate={"type": "cursor", "next": "$.next", "param": "page"},
               incremental={"field": "id", "unit": "number", "start": 0, "stop_at_seen": True})
    assert pawl.summary()["pages"] == 2
    check_rows(pawl, ids=range(RECORDS + 1))
    assert json.dumps(RECORDS) in pawl.cursor_file.read_text()


def test_a_cursor_in_the_first_record_is_read_from_the_whole_body(pawl, serve):
    server = serve(lambda request: large("json", ids=range(0 if request.query else RECORDS)))
    pawl.table(server.url, **FORMATS["json"],
               paginate={"type": "cursor", "next": "$.data.items[0].id", "param": "before"})
    pawl.run()
    assert server.targets == ["/", "/?before=0"]


def test_a_preview_shows_the_first_part_and_fetches_no_more(pawl, serve):
    pawl.table(serve(File(large("csv"), stops=[0.5], stalls=True)).url, format="csv")
    result = pawl.finish(pawl.spawn("check", "--fetch", pawl.job_file), timeout=20)
    assert "version" in result.stdout and not pawl.db.exists()


def test_a_failed_item_shows_none_of_its_parts(pawl, serve):
    bodies = {"/good": large("jsonl", ids=range(-2, 0)), "/bad": large("jsonl") + b"{oops\n"}
    server = serve(lambda request: bodies[request.path])
    pawl.table(server.url + "/{{each}}", format="jsonl", for_each={"values": ["bad", "good"]})
    assert f"line {RECORDS + 1}," in pawl.run(expect=65).stderr
    assert pawl.ids() == [-2, -1]
    bodies["/bad"] = large("jsonl")
    pawl.run()
    check_rows(pawl, ids=range(-2, RECORDS))


def test_a_rule_still_judges_the_end_of_a_large_body(pawl, serve):
    server = serve(lambda request: large("json")[:-1] + b', "partial": true}')
    pawl.table(server.url, **FORMATS["json"], rules=[{"when": "$.partial", "then": "fail"}])
    assert '"fail" rule' in pawl.run(expect=76).stderr
    assert not pawl.has_table("items")


def test_another_encoding_is_taken_up_where_it_stopped(pawl, serve):
    file = File(large("csv", ids=range(1300)).decode().encode("utf-16"), stops=[0.5])
    pawl.table(serve(file).url, format="csv")
    pawl.run()
    check_rows(pawl, ids=range(1300))
    assert file.starts[1] > 4 * MIB


def test_an_echoed_secret_is_not_saved_with_a_part(pawl, serve):
    pawl.env["KEY"] = "hunter2-hunter2"
    file = File(b'{"key": "hunter2-hunter2", ' + large("json")[1:], stops=[0.5], stalls=True)
    pawl.table(serve(file).url, **FORMATS["json"], headers={"X-Key": "{{secret.KEY}}"})
    kill_at_stall(pawl, 3 * MIB)
    assert "hunter2" not in pawl.column("SELECT body_state FROM _pawl_walks")[0]
    pawl.run()
    assert file.starts[1] > 0
    check_rows(pawl)


def test_two_tables_take_large_bodies_side_by_side(pawl, serve):
    files = {kind: File(large(kind), stops=[0.5]) for kind in ("csv", "jsonl")}
    pawl.job({kind: {"url": serve(file).url, "key": "id", **FORMATS[kind]}
              for kind, file in files.items()})
    pawl.run()
    for kind in files:
        check_rows(pawl, table=kind)


@pytest.mark.skipif(SANITIZED, reason="a sanitizer needs more address space than any cap")
def test_an_endless_body_is_refused_in_little_memory(pawl, serve):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (64 * MIB, 64 * MIB))
        resource.setrlimit(resource.RLIMIT_FSIZE, (64 * MIB, 64 * MIB))

    piece = large("jsonl", ids=range(10))
    server = serve(lambda request: Raw([b"HTTP/1.1 200 OK\r\n\r\n", *[piece] * 100_000]))
    pawl.table(server.url, format="jsonl")
    result = pawl.finish(pawl.spawn("run", pawl.job_file, preexec_fn=cap), expect=65)
    assert "seems endless" in result.stderr
    assert len(server.requests) == 1 and not pawl.has_table("items_staging")


def test_max_body_bounds_a_body_in_parts(pawl, serve):
    server = serve(lambda request: Raw([b"HTTP/1.1 200 OK\r\n\r\n", large("csv")]))
    pawl.table(server.url, format="csv", max_body="9MiB")
    assert "larger than max_body (9437184 bytes)" in pawl.run(expect=65).stderr
