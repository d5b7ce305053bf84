"""An API on loopback that works on so many requests at once, each for a fixed time."""
import json
from collections import Counter, deque
from urllib.parse import parse_qsl, urlsplit

from servers import LiveServer

PER_PAGE = 20


class SlowApi(LiveServer):
    """Each path says how it is paged and how long it is, so any job can be made of it:

    /chain/PAGES     cursors           /numbered/PAGES  page numbers, with no count
    /linked/PAGES    Link, with last   /item/ID         one record, with an ETag
    """

    def __init__(self, corpus, latency, slots):
        super().__init__(corpus, latency)
        self.slots = slots
        self.busy = self.most_at_once = 0
        self.queue = deque()
        self.statuses = Counter()

    def page(self, number):
        return [self.corpus.record((number - 1) * PER_PAGE + n + 1) for n in range(PER_PAGE)]

    def reply(self, request):
        """The status, further headers, and body."""
        url = urlsplit(request.split()[1].decode())
        kind, size = url.path.strip("/").split("/")
        number, size = int(dict(parse_qsl(url.query)).get("page", 1)), int(size)
        if kind == "item":
            tag = f'"v{size}"'
            if f"if-none-match: {tag}".encode() in request.lower():
                return 304, "", None
            return 200, f"ETag: {tag}\r\n", [self.corpus.record(size)]
        if kind == "chain":
            after = number + 1 if number < size else None
            return 200, "", {"items": self.page(number), "next": after}
        links = f'Link: <?page={number + 1}>; rel="next", <?page={size}>; rel="last"\r\n'
        return (200, links if kind == "linked" and number < size else "",
                self.page(number) if number <= size else [])

    def answer(self, request, transport):
        self.arrivals.append(self.loop.time())
        self.queue.append((request, transport))
        self.most_at_once = max(self.most_at_once, self.busy + len(self.queue))
        self.start_work()

    def start_work(self):
        while self.queue and self.busy < self.slots:
            due = self.loop.time() + self.latency
            request, transport = self.queue.popleft()
            status, headers, value = self.reply(request)
            body = b"" if value is None else json.dumps(value).encode()
            head = (f"HTTP/1.1 {status} -\r\nContent-Type: application/json\r\n{headers}"
                    f"Content-Length: {len(body)}\r\n\r\n")
            self.statuses[status] += 1
            self.busy += 1
            self.loop.call_at(due, self.finish, transport, head.encode() + body)

    def finish(self, transport, reply):
        self.busy -= 1
        if not transport.is_closing():
            transport.write(reply)
        self.start_work()
