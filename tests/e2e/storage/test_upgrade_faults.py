"""Fails each operation of the run that upgrades a database. Afterwards the format and each table
are wholly old or wholly new, and the next run ends the release's rounds without starting one anew.

As in test_faults.py, `contrib/dev test faults` tries all the points, and the default a sample."""
import functools
import random
import signal
import sqlite3
from contextlib import closing

import pytest
from faults.disk import Disk
from faults.trial import Trial, read_image, write_image
from storage.formats.kept import TIMES, collected, format_of
from test_faults import fail_each, try_points  # noqa: F401

# The run that meets the faults upgrades all tables, but collects just this one, to be short.
COLLECTED = "item_replace"


class UpgradeTrial(Trial):
    def __init__(self, collector, release):
        pawl = collector.pawl
        pawl.start = functools.partial(pawl.start, "--table", COLLECTED)
        self.collector = collector
        self.requests = release.recorded["midway"]["next_run"]["requests"]
        self.finished = release.tables("finished", without=TIMES)
        super().__init__(pawl, collector, lambda *_: release.restore("midway", pawl))

    def inspect(self, image):
        write_image(self.copy, image)
        with closing(sqlite3.connect(self.copy / self.pawl.db.name)) as db:
            db.execute("PRAGMA synchronous = OFF")
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            return {"format": format_of(db), "tables": collected(db, without=TIMES)}

    def check_whole(self, image):
        for part, state in self.inspect(image).items():
            assert state in (self.old[part], self.new[part]), f"neither old nor new: {part}"

    def check_converges(self, image=None):
        if image is not None:
            write_image(self.folder, image)
        promoted = self.inspect(read_image(self.folder))["tables"] != self.old["tables"]
        self.server.requests.clear()
        self.pawl.call("run", self.pawl.job_file)
        requests, expected = self.collector.requests(), dict(self.requests)
        asked, unfinished = requests.pop(COLLECTED, []), expected.pop(COLLECTED)
        assert promoted or set(asked) <= set(unfinished), "its round started again"
        assert requests == expected
        self.pawl.call("run", self.pawl.job_file, "--table", "batch_replace")  # its second look
        assert self.inspect(read_image(self.folder)) == {**self.new, "tables": self.finished}


@pytest.fixture
def trial(collector, release):
    return UpgradeTrial(collector, release)


def test_no_moment_shows_half_an_upgrade(trial):
    disk = Disk(trial.start)
    for words, data in trial.events:
        disk.play(words, data)
        # SQLite writes a frame's header and its page apart, and only the page can end a commit.
        if words[0] == "write" and len(data) > 512:
            trial.check_whole(disk.cached())
    trial.check_durable(trial.events)


@pytest.mark.parametrize("kind, lasting, statuses", [
    pytest.param("crash", False, [-signal.SIGKILL], id="crash"),
    pytest.param("error", False, [0, 74], id="io_error"),
    pytest.param("error", True, [0, 74], id="lasting_io_error"),
    pytest.param("full", True, [0, 74], id="full_disk"),
])
def test_a_fault_loses_nothing(trial, try_points, kind, lasting, statuses):  # noqa: F811
    def check_exit(outcome):
        assert outcome.status in statuses, outcome

    fail_each(trial, try_points, check_exit, kind=kind, lasting=lasting)


def test_a_power_cut_loses_nothing(trial, try_points):  # noqa: F811
    def attempt(point):
        moment, torn = point
        disk = Disk(trial.start, trial.events[:moment])
        image = disk.torn(random.Random(moment)) if torn else disk.synced()
        trial.check_whole(image)
        trial.check_converges(image)

    try_points([(moment + 1, torn) for moment in range(len(trial.events)) for torn in (0, 1)],
               attempt)
