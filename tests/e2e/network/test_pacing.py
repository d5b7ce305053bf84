"""Rates, and the waits that a server asks for."""
import threading
import time
from email.utils import formatdate

import pytest
from harness import wait_until
from servers import ROW, chain, gaps, per_item, script, status

SPENT = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 0.4}


def fan_out(pawl, server, count, **settings):
    pawl.table(server.url + "/{{each}}", for_each={"values": list(range(count))}, **settings)


@pytest.mark.parametrize("concurrency", [1, 8])
def test_the_rate_covers_all_requests_to_a_host(pawl, serve, concurrency):
    server = serve(script(per_item, status(500), per_item))
    fan_out(pawl, server, 10, rate="25/s", concurrency=concurrency)
    began = time.monotonic()
    pawl.run()
    assert len(server.requests) == 11
    assert all(request.at - began >= place / 25 for place, request in enumerate(server.requests))


def test_concurrency_is_reached_and_not_passed(pawl, serve):
    together, places = threading.Barrier(6), threading.Semaphore(6)

    def handler(request):
        assert places.acquire(blocking=False)
        together.wait(timeout=20)
        places.release()
        return per_item(request)

    fan_out(pawl, serve(handler), 18, concurrency=6)
    pawl.run()
    assert len(pawl.ids()) == 18


@pytest.mark.parametrize(
    "refusal",
    [
        status(429, Retry_After="0.4"),
        status(503, Retry_After="0.4"),
        status(403, Retry_After="0.4"),
        status(403, **SPENT),
        status(429, RateLimit='"default";r=0;t=0.4'),
        status(200, {"errors": [{"type": "RATE_LIMITED"}]}, **SPENT),
        status(429, Date=formatdate(1.5e9, usegmt=True), X_RateLimit_Reset=1.5e9 + 0.4),
    ],
    ids=["429", "503", "403", "quota", "ietf", "graphql", "clock is off"],
)
def test_a_refusal_with_a_wait_is_waited_out(pawl, serve, refusal):
    server = serve(script(refusal, ROW))
    pawl.table(server.url, body={"query": "{ items }"}, idempotent=True)
    assert "in 400ms, as the server asks" in pawl.run().stderr
    assert gaps(server.requests)[0] >= 0.399


def test_a_redirect_with_a_wait_is_followed_after_it(pawl, serve):
    other = serve(script(ROW))
    server = serve(script(status(303, Location=other.url, Retry_After="0.3"),
                          status(303, Location=other.url, Retry_After=3600)))
    pawl.table(server.url)
    pawl.run()
    assert other.requests[0].at - server.requests[0].at >= 0.299
    assert "max_wait" in pawl.run(expect=75).stderr
    assert len(other.requests) == 1


def test_a_403_with_quota_left_is_not_retried(pawl, serve):
    server = serve(script(status(403, X_RateLimit_Remaining=9, X_RateLimit_Reset=1), ROW))
    pawl.table(server.url)
    pawl.run(expect=77)
    assert len(server.requests) == 1


def test_a_spent_quota_is_waited_out_across_a_kill(pawl, serve):
    server = serve(script(chain(2, {**SPENT, "X-RateLimit-Reset": 1.5}), chain(2)))
    pawl.table(server.url)
    process = pawl.start()
    wait_until(pawl.cursor_file.exists)
    assert any("waiting" in line for line in process.stderr)
    pawl.kill(process)
    pawl.run()
    assert pawl.ids() == [1, 2]
    assert gaps(server.requests)[0] >= 1.5


def test_parallel_requests_stay_within_the_quota(pawl, serve):
    lock, window = threading.Lock(), {"ends": 0, "left": 0, "refused": 0}

    def handler(request):
        with lock:
            if time.monotonic() >= window["ends"]:
                window.update(ends=time.monotonic() + 0.2, left=6)
            window["left"] -= 1
            left, reset = window["left"], max(window["ends"] - time.monotonic(), 0) + 0.001
            window["refused"] += left < 0
        time.sleep(0.01)
        quota = {"RateLimit_Remaining": max(left, 0), "RateLimit_Reset": f"{reset:.4f}"}
        return status(429 if left < 0 else 200, per_item(request), **quota)

    fan_out(pawl, serve(handler), 24, concurrency=4)
    pawl.run()
    assert (len(pawl.ids()), window["refused"]) == (24, 0)


@pytest.mark.parametrize(
    "value, shown",
    [("3600", ("1h", "59m")), ("date", ("1h", "59m")), ("9" * 30, ("1d", "23h59m"))],
)
def test_a_long_wait_pauses_this_run_and_the_next(pawl, serve, value, shown):
    value = formatdate(time.time() + 3600, usegmt=True) if value == "date" else value
    server = serve(script(chain(2), status(503, Retry_After=value), chain(2)))
    pawl.table(server.url, retry={"max_wait": "7d"})
    for _ in range(2):
        log = pawl.finish(pawl.start("--max-time", "10m"), expect=75, timeout=30).stderr
        assert any(f"another {wait}" in log for wait in shown), log
    pawl.table(server.url)
    assert "max_wait" in pawl.run(expect=75).stderr
    assert len(server.requests) == 2


def test_junk_in_retry_after_falls_back_to_the_backoff(pawl, serve):
    server = serve(script(status(503, Retry_After="whenever"), ROW))
    pawl.table(server.url)
    assert "retrying in 5ms" in pawl.run().stderr


def test_a_wait_holds_every_table_of_that_host_and_no_other(pawl, serve):
    busy, idle = serve(script(status(429, Retry_After=3600))), serve(script(ROW))
    urls = {"a": busy.url + "/a", "b": busy.url + "/b", "c": idle.url}
    pawl.job({name: {"url": url} for name, url in urls.items()}, key="id")
    pawl.run(expect=75)
    assert (busy.targets, pawl.ids("c")) == (["/a"], [1])
