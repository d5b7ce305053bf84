#!/usr/bin/python3
"""Collects the sample API, kills pawl midway, lets it resume, and queries the result."""
import argparse
import json
import shlex
import subprocess
import threading
import time
from pathlib import Path

from api import PAGE_SIZE, TOTAL, SampleApi

PAGES = TOTAL // PAGE_SIZE
QUERY = (
    "SELECT station, count(*) AS readings, round(avg(celsius), 1) AS celsius"
    " FROM readings GROUP BY station"
)


def explain(text: str) -> None:
    print(f"\n# {text}", flush=True)


def start(pawl: Path, *arguments: str) -> "subprocess.Popen[bytes]":
    print("$", shlex.join(["pawl", *arguments]), flush=True)
    return subprocess.Popen([pawl, *arguments])


def finish(process: "subprocess.Popen[bytes]") -> None:
    if process.wait() != 0:
        raise SystemExit(f"demo: pawl exited with {process.returncode}")


def write_job(folder: Path, url: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for earlier in folder.glob("weather.db*"):
        earlier.unlink()
    table = {
        "url": url,
        "records": "$.readings",
        "key": "id",
        "paginate": {"type": "link", "next": "$.next", "total": "$.total"},
        "retry": {"delay": "200ms"},
    }
    job = folder / "weather.json"
    job.write_text(json.dumps({"tables": {"readings": table}}, indent=2) + "\n")
    return job


def kill_midway(process: "subprocess.Popen[bytes]", api: SampleApi) -> None:
    while api.pages_served < PAGES // 2:
        if process.poll() is not None:
            raise SystemExit(f"demo: pawl exited early, with {process.returncode}")
        time.sleep(0.005)
    process.kill()
    process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pawl", type=Path, help="the program")
    parser.add_argument("folder", type=Path, help="where the job file and the database go")
    options = parser.parse_args()

    api = SampleApi(0)
    threading.Thread(target=api.serve_forever, daemon=True).start()
    job = write_job(options.folder, api.url)
    explain(f"A flaky API serves {TOTAL:,} readings in {PAGES} pages. The job, {job}:")
    print(job.read_text(), end="")

    explain("pawl retries what fails. Halfway through, it gets SIGKILL.")
    kill_midway(start(options.pawl, "run", str(job)), api)

    explain(f"Killed after {api.pages_served} pages. The same command goes on from there.")
    finish(start(options.pawl, "run", str(job)))

    explain(f"The API sent {api.pages_served} pages in all. The result is a plain SQLite table.")
    finish(start(options.pawl, "query", str(job), QUERY))


if __name__ == "__main__":
    main()
