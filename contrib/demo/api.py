#!/usr/bin/python3
"""A sample API of made-up weather readings, on loopback, that fails now and then.

GET /readings gives {"readings": [...], "total": 5000, "next": "/readings?after=100"}.
"""
import argparse
import contextlib
import itertools
import json
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOTAL = 5000
PAGE_SIZE = 100
LATENCY = 0.03
FAULT_EVERY = 13
STATIONS = {"Reykjavík": 1.0, "Lisbon": 12.0, "Nairobi": 19.0, "Singapore": 27.0}


def reading(number: int) -> dict[str, object]:
    hour, index = divmod(number - 1, len(STATIONS))
    station, usual = list(STATIONS.items())[index]
    return {
        "id": number,
        "station": station,
        "measured_at": (datetime(2026, 1, 1) + timedelta(hours=hour)).isoformat() + "Z",
        "celsius": round(usual + (number * 37 % 101 - 50) / 10, 1),
    }


def page(after: int) -> bytes:
    last = min(after + PAGE_SIZE, TOTAL)
    return json.dumps({
        "readings": [reading(number) for number in range(after + 1, last + 1)],
        "total": TOTAL,
        "next": f"/readings?after={last}" if last < TOTAL else None,
    }).encode()


class Handler(BaseHTTPRequestHandler):
    server: "SampleApi"

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        after = parse_qs(url.query).get("after", ["0"])[0]
        if url.path != "/readings" or not after.isdecimal():
            self.send_error(404, "Try /readings")
            return

        time.sleep(LATENCY)
        body = page(int(after))
        with contextlib.suppress(ConnectionError):
            if next(self.server.request_numbers) % FAULT_EVERY == 0:
                next(self.server.faults)(self, body)
            else:
                self.server.pages_served += 1
                self.reply(200, body, {})

    def reply(self, status: int, body: bytes, headers: dict[str, str]) -> None:
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": str(len(body))}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


FAULTS: list[Callable[[Handler, bytes], None]] = [
    lambda handler, body: handler.reply(503, b'{"error": "overloaded"}', {}),
    lambda handler, body: handler.reply(200, body[:500], {"Content-Length": str(len(body))}),
    lambda handler, body: handler.reply(429, b'{"error": "slow down"}', {"Retry-After": "1"}),
]


class SampleApi(ThreadingHTTPServer):
    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/readings"
        self.request_numbers = itertools.count(1)
        self.faults = itertools.cycle(FAULTS)
        self.pages_served = 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8080, help="0 takes any free one")
    port = parser.parse_args().port
    try:
        api = SampleApi(port)
    except OSError as problem:
        raise SystemExit(f"cannot listen on port {port}: {problem.strerror}; try another --port")
    print(api.url, flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        api.serve_forever()


if __name__ == "__main__":
    main()
