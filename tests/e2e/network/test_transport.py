"""One exchange: what is sent, timeouts, cut responses, limits, redirects and proxies."""
import gzip
import socket
import zlib
from base64 import b64encode

import pytest
from harness import Raw, Reply
from servers import ROW, chain, check_escapes_are_kept, script, status

OK = b"HTTP/1.1 200 OK\r\n"
GZIP = b"Content-Encoding: gzip\r\n"
LONG = OK + b"Content-Length: 900000\r\n\r\n"
CSV = b"id\n" + b"".join(b"%d\n" % number for number in range(100, 400))
ZIPPED = gzip.compress(CSV)


def sized(headers, body):
    return OK + headers + b"Content-Length: %d\r\n\r\n" % len(body) + body


def test_the_request_is_as_the_job_says(pawl, serve):
    server = serve(script(ROW))
    params = {"a": "x y&z", "tag": [1, "é"], "on": True, "unset": "{{since}}"}
    pawl.table(
        "items?keep=%2f&a=old",
        base_url=server.url + "/v1/",
        params=params,
        headers={"X-Empty": "", "X-Count": 3},
        form={"f": "a=b"},
        incremental={"field": "id", "unit": "number"},
    )
    pawl.run()
    (request,) = server.requests
    assert request.target == "/v1/items?keep=%2f&a=x%20y%26z&tag=1&tag=%C3%A9&on=true"
    assert (request.method, request.body) == ("POST", b"f=a%3Db")
    assert request.headers["Content-Type"] == "application/x-www-form-urlencoded"
    assert (request.headers["X-Empty"], request.headers["X-Count"]) == ("", "3")
    assert request.headers["User-Agent"].startswith("pawl/")
    assert request.headers["Accept"].startswith("application/json")


def test_a_cursor_cannot_add_a_header(pawl, serve):
    server = serve(script({"items": ROW, "next": "a\r\nX-Added: 1"}))
    paging = {"type": "cursor", "next": "$.next"}
    pawl.table(server.url, records="$.items", headers={"X-Cursor": "{{cursor}}"}, paginate=paging)
    assert "X-Cursor" in pawl.run(expect=65).stderr
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "parts, limit",
    [
        ([60], "read"),
        ([LONG + b" " * 500_000, 60], "read"),
        ([LONG] + [b" ", 0.02] * 3000, "request"),
    ],
    ids=["silence", "silence after a burst", "slow drip"],
)
def test_a_stall_times_out_and_is_retried(pawl, serve, parts, limit):
    server = serve(script(Raw(parts), ROW))
    pawl.table(server.url, timeout={limit: "250ms"})
    assert f"timeout.{limit}" in pawl.finish(pawl.start(), timeout=30).stderr
    assert pawl.ids() == [1]


def test_a_slow_but_steady_body_is_not_silence(pawl, serve):
    head = sized(b"", b" " * 15 + b'[{"id":1}]')[:-25]
    server = serve(script(Raw([head, *[b" ", 0.1] * 15, b'[{"id":1}]'])))
    pawl.table(server.url, timeout={"read": "1s"}, retry={"attempts": 1})
    pawl.run()


def test_a_handshake_that_never_ends_times_out(pawl):
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        url = f"https://127.0.0.1:{deaf.getsockname()[1]}"
        pawl.table(url, timeout={"connect": "150ms"}, retry={"attempts": 2})
        assert "timeout.connect" in pawl.run(expect=69).stderr


CUTS = {
    "reset": Raw([LONG + CSV], reset=True),
    "short of its length": Raw([LONG + CSV]),
    "short of a length that libcurl ignores": Raw(
        [sized(b"Transfer-Encoding: identity\r\n", CSV)[:-400]]),
    "a range that was not asked for": Reply(
        CSV[:103], 206, {"Content-Range": f"bytes 0-102/{len(CSV)}"}),
    "unfinished chunks": Raw([OK + b"Transfer-Encoding: chunked\r\n\r\n7\r\nid\n100\n\r\n"]),
    "half a gzip stream": Raw([OK + GZIP + b"\r\n" + ZIPPED[:300]]),
    "half a gzip stream with a matching length": Raw([sized(GZIP, ZIPPED[:300])]),
    "no gzip trailer": Raw([sized(GZIP, ZIPPED[:-8])]),
    "half a gzip file": Raw([sized(b"", ZIPPED[:300])]),
    "headers cut in a line": Raw([OK + b"Content-Ty"]),
    "headers cut after a line": Raw([OK + b"Server: x\r\n"]),
}


@pytest.mark.parametrize("cut", CUTS)
def test_a_cut_response_is_discarded_and_retried(pawl, serve, cut):
    server = serve(script(CUTS[cut], "id\n1\n"))
    pawl.table(server.url, format="csv")
    pawl.run()
    assert [int(id) for id in pawl.ids()] == [1]


@pytest.mark.parametrize(
    "first", [OK + b'\r\n[{"id": 7}, {"i', OK + b"\r\n", LONG + b'[{"id": 7}]'],
    ids=["closed midway", "closed before the body", "parses but is short"],
)
def test_cut_json_is_discarded_and_retried(pawl, serve, first):
    server = serve(script(Raw([first]), ROW))
    pawl.table(server.url)
    pawl.run()
    assert pawl.ids() == [1]


@pytest.mark.parametrize(
    "reply",
    [
        Raw([OK + GZIP + b"\r\n" + ZIPPED]),
        Reply(zlib.compress(CSV), headers={"Content-Encoding": "deflate"}),
        Reply(gzip.compress(CSV[:99]) + gzip.compress(CSV[99:])),
        Raw([b"HTTP/1.1 103 Early Hints\r\n" + GZIP + b"\r\n" + sized(b"A: b\r\n c\r\n", CSV)]),
        Reply(CSV, 206, {"Content-Range": f"bytes 0-{len(CSV) - 1}/{len(CSV)}"}),
        Reply(CSV, 206, {"Content-Range": "items 0-299/300"}),
    ],
    ids=["gzip", "deflate", "gzip file", "interim response", "all bytes", "range of records"],
)
def test_a_whole_body_is_taken_at_once(pawl, serve, reply):
    server = serve(script(reply))
    pawl.table(server.url, format="csv")
    pawl.run()
    assert (len(pawl.ids()), len(server.requests)) == (300, 1)


@pytest.mark.parametrize(
    "parts, named",
    [
        ([LONG, 60], "max_body"),
        ([OK + b"\r\n" + b" " * 200_000, 60], "max_body"),
        ([sized(GZIP, gzip.compress(b" " * 5_000_000))], "max_body"),
        ([OK + b"A: b\r\n" * 600, 60], "limit"),
        ([OK + (b"A: " + b"b" * 50_000 + b"\r\n") * 6, 60], "limit"),
        ([OK + b"A: " + b"b" * 200_000, 60], "limit"),
        ([sized(b"Content-Encoding: compress\r\n", b"abc")], "Content-Encoding"),
    ],
    ids=["announced", "unannounced", "inflated", "many", "large", "endless header", "coding"],
)
def test_past_a_limit_comes_a_quick_refusal(pawl, serve, parts, named):
    server = serve(script(Raw(parts)))
    pawl.table(server.url, max_body=100_000)
    assert named in pawl.finish(pawl.start(), expect=65, timeout=20).stderr
    assert len(server.requests) == 1


@pytest.mark.parametrize("size, coding", [(5000, "identity"), (50, "br"), (50, "gzip")])
def test_an_unreadable_error_page_does_not_hide_its_status(pawl, serve, size, coding):
    server = serve(script(status(401, "x" * size, Content_Encoding=coding)))
    pawl.table(server.url, max_body=1000)
    assert "HTTP 401" in pawl.run(expect=77).stderr


def test_links_are_relative_to_where_a_redirect_led(pawl, serve):
    server = serve(script(status(301, Location="/new place/"), chain(2)))
    pawl.table(server.url + "/old")
    pawl.run()
    assert server.targets == ["/old", "/new%20place/", "/new%20place/?page=2"]


def test_a_redirect_loop_ends(pawl, serve):
    server = serve(script(status(302, Location="/again")))
    pawl.table(server.url)
    assert "10 redirects" in pawl.run(expect=76).stderr
    assert len(server.requests) == 11


def test_a_redirect_to_an_older_file_is_not_taken_for_no_change(pawl, serve):
    def handler(request):
        if request.path == "/latest":
            return status(302, Location=releases.pop())
        if "If-Modified-Since" in request.headers:
            return status(304)
        day = int(request.path[1:])
        return status(200, [{"id": day}], Last_Modified=f"0{day} Jan 2020 00:00:00 GMT")

    releases = ["/1", "/2"]
    pawl.table(serve(handler).url + "/latest")
    pawl.run()
    pawl.run()
    assert pawl.ids() == [1, 2]


def test_a_validator_that_cannot_be_sent_is_left_out(pawl, serve):
    server = serve(script(status(200, ROW, ETag='"a\x01b"')))
    pawl.table(server.url)
    pawl.run()
    pawl.run()
    assert "If-None-Match" not in server.requests[1].headers


def test_a_redirect_to_a_file_is_refused(pawl, serve):
    (pawl.folder / "local.json").write_text('[{"id": 1}]')
    server = serve(script(status(302, Location=f"file://{pawl.folder}/local.json")))
    pawl.table(server.url)
    assert "not an http or https URL" in pawl.run(expect=76).stderr


@pytest.mark.parametrize("code", [301, 302, 303, 307, 308])
def test_a_redirected_post_keeps_its_body_unless_told_to_see_other(pawl, serve, code):
    server = serve(script(status(code, Location="/new"), ROW))
    pawl.table(server.url, body={"q": 1})
    pawl.run()
    moved = server.requests[1]
    assert (moved.method, moved.body) == (("GET", b"") if code == 303 else ("POST", b'{"q":1}'))


def test_the_proxy_setting_outranks_the_environment(pawl, serve):
    server, usual, special = (serve(script(ROW)) for _ in range(3))
    pawl.env["http_proxy"] = usual.url
    for settings in ({}, {"proxy": special.url.replace("//", "//me:pass@")}, {"proxy": ""}):
        pawl.env["no_proxy"] = "127.0.0.1" if settings else ""
        pawl.table(server.url + "/items", **settings)
        pawl.run()
    assert usual.targets == special.targets == [server.url + "/items"]
    assert b64encode(b"me:pass").decode() in special.requests[0].headers["Proxy-Authorization"]
    assert server.targets == ["/items"]


@pytest.mark.parametrize("proxy", ["sock://me:pa55word@127.0.0.1", "me:pa55word@127.0.0.1:port"])
def test_a_malformed_proxy_is_neither_retried_nor_quoted(pawl, serve, proxy):
    pawl.env["http_proxy"] = proxy
    pawl.table(serve(script(ROW)).url)
    assert "pa55word" not in pawl.run(expect=78).stderr


def test_an_international_host_name_works_in_any_locale(pawl, serve):
    proxy = serve(script(ROW))
    pawl.env["LC_ALL"] = "C"
    pawl.table("http://bücher.example/", proxy=proxy.url)
    pawl.run()
    assert proxy.targets == ["http://xn--bcher-kva.example/"]


def test_a_proxy_that_wants_credentials_is_asked_once(pawl, serve):
    proxy = serve(script(status(407)))
    pawl.table(proxy.url.replace("http:", "https:"), proxy=proxy.url)
    assert "proxy" in pawl.run(expect=77).stderr
    assert [request.method for request in proxy.requests] == ["CONNECT"]


@pytest.mark.parametrize("proxied", [False, True])
def test_escapes_in_links_stay_as_the_server_sent_them(pawl, serve, proxied):
    check_escapes_are_kept(pawl, serve, proxied)


def test_a_header_that_is_sent_twice_counts_once(pawl, serve):
    twice = [("Content-Encoding", "gzip"), ("X-Total-Count", 1)] * 2
    server = serve(script(Reply("", 302, [("Location", "/new")] * 2),
                          Reply(gzip.compress(b'[{"id": 1}]'), headers=twice)))
    pawl.table(server.url, paginate={"type": "link", "total": "header:X-Total-Count"})
    pawl.run()
    assert (server.targets, pawl.ids()) == (["/", "/new"], [1])


def test_a_redirect_to_two_places_is_not_followed(pawl, serve):
    server = serve(script(Reply("", 302, [("Location", "/a"), ("Location", "/b")])))
    pawl.table(server.url)
    assert "several places at once: /a, /b" in pawl.run(expect=76).stderr
    assert server.targets == ["/"]


@pytest.mark.parametrize("trailer", [GZIP, b"Content-Type: text/csv; charset=utf-16\r\n"])
def test_a_trailer_cannot_change_how_the_body_is_read(pawl, serve, trailer):
    chunks = b"Transfer-Encoding: chunked\r\n\r\n5\r\nid\n7\n\r\n0\r\n"
    pawl.table(serve(script(Raw([OK + chunks + trailer + b"\r\n"]))).url, format="csv")
    pawl.run()
    assert pawl.ids() == [7]


@pytest.mark.parametrize("reply", [status(205), Raw([b"HTTP/1.1 205 Reset\r\n" + GZIP + b"\r\n"])])
def test_status_205_has_no_records(pawl, serve, reply):
    server = serve(script(status(200, ROW, Link="</more>; rel=next"), reply))
    pawl.table(server.url)
    pawl.run()
    assert (server.targets, pawl.ids()) == (["/", "/more"], [1])
