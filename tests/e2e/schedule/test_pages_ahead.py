"""Pages that are asked for before any reply has said that they exist."""
import time

import pytest
from feeds import records, upto
from harness import Reply
from schedule.wire import Api

SIZE = 2
NUMBERED = {"type": "page", "param": "page"}


def number_of(request):
    return int(request.query.get("page", 1)) + int(request.query.get("offset", 0)) // SIZE


def listing(count, past_end=lambda: []):
    def answer(request):
        start = int(request.query.get("offset", (number_of(request) - 1) * SIZE))
        return records(*upto(count)[start:start + SIZE]) if start <= count + 1 else past_end()
    return answer


def linked(pages, link="?page={}", last=None):
    def answer(request):
        page = number_of(request)
        links = f'<{link.format(page + 1)}>; rel="next", <?page={last or pages}>; rel="last"'
        if page > pages:
            return Reply("", 500)
        return Reply(records(page), headers={"Link": links} if page < pages else {})
    return answer


@pytest.fixture
def api(serve):
    return Api(serve, 0.02)


def collect(pawl, api, answer, **settings):
    api.special["t"] = answer
    pawl.table(api.server.url + "/t", **{"concurrency": 4, **settings})
    return pawl.summary()


@pytest.mark.parametrize("kind", ["page", "offset"])
@pytest.mark.parametrize("count", [19, 20])
def test_numbered_pages_go_ahead_with_no_count(pawl, api, kind, count):
    collect(pawl, api, listing(count), paginate={"type": kind, "param": kind})
    assert pawl.ids() == upto(count) and api.peak() == 4
    assert len(api.server.requests) <= 11 + 4


def test_a_second_round_of_the_same_length_wastes_nothing(pawl, api):
    collect(pawl, api, listing(20), paginate=NUMBERED)
    assert pawl.summary()["requests"] == 11


@pytest.mark.parametrize("reply", [Reply("", 500), Reply("", 429), Reply("", 403), Reply("{")])
def test_failures_past_the_end_mean_nothing(pawl, api, reply):
    api.special["t"] = listing(6, lambda: reply)
    pawl.table(api.server.url + "/t", concurrency=4, paginate=NUMBERED,
               breaker={"failures": 1}, retry={"delays": ["10m"]})
    assert pawl.run("-q").stderr == "" and pawl.ids() == upto(6)
    numbers = sorted(map(number_of, api.server.requests))
    assert numbers == upto(len(numbers)) and 4 < len(numbers) <= 8
    assert pawl.query("SELECT retries, warnings FROM _pawl_runs") == [(0, 0)]
    assert not pawl.query("SELECT * FROM _pawl_hosts WHERE failures")


def test_a_page_that_failed_ahead_is_asked_for_again_when_it_is_needed(pawl, api):
    failures, answer = [503, 503], listing(12)
    collect(pawl, api, lambda r: Reply("", failures.pop()) if number_of(r) == 4 and failures
            else answer(r), paginate=NUMBERED)
    assert pawl.ids() == upto(12) and not failures


def test_a_request_past_the_end_keeps_its_slot_but_holds_up_no_run(pawl, api):
    api.special["t"] = listing(2, lambda: time.sleep(0.3) or [])
    pawl.job({"t": {"url": api.server.url + "/t", "key": "id", "paginate": NUMBERED},
              "c": api.items("c", {"values": upto(24)})}, concurrency=4)
    pawl.run()
    assert api.peak() == 4 and pawl.count("c") == 24


def test_a_request_that_is_not_idempotent_is_never_guessed(pawl, api):
    collect(pawl, api, listing(8), paginate=NUMBERED, idempotent=False)
    assert list(map(number_of, api.server.requests)) == upto(5)


def test_links_go_ahead_as_far_as_the_last(pawl, api):
    collect(pawl, api, linked(12))
    assert pawl.ids() == upto(12) and api.peak() == 4
    assert sorted(map(number_of, api.server.requests)) == upto(12)


def test_a_last_link_that_promises_too_much_does_no_harm(pawl, api):
    assert collect(pawl, api, linked(5, last=50))["retries"] == 0
    assert pawl.ids() == upto(5) and len(api.server.requests) <= 5 + 4


def test_links_that_differ_in_more_than_the_number_are_followed_one_by_one(pawl, api):
    collect(pawl, api, linked(5, "?page={0}&token=t{0}"))
    assert pawl.ids() == upto(5) and api.peak() == 1


def test_a_guessed_link_that_the_server_does_not_give_is_not_used(pawl, api):
    def answer(request):
        page = number_of(request)
        links = f'<?page={page * 2}>; rel="next", <?page=16>; rel="last"'
        return Reply(records(page), headers={"Link": links} if page < 16 else {})

    collect(pawl, api, answer)
    assert pawl.ids() == [1, 2, 4, 8, 16] and len(api.server.requests) <= 5 + 4
