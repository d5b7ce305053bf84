"""A for_each.sql that never ends can be stopped like any other work."""
import time

import pytest

from harness import wait_until

FOR_EVER = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.mark.parametrize("select", ["SELECT max(i) AS id FROM n", "SELECT i AS id FROM n"],
                         ids=["no row", "endless rows"])
@pytest.mark.parametrize("stop", ["--max-time", "SIGTERM"])
def test_an_endless_query_is_paused_and_leaves_no_half_list(pawl, source, select, stop):
    def job(sql):
        source.job(for_each={"sql": sql}, params={"group": "{{each.id}}"})

    job(FOR_EVER + select)
    if stop == "SIGTERM":
        process = pawl.start()
        wait_until(pawl.db.with_suffix(".db-wal").exists)
        time.sleep(0.2)  # Nothing shows from outside that the query has begun.
        process.terminate()
    else:
        process = pawl.start("--max-time", "200ms")
    pawl.finish(process, expect=75, timeout=5)
    assert source.server.requests == []
    job("SELECT 'a' AS id")
    source.run()
    assert pawl.ids() == [1, 2]
