"""pawl run --every"""
import json
import signal
import time

import pytest
from feeds import SINCE, records, stamped, upto
from harness import Reply, wait_until


def next_summary(process):
    return json.loads(process.stdout.readline())


def next_log_line(process, text):
    return next(line for line in process.stderr if text in line)


def stop(pawl, process):
    process.terminate()
    assert pawl.finish(process, expect=None, timeout=20).returncode in (0, 75)


def test_rounds_are_an_interval_apart(pawl, feed):
    feed.size = 10
    feed.job()
    started = time.monotonic()
    process = pawl.start("--every", "200ms", "--json")
    assert [next_summary(process)["status"] for _ in range(4)] == [0] * 4
    stop(pawl, process)
    assert feed.server.requests[3].at - started >= 0.6


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_it_holds_the_lock_between_rounds_and_stops_there_with_success(pawl, feed, number):
    feed.job()
    process = pawl.start("--every", "1h", "--json")
    next_summary(process)
    assert "already running" in pawl.run(expect=75).stderr
    process.send_signal(number)
    pawl.finish(process, timeout=20)
    assert pawl.column("SELECT outcome FROM _pawl_runs") == ["done"]
    pawl.run()


def test_a_stop_in_a_round_is_a_pause(pawl, feed):
    feed.job()
    process = pawl.hold(feed.server, 3, "--every", "1h")
    process.terminate()
    pawl.finish(process, expect=75, timeout=20)
    pawl.run()
    assert feed.asked("after") == [None, "3", "6", "6", "9"] and pawl.ids() == upto(10)


def test_it_outlives_each_kind_of_failure_and_goes_on_from_the_same_page(pawl, feed):
    failures = [Reply("", 500), Reply("{"), Reply("", 401)]
    feed.server.handler = lambda r: (
        failures.pop(0) if failures and r.query.get("after") == "6" else feed(r))
    feed.job(retry={"attempts": 1})
    process = pawl.start("--every", "1ms", "--json")
    assert [next_summary(process)["status"] for _ in range(4)] == [69, 65, 77, 0]
    stop(pawl, process)
    assert feed.asked("after")[:7] == [None, "3", "6", "6", "6", "6", "9"]


def test_it_outlives_a_database_that_cannot_be_used(pawl, feed):
    feed.job()
    pawl.db.write_text("not a database" * 100)
    process = pawl.start("--every", "20ms", "--json")
    assert next_summary(process)["status"] == 74
    pawl.db.unlink()
    wait_until(lambda: next_summary(process)["status"] == 0)
    stop(pawl, process)
    assert pawl.ids() == upto(10)


def test_full_is_for_one_round_and_a_budget_for_each(pawl, feed):
    feed.rows = stamped(*upto(4))
    feed.job(**SINCE)
    pawl.run()
    feed.asked("since")
    process = pawl.start("--every", "1ms", "--json", "--full", "--max-pages", 1)
    assert [next_summary(process)["status"] for _ in range(3)] == [75, 0, 0]
    stop(pawl, process)
    assert feed.asked("since")[:3] == [None, None, "40"]


def test_a_hangup_reloads_the_job_but_starts_no_round(pawl, feed):
    feed.job()
    process = pawl.start("--every", "1h", "--json")
    next_summary(process)
    process.send_signal(signal.SIGHUP)
    next_log_line(process, "reloaded")
    process.terminate()
    pawl.finish(process, timeout=20)
    assert pawl.count("_pawl_runs") == 1


def test_a_good_job_is_taken_on_and_a_bad_one_is_not(pawl, feed):
    feed.job()
    process = pawl.start("--every", "20ms", "--json")
    next_summary(process)

    feed.job(recrods="$")
    process.send_signal(signal.SIGHUP)
    assert "recrods" in next_log_line(process, "not reloaded")
    feed.rows = records(*upto(11))
    wait_until(lambda: next_summary(process)["tables"]["items"]["rows"] == 11)

    pawl.job({"more": feed.settings()})
    process.send_signal(signal.SIGHUP)
    wait_until(lambda: list(next_summary(process)["tables"]) == ["more"])
    pawl.run(expect=75)
    stop(pawl, process)
    assert pawl.ids("more") == upto(11)


def test_a_hangup_in_a_round_waits_for_its_end(pawl, feed):
    def handler(request):
        if len(feed.server.requests) == 2:
            pawl.job({"more": feed.settings()})
            wait_until(lambda: pawl.processes)[0].send_signal(signal.SIGHUP)
        return feed(request)

    feed.server.handler = handler
    feed.job()
    process = pawl.start("--every", "1ms", "--json")
    assert next_summary(process)["tables"]["items"]["rows"] == 10
    assert next_summary(process)["tables"]["more"]["rows"] == 10
    stop(pawl, process)


@pytest.mark.parametrize("database, moves", [("./job.db", False), ("other.db", True)])
def test_the_lock_follows_a_reloaded_jobs_database(pawl, feed, database, moves):
    feed.job()
    process = pawl.start("--every", "1h", "--json")
    next_summary(process)
    pawl.job({"items": feed.settings()}, database=database)
    process.send_signal(signal.SIGHUP)
    assert "not" not in next_log_line(process, "reloaded").split()
    pawl.run(expect=75)
    pawl.run("--db", pawl.db, expect=0 if moves else 75)
    stop(pawl, process)
