"""with_sqlite_utils.py URL DATABASE: the same collection with requests and sqlite-utils."""
import sys
from urllib.parse import urljoin

import requests
import sqlite_utils

url, path = sys.argv[1:]
database = sqlite_utils.Database(path)
database.enable_wal()
database.execute("PRAGMA synchronous = NORMAL")
with requests.Session() as session:
    while url:
        page = session.get(url, timeout=30).json()
        database["items"].insert_all(page["items"], pk="id", replace=True)
        url = page["next"] and urljoin(url, page["next"])
