"""Restores the databases that make.py kept, and reads a database for comparison with them."""
import json
import sqlite3
from contextlib import closing
from pathlib import Path

from .source import JOB

TIMES = ("_first_seen_at", "_fetched_at", "_valid_from", "_valid_to")


class Release:
    """The databases of one released version."""

    def __init__(self, folder):
        self.folder = folder
        self.recorded = json.loads((folder / "recorded.json").read_text())

    def __str__(self):
        return self.folder.name

    def sql(self, state):
        return (self.folder / f"{state}.sql").read_text(encoding="utf-8")

    def restore(self, state, pawl):
        """Leaves the job, the database and the cursor file as the release had them."""
        recorded = self.recorded[state]
        pawl.job_file.write_text((self.folder / "job.json").read_text())
        pawl.cursor_file.write_text(recorded["cursor_file"])
        pawl.execute(f"""PRAGMA synchronous = OFF; PRAGMA page_size = 16384; {self.sql(state)}
                     PRAGMA user_version = {recorded["user_version"]}; PRAGMA journal_mode = WAL""")

    def tables(self, state, **options):
        with closing(sqlite3.connect(":memory:")) as db:
            db.executescript(self.sql(state))
            return collected(db, **options)


RELEASES = [Release(path.parent) for path in sorted(Path(__file__).parent.glob("*/recorded.json"))]


def collected(db, without=()):
    """The rows of the job's tables and their history, as text so that 1 and 1.0 differ."""
    tables = {}
    for table in [name + suffix for name in JOB["tables"] for suffix in ("", "_history")]:
        columns = db.execute("SELECT name FROM pragma_table_info(?) ORDER BY name", [table])
        names = [name for name, in columns if name not in without]
        if names:
            rows = db.execute(f"""SELECT "{'", "'.join(names)}" FROM {table}""")
            tables[table] = sorted(repr(dict(zip(names, row))) for row in rows)
    return tables


def tables_of(pawl, **options):
    with closing(sqlite3.connect(f"file:{pawl.db}?mode=ro", uri=True)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return collected(db, **options)


def format_of(db):
    """The format's number, and the definitions of pawl's own tables."""
    own = "SELECT name, sql FROM sqlite_schema WHERE tbl_name GLOB '_pawl_*' ORDER BY name"
    return db.execute("PRAGMA user_version").fetchall() + db.execute(own).fetchall()
