"""robots.txt, and how pawl introduces itself."""
import gzip

import pytest

from harness import Reply

PAGE = "<html><p id=1>one</html>"


def site(robots, page=lambda request: PAGE):
    return lambda request: robots if request.path == "/robots.txt" else page(request)


def scrape(pawl, url, **settings):
    pawl.table(url, format="html", records="css:p", **settings)


def test_a_disallowed_page_is_refused_with_its_rule(pawl, serve):
    server = serve(site("User-agent: *\nAllow: /\nDisallow: /*?private  # staff only\n"))
    scrape(pawl, f"{server.url}/list", params={"private": 1})
    assert "Disallow: /*?private" in pawl.run(expect=76).stderr
    assert server.targets == ["/robots.txt"]
    scrape(pawl, f"{server.url}/list", params={"private": 1}, robots=False)
    pawl.run()
    assert server.targets == ["/robots.txt", "/list?private=1"]


def test_other_formats_ask_only_when_told_to(pawl, serve):
    server = serve(site("User-agent: pawl\nDisallow: /", lambda request: [{"id": 1}]))
    pawl.table(server.url)
    pawl.run()
    assert server.targets == ["/"]
    assert server.requests[0].headers["User-Agent"].startswith("pawl/")
    pawl.table(server.url, robots=True)
    pawl.run(expect=76)


def test_it_is_read_once_and_its_crawl_delay_spaces_all_requests(pawl, serve):
    server = serve(site("User-agent: *\nCrawl-delay: 0.3"))
    scrape(pawl, server.url + "/{{each}}", for_each={"values": [1, 2, 3, 4]}, concurrency=4)
    pawl.run()
    assert sorted(server.targets) == ["/1", "/2", "/3", "/4", "/robots.txt"]
    assert server.requests[-1].at - server.requests[0].at >= 0.85


def test_a_redirect_answers_to_the_rules_of_where_it_leads(pawl, serve):
    other = serve(site("User-agent: *\nDisallow: /closed"))
    away = Reply(status=302, headers={"Location": f"{other.url}/closed"})
    scrape(pawl, serve(site("", lambda request: away)).url)
    assert "Disallow: /closed" in pawl.run(expect=76).stderr
    assert other.targets == ["/robots.txt"]


def test_the_file_may_be_elsewhere_and_gets_no_credentials_there(pawl, serve):
    other = serve(lambda request: gzip.compress(b"User-agent: *\nDisallow: /"))
    server = serve(site(Reply(status=301, headers={"Location": f"{other.url}/rules"})))
    pawl.env["KEY"] = "s3cret-s3cret"
    scrape(pawl, server.url, headers={"X-Key": "{{secret.KEY}}"}, body={"a": 1})
    pawl.run(expect=76)
    assert [request.method for request in server.requests + other.requests] == ["GET", "GET"]
    assert "s3cret" not in str(other.requests[0].headers)


@pytest.mark.parametrize("reply", [
    Reply(status=404), Reply(status=403), Reply(status=302, headers={"Location": "/robots.txt"}),
], ids=["404", "403", "loop"])
def test_a_site_without_the_file_allows_everything(pawl, serve, reply):
    scrape(pawl, serve(site(reply)).url)
    pawl.run()
    assert pawl.ids() == [1]


def test_nothing_is_fetched_while_the_file_cannot_be_read(pawl, serve):
    server = serve(site(Reply(status=503)))
    scrape(pawl, server.url)
    assert "robots.txt" in pawl.run(expect=69).stderr
    assert set(server.targets) == {"/robots.txt"} and len(server.targets) > 1


def test_a_long_crawl_delay_pauses_within_the_runs_budget(pawl, serve):
    server = serve(site("User-agent: *\nCrawl-delay: 1e300"))
    scrape(pawl, server.url + "/{{each}}", for_each={"values": [1, 2]})
    assert "Crawl-delay" in pawl.run(expect=None).stderr
    assert len(server.requests) <= 2
