"""Standard descriptors that are closed, and readers that stop reading."""
import fcntl
import json
import os
import re
import signal
import time
from pathlib import Path

import pytest
from harness import BUILD, wait_until
from servers import chain, script


class FullPipe:
    """A pipe that takes no more until it is drained."""

    def __init__(self):
        self.reader, self.writer = os.pipe()
        self.size = fcntl.fcntl(self.writer, fcntl.F_SETPIPE_SZ, 4096)
        os.write(self.writer, b"\n" * self.size)

    def drain(self):
        """What was written after the filling, once the other writers have ended."""
        os.close(self.writer)
        self.writer = None
        with open(self.reader, closefd=False) as stream:
            return stream.read().removeprefix("\n" * self.size)


@pytest.fixture
def pipe():
    full = FullPipe()
    yield full
    os.close(full.reader)
    if full.writer:
        os.close(full.writer)


def catches_sigterm(process):
    caught = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{process.pid}/status").read_text())[1]
    return int(caught, 16) >> (signal.SIGTERM - 1) & 1


def closing(descriptors):
    return lambda: [os.close(descriptor) for descriptor in descriptors]


@pytest.mark.parametrize("closed", [(0, 1, 2), (0, 1), (1, 2), (1,), (2,)], ids=str)
@pytest.mark.parametrize("program", ["command", "library"])
def test_no_file_takes_the_place_of_a_closed_descriptor(pawl, serve, closed, program):
    def look(request):
        started = wait_until(lambda: pawl.processes)[0]
        seen.update(os.readlink(f"/proc/{started.pid}/fd/{number}") for number in closed)
        return chain(2)(request)

    seen = set()
    pawl.table(serve(look).url)
    arguments = ["run", pawl.job_file, "--json", "-v"]
    if program == "library":
        pawl.program, arguments = BUILD / "contrib/examples/collect", [pawl.job_file]
    pawl.finish(pawl.spawn(*arguments, preexec_fn=closing(closed)))
    assert seen == {"/dev/null"}
    assert (pawl.folder / "job.db.lock").read_bytes() == b""
    assert pawl.ids() == [1, 2]


@pytest.mark.parametrize("streams", [["stderr"], ["stdout"], ["stdout", "stderr"]], ids="+".join)
@pytest.mark.parametrize("stop", ["signal", "budget"])
def test_a_run_stops_though_nobody_reads(pawl, serve, pipe, streams, stop):
    server = serve(script(chain(2), lambda request: server.stall()))
    pawl.table(server.url)
    budget = ["--max-time", "1s"] if stop == "budget" else []
    unread = dict.fromkeys(streams, pipe.writer)
    process = pawl.spawn("run", pawl.job_file, "--json", *budget, **unread)
    wait_until(lambda: len(server.requests) == 2)
    if stop == "signal":
        process.send_signal(signal.SIGTERM)
    pawl.finish(process, expect=75, timeout=5)
    server.handler = chain(2)
    pawl.run()
    assert server.targets == ["/", "/?page=2", "/?page=2"]


@pytest.mark.parametrize("command", [["run", "-v"], ["check", "--fetch"]], ids=lambda c: c[0])
def test_a_signal_ends_a_write_that_is_already_waiting(pawl, serve, pipe, command):
    pawl.table(serve(chain(3)).url)
    process = pawl.spawn(*command, pawl.job_file, stdout=pipe.writer, stderr=pipe.writer)
    wait_until(lambda: catches_sigterm(process))
    time.sleep(0.5)
    assert process.poll() is None
    process.send_signal(signal.SIGTERM)
    pawl.finish(process, expect=75, timeout=5)


def test_a_slow_reader_loses_nothing(pawl, serve, pipe):
    pawl.table(serve(chain(60)).url)
    options = ["-v", "--log", "json", "--json", "--max-time", "1m"]
    process = pawl.spawn("run", pawl.job_file, *options, stdout=pipe.writer, stderr=pipe.writer)
    time.sleep(1.5)
    *log, summary = map(json.loads, pipe.drain().splitlines())
    pawl.finish(process)
    assert sum("HTTP 200" in line["message"] for line in log) == 60
    assert summary["tables"]["items"]["rows"] == 60


def test_a_summary_that_cannot_be_delivered_in_time_is_a_failure(pawl, serve, pipe):
    pawl.table(serve(chain(1)).url)
    process = pawl.spawn("run", pawl.job_file, "--json", "--max-time", "2s", stdout=pipe.writer)
    assert "cannot write the output" in pawl.finish(process, expect=74, timeout=10).stderr
    assert pawl.ids() == [1]


def test_repeated_runs_with_a_budget_go_on_though_nobody_reads(pawl, serve, pipe):
    server = serve(chain(1))
    pawl.table(server.url)
    pawl.spawn("run", pawl.job_file, "--every", "50ms", "--max-time", "1s", stderr=pipe.writer)
    wait_until(lambda: len(server.requests) >= 20, timeout=15)
    assert pawl.ids() == [1]
