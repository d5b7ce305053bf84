"""Rules, and errors that come with status 200."""
import pytest
from harness import Reply
from servers import ROW, TokenService, chain, gaps, script, status

GOOD = {"ok": True, "items": ROW}
BUSY = {"ok": False, "code": 7, "error": "try again later", "wait": 0.3}


def rule_table(pawl, server, *rules, **settings):
    pawl.table(server.url, records="$.items", rules=list(rules), **settings)


@pytest.mark.parametrize(
    "when",
    [
        {"path": "$.ok", "equals": False},
        {"path": "$.ok", "not_equals": True},
        {"path": "code", "in": [5, 7]},
        {"path": "$.error", "contains": "again"},
        {"path": "$.error", "exists": True},
        {"path": "$.items", "exists": False},
        {"path": "header:X-Busy", "equals": "1", "status": [200, 202]},
    ],
)
def test_each_condition_picks_out_the_bad_reply(pawl, serve, when):
    server = serve(script(status(200, BUSY, X_Busy=1), GOOD))
    rule_table(pawl, server, {"when": when, "then": "retry"}, body={"q": 1})
    pawl.run()
    assert (pawl.ids(), len(server.requests)) == ([1], 2)


def test_a_condition_needs_all_its_members(pawl, serve):
    when = {"status": 202, "path": "$.ok", "equals": True}
    rule_table(pawl, serve(script(GOOD)), {"when": when, "then": "fail"})
    pawl.run()


@pytest.mark.parametrize("wait", ["300ms", "$.wait"])
def test_a_retry_rule_waits(pawl, serve, wait):
    server = serve(script(BUSY, GOOD))
    rule_table(pawl, server, {"when": {"path": "code", "equals": 7}, "then": "retry", "wait": wait})
    pawl.run()
    assert gaps(server.requests)[0] >= 0.3


def test_a_rules_long_wait_is_kept_for_the_next_run(pawl, serve):
    server = serve(script(BUSY))
    rule_table(pawl, server, {"when": {"path": "code", "equals": 7}, "then": "retry", "wait": "1h"})
    pawl.run(expect=75)
    pawl.run(expect=75)
    assert len(server.requests) == 1


def test_a_retry_rule_uses_up_the_same_attempts(pawl, serve):
    server = serve(script(BUSY, status(500), BUSY))
    rule_table(pawl, server, {"when": {"path": "code", "equals": 7}, "then": "retry"})
    assert "try again later" in pawl.run(expect=69).stderr
    assert len(server.requests) == 6


def test_the_first_rule_wins_and_comes_before_the_defaults(pawl, serve):
    server = serve(script(status(503, BUSY)))
    table = {"url": server.url, "key": "id", "rules": [{"when": {"status": 503}, "then": "fail"}]}
    pawl.job({"items": table}, rules=[{"when": {"status": 503}, "then": "retry"}])
    pawl.run(expect=76)
    assert len(server.requests) == 1


@pytest.mark.parametrize("action, ids", [("end", [1]), ("accept", [1, 2])])
def test_an_error_status_can_end_the_walk_or_be_its_last_page(pawl, serve, action, ids):
    server = serve(script(chain(2), status(400, [{"id": 2}])))
    pawl.table(server.url, rules=[{"when": {"status": 400}, "then": action}])
    pawl.run()
    assert pawl.ids() == ids


def test_a_restart_rule_begins_the_walk_again(pawl, serve):
    server = serve(script(chain(2), status(409), chain(2)))
    pawl.table(server.url, rules=[{"when": {"status": 409}, "then": "restart"}])
    pawl.run()
    assert (server.targets, pawl.ids()) == (["/", "/?page=2"] * 2, [1, 2])


@pytest.mark.parametrize("then, code", [(GOOD, 0), (BUSY, 77)])
def test_a_reauth_rule_renews_the_token_once(pawl, serve, then, code):
    service = TokenService(script(BUSY, then))
    server = serve(service)
    auth = dict(type="oauth2", token_url=server.url + "/token", client_id="me", client_secret="sh")
    rule_table(pawl, server, {"when": {"path": "code", "equals": 7}, "then": "reauth"}, auth=auth)
    pawl.run(expect=code)
    assert server.targets == ["/token", "/"] * 2


@pytest.mark.parametrize("data", [None, {"items": [{"id": 2}], "next": None}])
def test_graphql_errors_fail_and_keep_the_cursor(pawl, serve, data):
    first = {"data": {"items": ROW, "next": "b"}}
    last = {"data": {"items": [{"id": 3}], "next": None}}
    server = serve(script(first, Reply({"data": data, "errors": [{"message": "boom"}]}), last))
    pawl.table(
        server.url,
        body={"query": "query { items }", "variables": {"after": "{{cursor}}"}},
        records="$.data.items",
        paginate={"type": "cursor", "next": "$.data.next"},
    )
    failed = pawl.run(expect=None)
    assert failed.returncode in (65, 76) and "boom" in failed.stderr
    assert not pawl.has_table("items")
    pawl.run()
    assert server.requests[2].json["variables"] == {"after": "b"}
    assert pawl.ids() == [1, 3]
