"""What is retried, when, and where."""
import json
import re
import signal
import time

import pytest
from harness import Raw, Reply, wait_until
from nginx import free_port
from servers import ROW, chain, gaps, per_item, script, status

DOWN = status(503, "down for repair")
HANG_UP = Raw([])


@pytest.mark.parametrize(
    "policy, waits",
    [
        ({"backoff": "fixed", "delay": "40ms", "attempts": 4}, [40, 40, 40]),
        ({"backoff": "linear", "delay": "30ms", "attempts": 4}, [30, 60, 90]),
        ({"delay": "20ms", "multiplier": 3, "max_delay": "100ms", "attempts": 4}, [20, 60, 100]),
        ({"delays": ["10ms", "120ms", "30ms"]}, [10, 120, 30]),
    ],
)
def test_each_policy_keeps_its_schedule_on_real_sockets(pawl, serve, policy, waits):
    server = serve(script(DOWN))
    pawl.table(server.url, retry={"max_delay": "1s", **policy})
    log = pawl.run(expect=69).stderr
    assert [int(wait) for wait in re.findall(r"retrying in (\d+)ms", log)] == waits
    assert len(server.requests) == 4
    for gap, wait in zip(gaps(server.requests), waits):
        assert wait / 1000 <= gap < wait / 1000 + 5


def test_giving_up_lists_each_cause_and_quotes_the_server(pawl, serve):
    server = serve(script(status(500), HANG_UP, DOWN))
    pawl.table(server.url, headers={"Connection": "close"}, retry={"attempts": 3})
    log = pawl.run(expect=69).stderr
    assert "attempt 1 of 3 failed: HTTP 500" in log
    assert re.search(r"3 attempts \(1: HTTP 500; 2: .+; 3: HTTP 503\): down for repair", log)


def test_forever_outlasts_the_usual_attempts_and_an_open_breaker(pawl, serve):
    server = serve(script(*[DOWN] * 8, ROW))
    pawl.table(
        server.url, retry={"attempts": "forever"}, breaker={"failures": 1, "cooldown": "60ms"}
    )
    pawl.run()
    assert pawl.ids() == [1]
    assert min(gaps(server.requests)) >= 0.06


def test_a_deadline_ends_even_forever(pawl, serve):
    server = serve(script(DOWN))
    pawl.table(server.url, retry={"attempts": "forever", "deadline": "100ms"})
    assert "retry.deadline" in pawl.run(expect=69).stderr


@pytest.mark.parametrize(
    "reply, code",
    [(status(400), 76), (status(404), 76), (status(304), 76), (status(401), 77), (status(403), 77)]
    + [(Reply("<html>"), 65)],
)
def test_what_cannot_improve_is_asked_once(pawl, serve, reply, code):
    server = serve(script(reply))
    pawl.table(server.url)
    pawl.run(expect=code)
    assert len(server.requests) == 1


def test_passing_failures_are_retried_and_counted(pawl, serve):
    server = serve(script(status(408), status(429), status(500), status(599), ROW))
    pawl.table(server.url)
    pawl.run()
    assert pawl.query("SELECT requests, retries FROM _pawl_runs") == [(5, 4)]


def test_the_job_chooses_statuses_and_kinds_of_error(pawl, serve):
    server = serve(script(status(409), DOWN, HANG_UP))
    pawl.table(server.url, retry={"statuses": [409], "errors": ["timeout"]})
    assert "retry.statuses" in pawl.run(expect=69).stderr
    assert "retry.errors" in pawl.run(expect=69).stderr
    assert len(server.requests) == 3


def test_a_refused_connection_is_retried_even_for_a_post(pawl):
    pawl.table(f"http://127.0.0.1:{free_port()}", body={"q": 1}, retry={"attempts": 3})
    assert "gave up after 3 attempts" in pawl.run(expect=69).stderr


@pytest.mark.parametrize("failure", [DOWN, HANG_UP, Raw([], reset=True)])
def test_a_post_that_may_have_been_handled_is_sent_once(pawl, serve, failure):
    """On page two, where libcurl would reuse the connection and silently send it again."""
    server = serve(script(chain(2), failure, chain(2)))
    pawl.table(server.url, body={"q": 1})
    assert '"idempotent": true' in pawl.run(expect=69).stderr
    assert server.targets == ["/", "/?page=2"]


@pytest.mark.parametrize("failure, idempotent", [(status(429), False), (DOWN, True)])
def test_a_post_is_repeated_when_that_is_safe(pawl, serve, failure, idempotent):
    server = serve(script(failure, ROW))
    pawl.table(server.url, body={"q": 1}, idempotent=idempotent)
    pawl.run()
    assert [request.json for request in server.requests] == [{"q": 1}] * 2


def test_an_idempotency_key_lasts_for_one_page(pawl, serve):
    server = serve(script(DOWN, chain(2)))
    pawl.table(server.url, body={"q": 1}, idempotent="key")
    pawl.run()
    first, again, second = (request.headers["Idempotency-Key"] for request in server.requests)
    assert first == again != second
    assert re.fullmatch(r"\w{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12}", first)


@pytest.mark.parametrize("failure, targets", [(HANG_UP, ["/"]), (status(429), [])])
def test_a_single_use_cursor_is_resent_only_if_it_was_not_read(pawl, serve, failure, targets):
    def page(request):
        return {"items": ROW, "next": None if request.query else "a"}

    server = serve(script(page, failure, page))
    cursor = {"type": "cursor", "next": "$.next", "param": "c", "replayable": False}
    pawl.table(server.url, records="$.items", paginate=cursor)
    pawl.run()
    assert server.targets == ["/", "/?c=a", *targets, "/?c=a"]


def test_a_failed_attempt_moves_to_the_mirror_and_stays_there(pawl, serve):
    def page(request):
        number = int(request.query.get("page", 1))
        link = f'<{main.url}/v1/items?page={number + 1}>; rel="next"'
        return Reply([{"id": number}], headers={"Link": link} if number < 3 else {})

    main, mirror = serve(script(page, DOWN)), serve(page)
    auth = {"type": "bearer", "token": "for-both"}
    pawl.table("/items", base_url=main.url + "/v1", mirrors=[mirror.url + "/copy/"], auth=auth)
    pawl.run()
    assert main.targets == ["/v1/items", "/v1/items?page=2"]
    assert mirror.targets == ["/copy/items?page=2", "/copy/items?page=3"]
    assert mirror.requests[0].headers["Authorization"] == "Bearer for-both"


def test_a_mirror_stands_in_for_a_host_that_asked_for_a_long_wait(pawl, serve):
    main, mirror = serve(script(status(503, Retry_After=3600))), serve(script(ROW))
    pawl.table("/", base_url=main.url, mirrors=[mirror.url])
    pawl.run()
    pawl.run()
    assert (len(main.requests), len(mirror.requests)) == (1, 2)


def test_the_breaker_counts_each_request_once_across_runs_and_then_sends_nothing(pawl, serve):
    server = serve(script(DOWN))
    pawl.table(server.url, retry={"attempts": 3}, breaker={"failures": 3, "cooldown": "1h"})
    for total in (3, 6, 7, 7):
        log = pawl.run(expect=69).stderr
        assert len(server.requests) == total
    assert "is open after 3 failed requests in a row" in log
    server.handler = script(ROW)
    pawl.call("reset", pawl.job_file)
    pawl.run()


def test_one_probe_decides_whether_the_breaker_closes(pawl, serve):
    server = serve(script(DOWN, DOWN, DOWN, DOWN, ROW, DOWN, ROW))
    pawl.table(server.url, retry={"attempts": 2}, breaker={"failures": 2, "cooldown": "300ms"})
    for code, total in ((69, 2), (69, 3), (69, 4), (0, 5)):
        pawl.run(expect=code)
        assert len(server.requests) == total
        time.sleep(0.3 if code else 0)
    pawl.run()


def test_urls_that_always_fail_do_not_shut_out_a_healthy_table(pawl, serve):
    server = serve(lambda request: ROW if request.path == "/good" else DOWN)
    names = ["a", "b", "c", "d", "good"]
    pawl.job({name: {"url": f"{server.url}/{name}", "key": "id"} for name in names})
    pawl.run(expect=69)
    assert pawl.ids("good") == [1]
    assert len(server.requests) == 4 * 6 + 1


def test_a_request_counts_against_each_mirror_on_which_it_fails(pawl, serve):
    first, second = serve(script(DOWN)), serve(script(DOWN))
    pawl.table("/", base_url=first.url, mirrors=[second.url], breaker={"failures": 1})
    for _ in range(2):
        assert "circuit breaker" in pawl.run(expect=69).stderr
        assert (len(first.requests), len(second.requests)) == (1, 1)


def test_a_brief_outage_does_not_open_the_breaker_on_parallel_requests(pawl, serve):
    def handler(request):
        return per_item(request) if server.targets.count(request.target) > 2 else DOWN

    server = serve(handler)
    retry = {"delay": "100ms", "max_delay": "1s", "jitter": True}
    items = {"values": list(range(30))}
    pawl.table(server.url + "/{{each}}", for_each=items, concurrency=30, retry=retry)
    pawl.run()
    assert len(pawl.ids()) == 30


def test_a_backoff_past_the_time_limit_pauses_at_once(pawl, serve):
    server = serve(script(DOWN))
    pawl.table(server.url, retry={"delays": ["1h"]})
    pawl.finish(pawl.start("--max-time", "10m"), expect=75, timeout=30)
    assert len(server.requests) == 1


def test_a_signal_ends_a_backoff(pawl, serve):
    server = serve(script(DOWN))
    pawl.table(server.url, retry={"delays": ["1h"]})
    process = pawl.start("--json")
    wait_until(lambda: server.requests)
    process.send_signal(signal.SIGTERM)
    assert json.loads(pawl.finish(process, expect=75, timeout=30).stdout)
