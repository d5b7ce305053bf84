"""A disk that the kernel itself finds full."""
import os
import resource
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from feeds import records, upto
from files import MIB, File, check_rows, large
from harness import Raw, wait_until


ROOM = 120_000  # what a filled disk has left: enough for a page without records


class SmallFilesystem:
    """A tmpfs in a mount namespace of its own, reached through the process that holds that."""

    def __init__(self, pawl, size=8 << 20):
        script = f'mount -t tmpfs -o size={size} tmpfs "$0" && echo mounted && exec cat'
        place = pawl.folder / "disk"
        place.mkdir()
        self.holder = subprocess.Popen(["unshare", "-rm", "sh", "-c", script, place],
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if not self.holder.stdout.readline():
            self.close()
            pytest.skip("this user may not mount a tmpfs")
        self.pawl = pawl
        self.place = place
        self.folder = Path(f"/proc/{self.holder.pid}/root{place}")

    def start(self):
        enter = ["-t", self.holder.pid, "-U", "-m", "--preserve-credentials", self.pawl.program]
        program, self.pawl.program = self.pawl.program, "nsenter"
        process = self.pawl.spawn(*enter, "run", self.pawl.job_file, "--db", self.place / "job.db")
        self.pawl.program = program
        return process

    def fill(self, process):
        with open(self.folder / "filler", "wb") as filler:
            os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(self.folder).free - ROOM)

    def free(self):
        (self.folder / "filler").unlink()

    def show(self):
        """Copies the database to where the test reads it. SQLite would resolve the link away."""
        for suffix in ("", "-wal", "-shm"):
            shutil.copy(self.folder / f"job.db{suffix}", self.pawl.folder)

    def close(self):
        self.holder.communicate()


class FileSizeLimit:
    def __init__(self, pawl):
        self.start = pawl.start
        self.folder = pawl.folder
        self.free = self.show = self.close = lambda: None

    def fill(self, process):
        size = (self.folder / "job.db-wal").stat().st_size + ROOM
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, size))


@pytest.fixture(params=[SmallFilesystem, FileSizeLimit])
def disk(request, pawl):
    instance = request.param(pawl)
    yield instance
    instance.close()


def cursor_file(disk):
    return (disk.folder / "job.db.cursor.json").read_text()


@pytest.mark.parametrize("last_saved, staged", [("3", 3), ("9", 9)], ids=["page", "promotion"])
def test_a_full_disk_spoils_nothing(pawl, feed, disk, last_saved, staged):
    feed.rows = records(*upto(4), v="old")
    feed.job()
    pawl.finish(disk.start())

    # The last page is empty, so that it still fits, and it is the promotion that does not.
    def handler(request):
        if request.query.get("after") == last_saved:
            wait_until(lambda: f'"cursor": {last_saved},' in cursor_file(disk))
            disk.fill(wait_until(lambda: started)[0])
        page = feed(request).body
        return {**page, "next": page["items"][-1]["id"] if page["items"] else None}

    feed.rows = records(*upto(9), v="new" * 20_000)
    feed.server.handler = handler
    started = []
    started.append(disk.start())
    assert "space" in pawl.finish(started[0], expect=74).stderr
    disk.show()
    assert pawl.column("PRAGMA integrity_check") == ["ok"]
    assert pawl.query("SELECT id, v FROM items") == [(n, "old") for n in upto(4)]
    assert pawl.count("items_staging") == staged

    disk.free()
    feed.server.handler = feed
    feed.server.requests.clear()
    pawl.finish(disk.start())
    assert feed.asked("after") == (["3", "6"] if staged == 3 else [])
    disk.show()
    assert pawl.query("SELECT id, length(v) FROM items") == [(n, 60_000) for n in upto(9)]


def test_a_body_that_is_longer_than_the_free_space_is_refused_at_once(pawl, serve):
    head = b"HTTP/1.1 200 OK\r\nContent-Length: 1000000000\r\n\r\n"
    pawl.table(serve(lambda request: Raw([head, large("csv")[:MIB], 60])).url, format="csv")
    with closing(SmallFilesystem(pawl, 64 * MIB)) as disk:
        assert "would fill the disk: 953 MiB" in pawl.finish(disk.start(), expect=65).stderr


def test_a_large_body_stops_before_the_disk_is_full_and_goes_on_later(pawl, serve):
    file = File(large("csv"))
    pawl.table(serve(file).url, format="csv")
    with closing(SmallFilesystem(pawl, 80 * MIB)) as disk:
        (disk.folder / "filler").write_bytes(bytes(46 * MIB))
        assert "would fill the disk" in pawl.finish(disk.start(), expect=74).stderr
        assert shutil.disk_usage(disk.folder).free > 16 * MIB
        disk.free()
        pawl.finish(disk.start())
        disk.show()
    assert file.starts[1] > MIB
    check_rows(pawl)
