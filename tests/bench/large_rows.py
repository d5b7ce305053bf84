"""Rows for files of any size. Each file has 500 MB at scale 1, so --scale 10 gives 5 GB."""
import os
import shlex
import socket
import socketserver
import subprocess
import threading
import time
import zipfile
from contextlib import suppress
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

from contenders import Contender, require, timed
from rows import Line, footprint, slowdown, speedup

FILE_BYTES = 500_000_000
MEMORY_GOAL = 48
REFETCH_GOAL = 64
MIB = 1 << 20

# What stands before, between and after the records, and the settings that read them.
LAYOUTS = {
    "csv": (None, "", "", None),
    "jsonl": ("", "\n", "\n", None),
    "json": ("[", ",", "]", None),
    "xml": ("<items>", "", "</items>", "xpath:/items/item"),
}
TITLES = {"csv": "CSV", "jsonl": "JSON Lines", "json": "One JSON array", "xml": "XML"}
SQL_TYPES = {int: "INTEGER", float: "REAL"}


def pack_zip(path):
    with zipfile.ZipFile(f"{path}.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(path, path.name)


PACKERS = {
    "gz": lambda path: subprocess.run(["gzip", "-1k", path], check=True),
    "zip": pack_zip,
    # The corpus repeats itself within zstd's usual window, as no real file does.
    "zst": lambda path: subprocess.run(["zstd", "-q1", "--zstd=wlog=16", path], check=True),
}


def write_file(path, corpus):
    """Encodes each record of the pool only once, or gigabytes would take minutes."""
    start, between, end, _ = LAYOUTS[corpus.format]
    pool = [b"%d".join(text.replace("%", "%%").encode() for text in (between + before, after))
            for before, after in corpus.pool_text]
    with path.open("wb", buffering=MIB) as out:
        out.write((",".join(corpus.record(1)) + "\r\n" if start is None else start).encode())
        out.write((pool[1] % 1)[len(between):])
        out.writelines(pool[number % len(pool)] % number for number in range(2, corpus.records + 1))
        out.write(end.encode())


def serve_file(bench, format, share=1.0, packing=None):
    """nginx with one file, which is its `file`."""
    probe = replace(bench.corpus(200, format=format), records=1000, per_page=1000)
    records = FILE_BYTES * share * bench.options.scale / len(probe.page(1)) * 1000
    corpus = replace(probe, records=max(1000, round(records)))
    server = bench.static(probe)
    server.corpus, server.file = corpus, server.pages / f"all.{format}"
    write_file(server.file, corpus)
    server.megabytes = server.file.stat().st_size / 1e6
    if packing:
        PACKERS[packing](server.file)
        server.file.unlink()
        server.file = server.pages / f"all.{format}.{packing}"
    os.utime(server.file, (0, time.time() - 60))  # pawl distrusts the ETag of a brand-new file
    return server


def pawl_for(bench, server, **settings):
    format = server.corpus.format
    settings = {"url": f"{server.url}/{server.file.name}", **settings}
    return bench.pawl(server, format=format, records=LAYOUTS[format][3], paginate=None, **settings)


class Import(Contender):
    """curl | sqlite3 .import, into a typed table with a primary key."""

    def command(self):
        fields = self.server.corpus.record(1)
        columns = [f"{name} {SQL_TYPES.get(type(fields[name]), 'TEXT')}" for name in fields]
        create = f"CREATE TABLE items ({columns[0]} PRIMARY KEY, {', '.join(columns[1:])})"
        sqlite = ["sqlite3", str(self.output), create, ".import --csv --skip 1 /dev/stdin items"]
        return ["sh", "-c", f"curl -s {self.server.url}/all.csv | {shlex.join(sqlite)}"]


def large_csv(bench):
    server = serve_file(bench, "csv")
    rival = None if bench.options.alone else Import(bench.folder(), server)
    ours, theirs = bench.race(pawl_for(bench, server), rival)
    work = f"A CSV file of {server.megabytes:,.0f} MB"
    yield speedup(work, ours, "`curl \\| sqlite3`", theirs, 2)
    yield footprint(work, ours, MEMORY_GOAL)


def growth(bench, format, packing):
    """Against a file of a fifth of the size."""
    small, large = (serve_file(bench, format, share, packing) for share in (0.2, 1))
    brief, ours = bench.race(pawl_for(bench, small), pawl_for(bench, large))
    work = f"{TITLES[format]}, {large.megabytes:,.0f} MB" + (f" as .{packing}" if packing else "")
    in_proportion = brief.seconds * large.megabytes / small.megabytes
    yield slowdown(work, ours, f"{small.megabytes:,.0f} MB in proportion", in_proportion, 1.3)
    yield footprint(work, ours, MEMORY_GOAL)


def interrupted(bench, packing):
    server = serve_file(bench, "csv", packing=packing)
    size = server.file.stat().st_size
    for kills in (True, False):
        relay = bench.enter_context(Relay(server.url, stop_at=size * 9 // 10))
        pawl = pawl_for(bench, server, url=f"{relay.url}/{server.file.name}")
        if kills:
            with subprocess.Popen(pawl.command(), stderr=subprocess.DEVNULL) as process:
                relay.stopped.wait(600)
                process.kill()
        timing = timed(pawl.command())
        pawl.check(server.corpus)
        require(relay.stopped.is_set(), "the transfer was never interrupted")
        again = (relay.sent - size) / MIB
        work = f"{'A kill' if kills else 'A cut'} at 90% of {size / 1e6:,.0f} MB"
        yield Line(work + (f" of .{packing}" if packing else ""), timing, "",
                   f"{again:.1f} MiB fetched again", f"{REFETCH_GOAL} MiB", again <= REFETCH_GOAL)


class Relay(socketserver.ThreadingTCPServer):
    """Passes one request for each connection on to url, counts the bytes that come back, and hangs
    up once, when they reach stop_at."""

    daemon_threads = True

    def __init__(self, url, stop_at):
        super().__init__(("127.0.0.1", 0), None)
        self.target = ("127.0.0.1", urlsplit(url).port)
        self.url = "http://%s:%d" % self.server_address
        self.stop_at, self.sent, self.stopped = stop_at, 0, threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()

    def finish_request(self, client, address):
        with suppress(ConnectionError), socket.create_connection(self.target) as server:
            server.sendall(client.recv(MIB).replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
            while piece := server.recv(MIB):
                client.sendall(piece)
                self.sent += len(piece)
                if self.sent >= self.stop_at and not self.stopped.is_set():
                    self.stopped.set()
                    return

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()


LARGE_ROWS = {
    "large-import": large_csv,
    **{f"large-{format}": partial(growth, format=format, packing=None) for format in LAYOUTS},
    **{f"large-{format}-{packing}": partial(growth, format=format, packing=packing)
       for format, packing in zip(LAYOUTS, ("gz", "zst", "gz", "zip"))},
    "large-resume": partial(interrupted, packing=None),
    "large-resume-gz": partial(interrupted, packing="gz"),
}
