"""baseline.py URL DATABASE: pawl's design, as a careful script would have it.

It keeps one connection open, stages each page in one WAL transaction, saves its cursor, and
promotes at the end. Each record is one JSON text, which is less work than pawl's typed columns.
"""
import json
import os
import sqlite3
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS items (key TEXT PRIMARY KEY, payload TEXT, fetched_at TEXT);
CREATE TABLE IF NOT EXISTS pending (key TEXT PRIMARY KEY, payload TEXT, fetched_at TEXT);
"""
OR_UPDATE = """
ON CONFLICT (key) DO UPDATE SET (payload, fetched_at) = (excluded.payload, excluded.fetched_at)
"""


def pages(host, path):
    with closing(HTTPConnection(host, timeout=30)) as connection:
        while path:
            connection.request("GET", path)
            page = json.load(connection.getresponse())
            path = page["next"]
            yield page


def collect(url, db, cursor_path):
    address = urlsplit(url)
    path = address.path
    if os.path.exists(cursor_path):
        with open(cursor_path) as saved:
            path = json.load(saved)

    encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
    for page in pages(address.netloc, path):
        rows = ((record["id"], encoder.encode(record)) for record in page["items"])
        db.executemany("INSERT INTO pending VALUES (?, ?, datetime())" + OR_UPDATE, rows)
        db.commit()
        with open(cursor_path, "w") as saved:
            json.dump(page["next"], saved)

    db.execute("INSERT INTO items SELECT * FROM pending WHERE 1" + OR_UPDATE)
    db.execute("DELETE FROM pending")
    db.commit()
    os.remove(cursor_path)


if __name__ == "__main__":
    with closing(sqlite3.connect(sys.argv[2])) as database:
        database.executescript(SCHEMA)
        collect(sys.argv[1], database, sys.argv[2] + ".cursor")
