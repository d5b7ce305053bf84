"""What the simulated APIs share."""
import json
import re
from base64 import b64encode
from datetime import datetime, timedelta, timezone
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from harness import ROOT, Reply

EXAMPLES = ROOT / "contrib/examples"
PAGE = 3
T0 = 1_700_000_000
MINUTE, HOUR, DAY = 60, 3600, 86400
TOKEN = "s3cret-t0ken"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def basic(username):
    return {"Authorization": "Basic " + b64encode(f"{username}:{TOKEN}".encode()).decode()}


def spell(seconds, form="%Y-%m-%dT%H:%M:%SZ", hours=0):
    return datetime.fromtimestamp(seconds, timezone(timedelta(hours=hours))).strftime(form)


def read(text, hours=0):
    """The epoch seconds of an ISO time, which is in the zone `hours` unless it names its own."""
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or timezone(timedelta(hours=hours))).timestamp()


def since(rows, field, text):
    return [row for row in rows if text is None or read(row[field]) >= read(text)]


def cut(rows, start):
    """The page at start, and where the next one starts if there is one."""
    start = int(start or 0)
    return rows[start:start + PAGE], start + PAGE if start + PAGE < len(rows) else None


def pick(rows, *fields):
    return [tuple(row.get(field) for field in fields) for row in rows]


def address(request, query):
    return f"http://{request.headers['Host']}{request.path}?{urlencode(query)}"


def linked(body, request, **queries):
    """A reply with a Link for each relation whose query is given."""
    links = [f'<{address(request, query)}>; rel="{rel}"' for rel, query in queries.items() if query]
    return Reply(body, headers={"Link": ", ".join(links)} if links else {})


class Api:
    """A handler for harness.Server. Unless it is moody, it has no passing faults."""

    name = None
    probe = None  # the target of a first page, if a GET gives one
    headers = {}  # that each request must carry
    env = {}  # the secrets and variables that the job file needs
    killed_at = 3  # the request during which the first run is killed
    fails_once_with = None  # the exit code of the run that meets a fault which no job can get past

    def __init__(self, moody=False):
        self.moody = moody
        self.happened = set()
        self.fill()

    def __call__(self, request):
        if any(request.headers.get(name) != value for name, value in self.headers.items()):
            return Reply({"message": "Bad credentials"}, 401)
        return self.answer(request)

    def once(self, event):
        first = self.moody and event not in self.happened
        self.happened.add(event)
        return first

    def job(self, origin):
        """The job file, with origin in place of the real service. It names no other host."""
        shipped = EXAMPLES / f"{self.name}.json"
        path = shipped if shipped.exists() else Path(__file__).parent / "jobs" / shipped.name
        job = json.loads(path.read_text())
        base = urlsplit(job.pop("base_url"))
        rest = json.dumps(job)
        assert "//" not in rest
        assert all(url.startswith("/") for url in re.findall(r'url": "([^"]*)', rest))
        return {"base_url": origin + base.path, **job}

    def fill(self):
        """Makes the data."""
        raise NotImplementedError

    def answer(self, request):
        raise NotImplementedError

    def expected(self):
        """Queries, and the rows that each must give after a round."""
        raise NotImplementedError

    def while_killed(self):
        """What happens between the kill and the next run."""

    def changes(self):
        """Changes the data, and yields whenever a round should follow."""
        raise NotImplementedError
