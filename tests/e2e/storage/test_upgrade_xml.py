"""An XML table of format 1 keeps the reading that it was filled with."""
from pathlib import Path

SCHEMA = Path(__file__).parents[3] / "schema" / "1.sql"
BODY = '<r xmlns:p="urn:p"><item><k> a </k><t>x</t><p:t>y</p:t><d>1 <b>2</b></d></item></r>'

# What pawl 0.1.0 stored of BODY.
STORED = """
PRAGMA user_version = 1;
INSERT INTO _pawl_tables
VALUES ('items', '["k"]', 5220659030221205957, 1, 1, '2027-01-04T17:29:23.931Z', 0, 0, 0, 0);
INSERT INTO _pawl_columns VALUES ('items', 'k', 0, 'k', 9, 0), ('items', '_raw', 0, '_raw', 1, 0),
  ('items', 't', 0, 't', 8, 0), ('items', 'd', 0, 'd', 8, 0);
CREATE TABLE items (k TEXT NOT NULL, t TEXT, d TEXT, _first_seen_at TEXT, _fetched_at TEXT,
  _round INTEGER, _hash INTEGER, _raw TEXT, PRIMARY KEY (k));
INSERT INTO items VALUES ('a', '["x","y"]', '{"b":2,"value":"1 2"}', '2027-01-04T17:29:23.930Z',
  '2027-01-04T17:29:23.930Z', 1, -7044714328851079896, NULL);
"""


def test_it_keeps_its_keys_and_values_until_it_is_dropped(pawl, serve):
    pawl.execute(SCHEMA.read_text() + STORED)
    stored = pawl.query("SELECT k, t, d FROM items")
    pawl.table(serve(lambda request: BODY).url, format="xml", records="xpath://item", key="k")
    advised = ["keeps the reading of XML" in pawl.run().stderr for _ in range(2)]
    assert advised == [True, False]
    assert pawl.query("SELECT k, t, d FROM items") == stored

    pawl.call("reset", pawl.job_file, "--drop")
    pawl.run()
    assert pawl.query("SELECT k, t, p_t, d FROM items") == [(" a ", "x", "y", "1 <b>2</b>")]
