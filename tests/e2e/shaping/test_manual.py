"""The examples of docs/columns.md give what it says. In its blocks, a JSON array is what the source
sends from there on, an object is the table's settings, and a comment gives a query's rows."""
import json
import re

import pytest

from harness import ROOT


def examples():
    page = (ROOT / "docs/columns.md").read_text()
    records = settings = None
    for language, text in re.findall(r"```(json|sql)\n(.*?)```", page, re.DOTALL):
        if language == "sql":
            yield records, settings, re.findall(r"(?s)(.*?);\s+-- ([^\n]*)", text)
        elif text.startswith("["):
            records = text
        else:
            settings = json.loads(text)


@pytest.mark.parametrize("records, settings, queries", examples(), ids=lambda each: "")
def test_an_example_gives_the_rows_that_it_shows(pawl, serve, records, settings, queries):
    pawl.job({"orders": {"url": serve(lambda request: records).url, "key": "id", **settings}})
    assert "warning" not in pawl.run().stderr and queries
    for query, shown in queries:
        assert ", ".join("|".join(map(str, row)) for row in pawl.query(query)) == shown
