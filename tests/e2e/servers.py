"""Handlers that the tests of the network layer share."""
import json
from urllib.parse import parse_qsl

from harness import Reply

ROW = [{"id": 1}]


def script(*replies):
    """Gives the replies in turn, and then the last one for ever. A function is called for its."""
    queue = list(replies)

    def handler(request):
        reply = queue.pop(0) if len(queue) > 1 else queue[0]
        return reply(request) if callable(reply) else reply

    return handler


def status(code, body="", **headers):
    return Reply(body, code, {name.replace("_", "-"): value for name, value in headers.items()})


def chain(count, headers=None):
    """Pages ?page=1 to count, joined by Link headers. Each holds one record, with that id."""

    def handler(request):
        page = int(request.query.get("page", 1))
        link = {"Link": f'<?page={page + 1}>; rel="next"'} if page < count else {}
        return Reply([{"id": page}], headers={**link, **(headers or {})})

    return handler


def per_item(request):
    """One record, whose id is the last part of the path."""
    return [{"id": int(request.path.rsplit("/", 1)[1])}]


def gaps(requests):
    return [after.at - before.at for before, after in zip(requests, requests[1:])]


def form(request):
    return dict(parse_qsl(request.body.decode()))


def wire(request):
    """All that a server learnt from a request."""
    return f"{request.target}\n{request.headers}{request.body.decode()}"


class TokenService:
    """An OAuth2 server at /token, in front of api. Only the newest token of each kind is good."""

    def __init__(self, api, refresh_token=None, **extra):
        self.api, self.refresh_token, self.extra = api, refresh_token, extra
        self.issued = 0
        self.token = None

    def __call__(self, request):
        if request.path == "/token":
            return self.grant(form(request))
        if request.headers["Authorization"] != f"Bearer {self.token}":
            return status(401, json.dumps({"expired": request.headers["Authorization"]}))
        return self.api(request)

    def grant(self, fields):
        if fields.get("refresh_token") != self.refresh_token:
            return Reply({"error": "invalid_grant", "got": fields}, 400)
        self.issued += 1
        self.token = f"access/token+{self.issued:04}"
        reply = {"access_token": self.token, **self.extra}
        if self.refresh_token:
            self.refresh_token = reply["refresh_token"] = f"refresh/token+{self.issued:04}"
        return reply


def check_escapes_are_kept(pawl, serve, proxied):
    """Follows a redirect and links whose escapes libcurl might respell, and stores such links."""
    targets = ["/%c3%a9/start?q=%2f", "/%c3%a9/a%2fb?sig=%c3%A9%2b", "/%c3%a9/%2e%2e/c?%7e=%e9"]
    page = '<a href="%c3%a9?%c3%A9#%c3">1</a><a href="#%C3%A9">2</a>'
    server = serve(script(status(302, Location="a%2fb?sig=%c3%A9%2b"),
                          status(200, page, Link="<%2e%2e/c?%7e=%e9>; rel=next"), status(204)))
    if proxied:
        pawl.env["http_proxy"] = server.url
    pawl.table(server.url + targets[0], format="html", records="css:a", key="href", robots=False)
    pawl.run()
    assert server.targets == [(server.url if proxied else "") + target for target in targets]
    assert pawl.column("SELECT href FROM items ORDER BY text") == [
        server.url + "/%c3%a9/%c3%a9?%c3%A9#%c3", server.url + targets[1] + "#%c3%a9"]
