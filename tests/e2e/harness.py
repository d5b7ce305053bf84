"""What the black-box tests share: a scriptable HTTP server, and a way to run the built program."""
import itertools
import json
import os
import socket
import sqlite3
import struct
import subprocess
import threading
import time
from contextlib import closing
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PAWL_BUILD", ROOT / "build")).resolve()
PAWL = BUILD / "src/cli/pawl"
SANITIZED = PAWL.exists() and b"san_init\0" in PAWL.read_bytes()

# Top-level settings that keep retries quick.
FAST = {"retry": {"delay": "5ms", "max_delay": "20ms", "jitter": False}}


def wait_until(condition, timeout=20):
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out waiting"
        time.sleep(0.002)
    return value


@dataclass
class Request:
    method: str
    target: str  # exactly as it was on the wire
    headers: object
    body: bytes
    at: float  # time.monotonic() on arrival

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def pairs(self):
        return parse_qsl(urlsplit(self.target).query, keep_blank_values=True)

    @property
    def query(self):
        return dict(self.pairs)

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """body is sent as it is if it is bytes or str, and otherwise as JSON."""

    body: object = b""
    status: int = 200
    headers: object = field(default_factory=dict)  # a dict, or pairs to repeat a name


@dataclass
class Raw:
    """Sends each bytes part, sleeps for each number, calls each function, and closes."""

    parts: list
    reset: bool = False


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, self.headers, body, time.monotonic())
        self.server.requests.append(request)
        try:
            reply = self.server.handler(request)
        except Exception as problem:
            self.server.problems.append(problem)
            reply = Reply("the test's handler failed", 418)
        if isinstance(reply, Raw):
            self.send_raw(reply)
        else:
            self.send_reply(reply if isinstance(reply, Reply) else Reply(reply))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_CONNECT = serve

    def send_reply(self, reply):
        body = reply.body
        pairs = list(reply.headers.items() if isinstance(reply.headers, dict) else reply.headers)
        defaults = {"Date": self.date_time_string()}
        if not isinstance(body, (bytes, str)):
            body = json.dumps(body)
            defaults["Content-Type"] = "application/json"
        body = body.encode() if isinstance(body, str) else body
        defaults["Content-Length"] = len(body)
        given = {name.lower() for name, _ in pairs}
        pairs += [pair for pair in defaults.items() if pair[0].lower() not in given]
        head = "".join(f"{name}: {value}\r\n" for name, value in pairs)
        self.wfile.write(f"HTTP/1.1 {reply.status} -\r\n{head}\r\n".encode() + body)

    def send_raw(self, raw):
        self.close_connection = True
        for part in raw.parts:
            if isinstance(part, bytes):
                self.wfile.write(part)
            elif callable(part):
                part()
            else:
                self.server.closing.wait(part)
        if raw.reset:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            os.close(self.connection.detach())

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    """handler(request) returns a Reply, a Raw, or just a body. Replace .handler at any time."""

    request_queue_size = 256

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), Handler)
        self.handler = handler
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.problems = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def targets(self):
        return [request.target for request in self.requests]

    def stall(self):
        """A reply that never comes."""
        return Raw([60])

    def handle_error(self, request, client_address):
        """Killed clients break their connections, which is expected."""

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Pawl:
    """One job in a folder of its own: job.json, job.db and job.db.cursor.json."""

    def __init__(self, folder):
        self.folder = folder
        self.job_file = folder / "job.json"
        self.db = folder / "job.db"
        self.cursor_file = folder / "job.db.cursor.json"
        self.program = PAWL
        self.processes = []
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.lower().endswith("_proxy")
            and name not in ("STATE_DIRECTORY", "CREDENTIALS_DIRECTORY", "NOTIFY_SOCKET")
        }

    def job(self, tables, **top):
        self.job_file.write_text(json.dumps({**FAST, **top, "tables": tables}, indent=1))

    def table(self, url, **settings):
        """A job of one table, "items", keyed by id unless settings say otherwise."""
        self.job({"items": {"url": url, "key": "id", **settings}})

    def spawn(self, *args, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        command = [self.program, *map(str, args)]
        process = subprocess.Popen(command, cwd=self.folder, env=self.env, text=True, **options)
        self.processes.append(process)
        return process

    def finish(self, process, expect=0, timeout=120):
        """Waits for it, and checks its exit code unless expect is None."""
        stdout, stderr = process.communicate(timeout=timeout)
        assert "Sanitizer" not in (stderr or "") and "runtime error" not in (stderr or ""), stderr
        assert expect in (None, process.returncode), f"exit {process.returncode}: {stderr}"
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def call(self, *args, expect=0):
        return self.finish(self.spawn(*args), expect)

    def start(self, *args):
        return self.spawn("run", self.job_file, *args)

    def run(self, *args, expect=0):
        return self.finish(self.start(*args), expect)

    def kill(self, process):
        process.kill()
        return self.finish(process, expect=None)

    def hold(self, server, when, *args):
        """Starts a run, and returns it while it waits for a reply that the server has dropped:
        that to its request number `when`, or to the first for which when(request) is true."""
        handler, numbers, dropped = server.handler, itertools.count(1), threading.Event()

        def drop_one(request):
            reply = handler(request)
            if when(request) if callable(when) else next(numbers) == when:
                server.handler = handler
                dropped.set()
                return server.stall()
            return reply

        server.handler = drop_one
        process = self.start(*args)
        wait_until(lambda: dropped.is_set() or process.poll() is not None)
        assert dropped.is_set(), f"ended too soon: {self.finish(process, expect=None).stderr}"
        return process

    def summary(self, *args, expect=0, table="items"):
        """Runs, and gives one table's part of the JSON summary."""
        return json.loads(self.run("--json", *args, expect=expect).stdout)["tables"][table]

    def query(self, sql, *params):
        with closing(sqlite3.connect(f"file:{self.db}?mode=ro", uri=True)) as db:
            return db.execute(sql, params).fetchall()

    def column(self, sql, *params):
        return [row[0] for row in self.query(sql, *params)]

    def ids(self, table="items"):
        return self.column(f'SELECT id FROM "{table}" ORDER BY id')

    def has_table(self, name):
        lookup = "SELECT 1 FROM sqlite_schema WHERE name = ?"
        return self.db.exists() and bool(self.query(lookup, name))

    def count(self, table="items"):
        """0 if there is no such table."""
        return self.column(f'SELECT count(*) FROM "{table}"')[0] if self.has_table(table) else 0

    def wait_staged(self, count, table="items"):
        wait_until(lambda: self.cursor_file.exists() and self.count(f"{table}_staging") >= count)

    def types(self, table="items"):
        """The declared type of each column."""
        return dict(self.query("SELECT name, type FROM pragma_table_info(?)", table))

    def execute(self, script):
        """Changes the database as its user might."""
        with closing(sqlite3.connect(self.db)) as db:
            db.executescript(script)

    def close(self):
        for process in self.processes:
            if process.poll() is None:
                process.kill()
                process.communicate()
