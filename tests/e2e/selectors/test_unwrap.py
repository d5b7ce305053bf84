"""Data inside other data."""
import base64
import json

import pytest

from harness import Reply

DATA = '{"items": [{"id": 1, "name": "a  <b>"}, {"id": 2, "name": "é"}]}'
SCRIPT = {"format": "html", "unwrap": {"from": "css:script#data"}, "records": "items"}


@pytest.mark.parametrize("body, settings", [
    (f'<script id="data">{DATA}</script>', SCRIPT),
    (f"<script>go()</script><script>var state = {DATA};</script>",
     {"format": "html", "unwrap": {"from": "css:script", "regex": "state = (.*);"}}),
    (f"/**/ back(\n{DATA});", {"unwrap": {"regex": r"(?s)\((.*)\)"}}),
    (f")]}}',\n{DATA}", {"unwrap": {"from": "response:text", "regex": r"(?s)\n(.*)"}}),
    ({"d": DATA, "items": []}, {"unwrap": {"from": "d"}}),
    ({"d": base64.b64encode(DATA.encode()).decode()}, {"unwrap": {"from": "sql: from_base64(:d)"}}),
    (f"<a><b><![CDATA[{DATA}]]></b></a>", {"format": "xml", "unwrap": {"from": "xpath://b"}}),
    ("f(%s)" % json.dumps({"html": f"<script>{DATA}</script>"}), {"unwrap": [
        {"regex": r"\((.*)\)"}, {"from": "html", "format": "html"}, {"from": "css:script"}]}),
    ({"file": "id,name\n1,a  <b>\n2,é\n"},
     {"unwrap": {"from": "file", "format": "csv"}, "records": None}),
    ("".join(f"<script>{json.dumps(item)}</script>" for item in json.loads(DATA)["items"]),
     {"format": "html", "unwrap": {"from": "css:script"}, "records": None}),
])
def test_the_records_come_out(pawl, collect, body, settings):
    collect(body, **{"records": "items", **settings})
    assert pawl.query("SELECT id, name FROM items ORDER BY id") == [(1, "a  <b>"), (2, "é")]


def test_a_page_gives_the_link_and_its_script_the_records(pawl, serve):
    def page(request):
        number = int(request.query.get("p", 1))
        link = '<a rel="next" href="?p=2">on</a>' if number == 1 else ""
        return f'<h1>Shop</h1>{link}<script id="data">{{"items": [{{"id": {number}}}]}}</script>'

    server = serve(page)
    pawl.table(server.url, **SCRIPT, paginate={"next": "css:a[rel=next]::attr(href)"},
               columns={"shop": "css:h1"})
    pawl.run()
    assert pawl.query("SELECT id, shop FROM items ORDER BY id") == [(1, "Shop"), (2, "Shop")]
    assert server.requests[-1].headers["Accept"].startswith("text/html")


def test_json_gives_the_cursor_and_its_html_the_records(pawl, serve):
    pages = {None: {"html": '<li id="a"><a href="/x">X</a></li>', "next": "n", "day": "Mon"},
             "n": {"html": "", "next": None}}
    server = serve(lambda request: pages[request.query.get("c")])
    pawl.table(server.url, unwrap={"from": "html", "format": "html"}, records="css:li",
               empty={"path": "html", "equals": ""},
               columns={"link": "css:a::attr(href)", "day": "$.day"},
               paginate={"type": "cursor", "param": "c", "next": "next"})
    pawl.run()
    assert pawl.query("SELECT id, link, day FROM items") == [("a", server.url + "/x", "Mon")]
    assert server.targets == ["/", "/?c=n"]


def test_the_innermost_document_is_asked_first(pawl, collect):
    collect({"d": '{"items": [{"id": 1}], "a": "inner"}', "a": "outer", "b": "outer"},
            unwrap={"from": "d"}, records="items", columns={"a": "response:a", "b": "response:b"})
    assert pawl.query("SELECT a, b FROM items") == [("inner", "outer")]


@pytest.mark.parametrize("body, settings, reason", [
    ("<h1>Are you human?</h1>", SCRIPT, '"from" (css:script#data) matches nothing'),
    ("<h1>Are you human?</h1>", {"unwrap": {"regex": r"\((.*)\)"}}, '"regex" (\\((.*)\\)) matches'),
    ('<script id="data">{"items": [</script>', SCRIPT, 'in the text that "unwrap" gave: JSON ends'),
    ("<h1>Are you human?</h1>", {"unwrap": {"from": "d"}}, "invalid JSON"),
])
def test_a_reply_without_the_data_fails_and_says_why(pawl, collect, body, settings, reason):
    assert reason in collect(body, expect=65, **settings) and pawl.count() == 0


def test_empty_says_when_there_is_nothing_to_unwrap(pawl, collect):
    collect("<p class='none'>No results</p>", **SCRIPT, empty="css:p.none")
    assert pawl.ids() == []


def test_a_rule_sees_an_error_reply_that_has_nothing_to_unwrap(pawl, serve):
    replies = [Reply({"error": "busy"}, 400), {"d": '[{"id": 1}]'}]
    pawl.table(serve(lambda request: replies.pop(0)).url, unwrap={"from": "d"},
               rules=[{"when": {"path": "error", "equals": "busy"}, "then": "retry"}])
    pawl.run()
    assert pawl.ids() == [1]


@pytest.mark.parametrize("unwrap, reason", [
    ({}, 'needs "from" or "regex"'),
    ({"regex": "("}, "missing closing parenthesis"),
    ({"from": "css:script"}, 'need "format"'),
    ({"from": "d", "format": "html"}, 'html needs "records"'),
    ([{"from": "d"}] * 9, "limited to 8 steps"),
])
def test_check_refuses_a_step_that_cannot_work(refusal, unwrap, reason):
    assert reason in refusal(unwrap=unwrap)
