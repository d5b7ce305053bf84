"""A server of one file, which takes ranges as real ones do and can be made to misbehave."""
import json
import re
import zlib
from functools import cache

from harness import Raw

MIB = 1 << 20
LONG_AGO = "Fri, 01 Jan 2021 00:00:00 GMT"

# Few and long records make a large body that is quick to store.
RECORDS = 2400
FILLER = 4000

FORMATS = {
    "csv": {"format": "csv"},
    "jsonl": {"format": "jsonl"},
    "json": {"records": "$.data.items"},
    "xml": {"format": "xml", "records": "xpath:/list/item"},
}


def record(number, version):
    return {"id": number, "version": version, "text": f'é "{number}",\n'.ljust(FILLER, "x")}


@cache
def large(kind, version="a", ids=range(RECORDS)):
    records = [record(number, version) for number in ids]
    if kind == "json":
        return json.dumps({"before": "]", "data": {"items": records, "total": len(ids)}}).encode()
    if kind == "jsonl":
        return "".join(json.dumps(each) + "\n" for each in records).encode()
    if kind == "xml":
        item = "<item><id>{id}</id><version>{version}</version><text>{text}</text></item>"
        return f"<list>{''.join(item.format(**each) for each in records)}</list>".encode()
    rows = [f'''{r["id"]},{version},"{r["text"].replace('"', '""')}"\r\n''' for r in records]
    return ("id,version,text\r\n" + "".join(rows)).encode()


def check_rows(pawl, version="a", ids=range(RECORDS), table="items"):
    rows = pawl.query(f"SELECT id, version, text FROM {table} ORDER BY id")
    assert [row[:2] for row in rows] == [(number, version) for number in ids]
    assert all(row[2] == record(row[0], version)["text"] for row in rows)


class File:
    """stops holds, for each reply in turn, the share of the file at which it is cut, or at which it
    stalls if stalls is set. After the first stop, the file is next_body if there is one."""

    def __init__(self, body, stops=(), stalls=False, next_body=None, ranges=True, if_range=True,
                 validator="etag", headers=()):
        self.body, self.stops, self.stalls, self.next_body = body, [*stops], stalls, next_body
        self.ranges, self.if_range, self.validator = ranges, if_range, validator
        self.headers = dict(headers)
        self.starts = []

    def validators(self):
        tag = f'"{zlib.crc32(self.body)}"'
        return {
            "etag": {"ETag": tag},
            "date": {"Last-Modified": LONG_AGO.replace("2021", str(1980 + int(tag[1:-1]) % 40))},
            "weak": {"ETag": 'W/"same"', "Last-Modified": LONG_AGO},
            "stuck": {"ETag": '"same"'},
            "none": {},
        }[self.validator]

    def __call__(self, request):
        body, headers = self.body, {**self.validators(), **self.headers}
        asked = re.fullmatch(r"bytes=(\d+)-", request.headers.get("Range", ""))
        same = not self.if_range or request.headers.get("If-Range") in headers.values()
        start = int(asked[1]) if asked and self.ranges and same else 0
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
        headers["Content-Length"] = len(body) - start
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        head = f"HTTP/1.1 {206 if start else 200} -\r\nConnection: close\r\n{lines}\r\n".encode()
        self.starts.append(start)
        if not self.stops:
            return Raw([head, body[start:]])
        self.body = self.next_body or body
        return Raw([head, body[start:int(self.stops.pop(0) * len(body))], 60 * self.stalls])
