"""Two servers of a corpus, on loopback. Both send its number of pages as X-Pages."""
import asyncio
import socket
import subprocess
import threading
import time
from contextlib import suppress

NGINX_CONF = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    access_log off;
    log_not_found off;
    sendfile on;
    keepalive_requests 100000000;
    types { application/json json; application/jsonl jsonl; text/csv csv; text/xml xml;
            text/html html; }
    server { listen 127.0.0.1:%d; root pages; add_header X-Pages %d; }
}
"""


class StaticServer:
    """nginx and files written in advance, so that the server takes next to no processor time."""

    def __init__(self, folder, corpus):
        self.pages = folder / "pages"
        self.pages.mkdir()
        self.publish(corpus)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = probe.getsockname()
        self.url = "http://%s:%d" % address
        (folder / "nginx.conf").write_text(NGINX_CONF % (address[1], corpus.pages))
        self.nginx = subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
        while self.nginx.poll() is None:
            with suppress(ConnectionRefusedError), socket.create_connection(address):
                return
            time.sleep(0.01)
        raise SystemExit("bench: nginx did not start")

    def publish(self, corpus):
        self.corpus = corpus
        for page in range(1, corpus.pages + 1):
            (self.pages / f"{page}.{corpus.format}").write_bytes(corpus.page(page))

    def close(self):
        self.nginx.terminate()
        self.nginx.wait()


class LiveServer:
    """Makes each page on demand, so it needs no disk, and replies `latency` after the request."""

    def __init__(self, corpus, latency=0):
        self.corpus = corpus
        self.latency = latency
        self.arrivals = []
        corpus.page(1)  # fills its caches before anything is timed
        self.loop = asyncio.new_event_loop()
        self.listener = self.loop.run_until_complete(
            self.loop.create_server(lambda: Connection(self), "127.0.0.1", 0, backlog=256)
        )
        self.url = "http://%s:%d" % self.listener.sockets[0].getsockname()
        self.thread = threading.Thread(target=self.loop.run_forever)
        self.thread.start()

    def answer(self, request, transport):
        now = self.loop.time()
        self.arrivals.append(now)
        body = self.corpus.page(int(request.split()[1][1:].partition(b".")[0]))
        head = (
            "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"
            f"X-Pages: {self.corpus.pages}\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        self.loop.call_at(now + self.latency, transport.write, head.encode() + body)

    def close(self):
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.listener.close()
        self.loop.close()


class Connection(asyncio.Protocol):
    def __init__(self, server):
        self.server = server
        self.unread = b""

    def connection_made(self, transport):
        self.transport = transport
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def data_received(self, data):
        *requests, self.unread = (self.unread + data).split(b"\r\n\r\n")
        for request in requests:
            self.server.answer(request, self.transport)
