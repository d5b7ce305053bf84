"""Servers for tests that are not about one API's habits."""
from urllib.parse import urlencode

from harness import Reply

PAGING = {
    "link": {"type": "link"},
    "cursor": {"type": "cursor", "next": "$.next", "param": "after"},
    "page": {"type": "page", "param": "page"},
    "offset": {"type": "offset", "param": "offset"},
}
SINCE = {"params": {"since": "{{since}}"}, "incremental": {"field": "at", "unit": "number"}}


def records(*ids, **fields):
    return [{"id": n, **fields} for n in ids]


def stamped(*ids):
    """Records for SINCE, whose "at" is ten times their id."""
    return [{"id": n, "at": n * 10} for n in ids]


def upto(last):
    return list(range(1, last + 1))


def in_turn(*replies):
    """A handler that gives these replies in order, and fails the test if it is asked for more."""
    rest = list(replies)
    return lambda request: rest.pop(0)


def chain(*bodies):
    """A handler for pages that are joined by Link headers."""
    def handler(request):
        page = int(request.query.get("p", 0))
        link = {"Link": f'<?p={page + 1}>; rel="next"'} if page + 1 < len(bodies) else {}
        return Reply(bodies[page], headers=link)
    return handler


class Feed:
    """Serves .rows, .size at a time, in every style of PAGING at once. A cursor is the last id
    of its page, so .rows must be in the order of their ids. ?since=N keeps the rows whose "at" is
    N or more, and ?group=G those of that "group"."""

    def __init__(self, pawl, serve):
        self.pawl = pawl
        self.rows = records(*upto(10))
        self.size = 3
        self.server = serve(self)

    def settings(self, style="cursor", paginate=None, **settings):
        return {"url": self.server.url + "/items", "records": "$.items", "key": "id",
                "paginate": {**PAGING[style], **(paginate or {})}, **settings}

    def job(self, *args, **settings):
        """Writes a job of one table, "items"."""
        self.pawl.job({"items": self.settings(*args, **settings)})

    def asked(self, name):
        """The parameter's value in each request since the last call."""
        values = [request.query.get(name) for request in self.server.requests]
        self.server.requests.clear()
        return values

    def __call__(self, request):
        query = request.query
        rows = self.rows
        if "since" in query:
            rows = [row for row in rows if row["at"] >= float(query["since"])]
        if "group" in query:
            rows = [row for row in rows if str(row["group"]) == query["group"]]
        start = int(query.get("offset", 0)) + (int(query.get("page", 1)) - 1) * self.size
        if "after" in query:
            start = sum(row["id"] <= int(query["after"]) for row in rows)
        page = rows[start:start + self.size]
        after = page[-1]["id"] if start + self.size < len(rows) else None
        link = f'<?{urlencode({**query, "after": after})}>; rel="next"'
        body = {"items": page, "next": after, "total": len(rows),
                "pages": -(-len(rows) // self.size)}
        return Reply(body, headers={} if after is None else {"Link": link})
