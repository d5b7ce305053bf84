"""The server's counts: as an end, as proof of completeness, and for fetching pages in parallel."""
import threading
import time

import pytest

from feeds import PAGING, records, upto
from harness import Reply

TOTAL = {"total": "$.total"}


def altered(feed, **members):
    return lambda request: {**feed(request).body, **members}


@pytest.mark.parametrize("style, paginate", [
    ("page", TOTAL), ("offset", TOTAL), ("page", {"pages": "$.pages"}),
])
@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_count_saves_the_request_for_an_empty_page(pawl, feed, style, paginate, concurrency):
    feed.job(style, paginate, concurrency=concurrency)
    pawl.run()
    assert len(feed.server.requests) == 4
    assert pawl.ids() == upto(10)


@pytest.mark.parametrize("style", PAGING)
def test_a_total_of_zero_gives_an_empty_table(pawl, feed, style):
    feed.rows = []
    feed.job(style, TOTAL)
    pawl.run()
    assert pawl.ids() == []


@pytest.mark.parametrize("style", ["cursor", "page", "offset"])
def test_fewer_records_than_the_total_are_refused(pawl, feed, style):
    feed.job(style, TOTAL)
    feed.server.handler = altered(feed, total=13)
    stderr = pawl.run(expect=65).stderr
    assert "10" in stderr and "13" in stderr
    assert len(feed.asked(style)) <= 10
    assert not pawl.has_table("items")
    feed.server.handler = feed
    assert pawl.summary()["pages"] == 4


def test_the_total_counts_distinct_keys(pawl, feed):
    feed.rows = records(1, 2, 3, 3, 4)
    feed.job("offset", TOTAL)
    assert "found 4 records, but the server's total is 5" in pawl.run().stderr


@pytest.mark.parametrize("total", ["many", -1, 2.5, None])
def test_a_total_that_is_no_count_fails(pawl, feed, total):
    feed.job("offset", TOTAL)
    feed.server.handler = altered(feed, total=total)
    assert "$.total" in pawl.run(expect=65).stderr


def test_a_total_on_the_first_page_alone_is_still_checked(pawl, feed):
    feed.job("cursor", TOTAL)
    feed.server.handler = lambda r: {"items": records(4)} if r.query else feed(r)
    pawl.run(expect=65)


@pytest.mark.parametrize("style", ["page", "offset"])
@pytest.mark.parametrize("paused", [False, True])
@pytest.mark.parametrize("concurrency", [1, 3])
def test_records_that_shift_back_are_read_again(pawl, feed, style, paused, concurrency):
    def delete_behind_the_walk(request):
        if len(feed.server.requests) > 1:
            feed.rows = records(*range(3, 11))
        return feed(request)

    feed.job(style, TOTAL, concurrency=concurrency)
    feed.server.handler = delete_behind_the_walk
    if paused:
        pawl.run("--max-pages", 1, expect=75)
    pawl.run()
    assert set(pawl.ids()) >= set(range(3, 11))


@pytest.mark.parametrize("style", ["page", "offset"])
def test_records_that_shift_forward_do_not_end_the_walk_early(pawl, feed, style):
    def insert_behind_the_walk(request):
        if len(feed.server.requests) == 2:
            feed.rows = records(-2, -1, 0) + feed.rows
        return feed(request)

    feed.job(style, TOTAL)
    feed.server.handler = insert_behind_the_walk
    pawl.run()
    assert set(pawl.ids()) >= set(upto(10))


@pytest.mark.parametrize("style", ["page", "offset"])
def test_counted_pages_are_fetched_together_and_applied_in_order(pawl, feed, style):
    together = threading.Barrier(3, timeout=20)

    def handler(request):
        reply = feed(request)
        first = reply.body["items"][0]["id"]
        if first > 1:
            together.wait()
            time.sleep(0.1 * (first == 4))
        if style == "page":
            reply.body["items"].append({"id": 0, "last_in": first})
        return reply

    feed.job(style, TOTAL if style == "offset" else {"pages": "$.pages"}, concurrency=3)
    feed.server.handler = handler
    pawl.run()
    assert pawl.ids()[-10:] == upto(10)
    assert style == "offset" or pawl.column("SELECT last_in FROM items WHERE id = 0") == [10]


def test_the_gap_after_a_short_page_is_filled(pawl, feed):
    def handler(request):
        reply = feed(request)
        if request.query["offset"] == "6":
            del reply.body["items"][1:]
        return reply

    feed.rows = records(*upto(30))
    feed.job("offset", TOTAL, concurrency=4)
    feed.server.handler = handler
    pawl.run()
    assert pawl.ids() == upto(30)
    assert feed.asked("offset").count("0") == 1


def test_pages_past_a_failed_one_do_not_move_the_cursor(pawl, feed):
    feed.rows = records(*upto(30))
    feed.job("page", TOTAL, concurrency=4)
    feed.server.handler = lambda r: Reply("", 451) if r.query["page"] == "3" else feed(r)
    pawl.run(expect=76)
    feed.server.handler = feed
    pawl.run()
    assert pawl.ids() == upto(30)
    assert feed.asked("page").count("1") == 1
