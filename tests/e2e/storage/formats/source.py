"""The server that the kept databases were collected from, and the job that collects it.

The kept databases and recorded requests depend on every reply, so add tables and change none.
Lists end in a way that needs no further check: cursors are opaque, the last numbered page is short,
and "since" brings the newest known record back.
"""
from urllib.parse import urlencode

from harness import Reply

# A job's URLs are part of what its database remembers, so they cannot hold a test's own port.
# The test's server stands in as the proxy, and nothing connects to this address.
ORIGIN = "http://127.0.0.1:1"
PAGE_SIZE = 2
GROUPS = [1, 2, 3]
SECRET = "sealed+secret/0123456789"
ENVIRONMENT = {"SOURCE_KEY": SECRET, "SOURCE_REGION": "north"}

# For each edition of the source, the edition that last changed each record.
EDITIONS = {
    1: {1: 1, 2: 1, 3: 1},
    2: {1: 2, 2: 1, 3: 1, 4: 2, 5: 2},
    3: {1: 2, 2: 1, 3: 3, 4: 2, 5: 2, 6: 3},
}
# The records that an edition lacks, where the table is in replace mode.
REMOVED = {1: [], 2: [2], 3: [2, 4]}

BY_CURSOR = {"records": "$.items", "paginate": {"next": "$.next", "param": "after",
                                                "type": "cursor"}}
BY_LINK = {"records": "$.items", "paginate": "link"}
WHOLE = {"records": "$.items"}
CHANGED_PARENTS = {"for_each": {"table": "parents", "only_changed": True},
                   "params": {"group": "{{each.id}}"}}


def incremental(**params):
    return {"params": {"since": "{{since}}", **params}, "incremental": {"field": "at"}}


SETTINGS = {
    "chain": {**BY_CURSOR, **incremental(), "indexes": ["v"]},
    "numbered": {**WHOLE, "paginate": {"type": "page", "param": "page", "total": "$.total"}},
    "versions": {**BY_CURSOR, "mode": "replace", "history": True},
    "hashed": {**BY_CURSOR, "mode": "replace", "key": "_hash"},
    "csv": {"format": "csv"},
    "etag": {**WHOLE, "paginate": "none"},
    "last_modified": {**WHOLE, "paginate": "none"},
    "parents": {**BY_CURSOR, **incremental()},
    "only_changed": {**BY_CURSOR, **CHANGED_PARENTS},
    "only_changed_replace": {**BY_CURSOR, **CHANGED_PARENTS, "mode": "replace"},
    "item_watermarks": {**BY_CURSOR, **incremental(group="{{each}}"),
                        "for_each": {"values": GROUPS}},
    "item_replace": {**BY_CURSOR, "params": {"group": "{{each}}"}, "mode": "replace",
                     "for_each": {"values": GROUPS}, "key": ["group", "id"]},
    "batch_replace": {**BY_CURSOR, "params": {"group": "{{each}}"}, "mode": "replace",
                      "for_each": {"values": GROUPS, "batch": 2}},
    "windows": {**BY_CURSOR, "params": {"since": "{{each.from}}", "before": "{{each.to}}"},
                "incremental": {"field": "at", "start": "2020-01-01T00:00:00Z"},
                "for_each": {"windows": {"from": "{{since}}", "to": "2020-01-04", "step": "1d"}}},
    "literal_key": {**BY_LINK, "headers": {"X-Auth-Token": "written-out-in-a-header"},
                    **incremental(api_key="written-out-in-the-job",
                                  region="{{env.SOURCE_REGION}}")},
    "sealed_link": {**BY_LINK, **incremental(key="{{secret.SOURCE_KEY}}")},
}
JOB = {"base_url": ORIGIN,
       "tables": {name: {"url": f"/{name}", "key": "id", **SETTINGS[name]} for name in SETTINGS}}


def records_of(table, edition, group=0):
    removed = REMOVED[edition] if SETTINGS[table].get("mode") == "replace" else []
    return [{"id": group * 100 + n, "group": group, "v": f"é{changed}", "price": n + 0.5,
             "code": f"00{n}", "at": f"2020-01-0{changed}T0{n}:{group}0:00Z"}
            for n, changed in EDITIONS[edition].items() if n not in removed]


def line_of(request):
    """All of a request that depends on what the database remembers."""
    validators = [f"{name}: {request.headers[name]}"
                  for name in ("If-None-Match", "If-Modified-Since") if name in request.headers]
    return " ".join([request.target.removeprefix(ORIGIN), *validators])


class Source:
    """A handler that serves .edition."""

    def __init__(self, edition):
        self.edition = edition

    def records(self, table, groups=None):
        """All that the table should hold, or the part that belongs to these for_each items."""
        for_each = SETTINGS[table].get("for_each", {})
        if "table" in for_each:
            # A parent's children change when it does.
            parents = EDITIONS[self.edition]
            return [record for group in groups or parents
                    for record in records_of(table, parents[group], group)]
        return [record for group in groups or for_each.get("values", [0])
                for record in records_of(table, self.edition, group)]

    def __call__(self, request):
        table, query = request.path[1:], request.query
        groups = [int(group) for group in query.get("group", "").split(",") if group]
        records = [record for record in self.records(table, groups)
                   if query.get("since", "") <= record["at"] < query.get("before", "9")]
        if table in ("etag", "last_modified"):
            return self.unless_known(request, table, records)
        if table == "numbered":
            start = (int(query["page"]) - 1) * PAGE_SIZE
            return {"items": records[start:start + PAGE_SIZE], "total": len(records)}

        rest = [record for record in records if record["id"] > int(query.get("after", "k0")[1:])]
        page = rest[:PAGE_SIZE]
        after = f"k{page[-1]['id']}" if rest[PAGE_SIZE:] else None
        link = f'<{ORIGIN}/{table}?{urlencode({**query, "after": after})}>; rel="next"'
        if table == "csv":
            rows = [page[0].keys(), *(record.values() for record in page)]
            body = "".join(",".join(map(str, row)) + "\n" for row in rows)
        else:
            body = {"items": page, "next": after}
        return Reply(body, headers={"Link": link} if after else {})

    def unless_known(self, request, table, records):
        given, asked, value = {
            "etag": ("ETag", "If-None-Match", f'"edition-{self.edition}"'),
            "last_modified": ("Last-Modified", "If-Modified-Since",
                              f"Mon, 06 Jan 2020 0{self.edition}:00:00 GMT"),
        }[table]
        if request.headers.get(asked) == value:
            return Reply(b"", 304, {given: value})
        return Reply({"items": records}, headers={given: value})
