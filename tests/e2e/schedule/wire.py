"""A slow API of many tables that notes what it has to work on at each moment."""
import threading
import time

from harness import Reply

CHAIN = {"records": "$.items", "paginate": {"type": "cursor", "next": "$.next", "param": "after"}}


class Api:
    """/NAME/N is a chain of N pages of one record. /NAME/N/ID is the one record of that item.
    .log has ("begin" or "end", NAME) for each request, in the order of time."""

    def __init__(self, serve, latency=0.0):
        self.latency = latency
        self.log = []
        self.lock = threading.Lock()
        self.special = {}
        self.server = serve(self)

    def chain(self, name, pages, **settings):
        return {"url": f"{self.server.url}/{name}/{pages}", "key": "id", **CHAIN, **settings}

    def items(self, name, for_each, each="{{each}}", **settings):
        return {"url": f"{self.server.url}/{name}/0/{each}", "key": "id", "for_each": for_each,
                **settings}

    def answer(self, request):
        _, pages, *item = request.path.strip("/").split("/")
        page = int(request.query.get("after", 0)) + 1
        if item:
            return [{"id": int(item[0])}]
        return {"items": [{"id": page}], "next": page if page < int(pages) else None}

    def __call__(self, request):
        name = request.path.split("/")[1]
        with self.lock:
            self.log.append(("begin", name))
        time.sleep(self.latency)
        reply = self.special.get(name, self.answer)(request)
        with self.lock:
            self.log.append(("end", name))
        return reply if isinstance(reply, Reply) else Reply(reply)

    def peak(self, name=None):
        """The most requests at once, of one table or of all."""
        now = most = 0
        for event, table in self.log:
            if name in (None, table):
                now += 1 if event == "begin" else -1
                most = max(most, now)
        return most

    def take_names(self):
        names = "".join(name for event, name in self.log if event == "begin")
        self.log.clear()
        return names

    def precedes(self, earlier, later):
        """Whether one table's last reply left before the other's first request came."""
        names = [name for _, name in self.log]
        return earlier in names and earlier not in names[names.index(later):]

    def times(self, name=None):
        return [request.at for request in self.server.requests
                if name in (None, request.path.split("/")[1])]
