"""Times a run that finds 100 changes, in a small table and in a large one.

Usage: incremental.py PAWL [SMALL LARGE]

The changed rows are scattered over the table, which has an index and a history. The defaults,
50,000 and 5 million rows, need 1.5 GB under TMPDIR.
"""
import json
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

CHANGES, PAGE, REPEATS = 100, 10_000, 21


class Source(BaseHTTPRequestHandler):
    """Serves /ROWS: every row, or with ?since=N some rows as they are at the time N + 1."""

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        rows, query = int(url.path[1:]), dict(parse_qsl(url.query))
        at, start = int(query.get("since", -1)) + 1, int(query.get("after", 0))
        end = rows if at else min(start + PAGE, rows)
        ids = random.Random(at).sample(range(rows), CHANGES) if at else range(start, end)
        items = ",".join(
            f'{{"id":{n},"at":{at},"owner":{n * 7 % 1000},"title":"Record {n} as of {at}"}}'
            for n in ids
        )
        body = f'{{"items":[{items}],"next":{end if end < rows else "null"}}}'.encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def write_job(path: Path, url: str) -> Path:
    table = {
        "url": url,
        "params": {"since": "{{since}}"},
        "records": "$.items",
        "key": "id",
        "indexes": ["owner"],
        "paginate": {"type": "cursor", "next": "$.next", "param": "after"},
        "incremental": {"field": "at", "unit": "number"},
        "mode": "replace",
        "history": True,
    }
    path.write_text(json.dumps({"proxy": "", "tables": {"items": table}}))
    return path


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(pawl: str, job: Path, count: str, expected: int) -> tuple[float, float]:
    """Seconds by the clock and on the processor."""
    clock, processor = time.perf_counter(), processor_time()
    output = subprocess.check_output([pawl, "run", str(job), "--json", "-q"])
    cost = time.perf_counter() - clock, processor_time() - processor
    if json.loads(output)["tables"]["items"][count] != expected:
        raise SystemExit(f"expected {expected} {count}: {output!r}")
    return cost


def main(pawl: str, small: str = "50000", large: str = "5000000") -> None:
    server = HTTPServer(("127.0.0.1", 0), Source)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory(prefix="pawl-bench-") as folder:
        jobs = []
        for rows in (small, large):
            url = f"http://127.0.0.1:{server.server_port}/{rows}"
            jobs.append(write_job(Path(folder, f"{rows}.json"), url))
            run(pawl, jobs[-1], "inserted", int(rows))
        # Taking turns spreads the machine's noise over both.
        turns = [[run(pawl, job, "updated", CHANGES) for job in jobs] for _ in range(REPEATS)]
    for kind, name in enumerate(("elapsed", "processor")):
        few, many = (statistics.median(turn[n][kind] for turn in turns) for n in (0, 1))
        print(f"{name}, median of {REPEATS}: {few * 1000:.1f} ms in {small} rows, "
              f"{many * 1000:.1f} ms in {large} rows: {many / few:.2f}x")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 4):
        raise SystemExit(__doc__)
    main(*sys.argv[1:])
