"""Collects, row for row, from servers that others wrote."""
import pytest

from external import FIELDS, datasette, json_server  # noqa: F401

pytestmark = pytest.mark.external

COUNTED = {"total": "header:X-Total-Count"}
WALKS = {
    "datasette by token": ("datasette", {
        "params": {"_shape": "objects", "_size": 1000},
        "records": "$.rows",
        "paginate": {"type": "cursor", "next": "$.next", "param": "_next"},
    }),
    "datasette by link": ("datasette", {"params": {"_shape": "array", "_size": 1000}}),
    "json-server by page": ("json_server", {
        "params": {"_limit": 100},
        "paginate": {"type": "page", "param": "_page"},
    }),
    "json-server by offset": ("json_server", {
        "params": {"_limit": 100},
        "paginate": {"type": "offset", "param": "_start"},
    }),
    "json-server by offset in parallel": ("json_server", {
        "params": {"_limit": 100},
        "paginate": {"type": "offset", "param": "_start", **COUNTED},
        "concurrency": 4,
    }),
}


@pytest.mark.parametrize("name", WALKS)
def test_the_table_equals_the_servers_after_a_pause(pawl, request, name):
    fixture, settings = WALKS[name]
    service = request.getfixturevalue(fixture)
    pawl.table(service.url, **settings)
    pawl.run("--max-pages", 20, expect=75)
    assert pawl.summary()["inserted"] == len(service.rows)
    assert pawl.query(f"SELECT {', '.join(FIELDS)} FROM items ORDER BY id") == service.rows
