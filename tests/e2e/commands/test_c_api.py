"""The examples of the public headers, which see only the shared library."""
import signal

from harness import BUILD, wait_until
from servers import chain, script

EXAMPLES = BUILD / "contrib/examples"


def test_collect_reports_events_pauses_and_resumes(pawl, serve):
    server = serve(script(chain(2), lambda request: server.stall(), chain(2)))
    pawl.program = EXAMPLES / "collect"
    pawl.table(server.url)
    process = pawl.spawn(pawl.job_file)
    wait_until(lambda: len(server.requests) == 2)
    process.send_signal(signal.SIGINT)
    assert "items: paused" in pawl.finish(process, expect=75).stdout
    events = pawl.call(pawl.job_file).stdout
    assert "records so far" in events and events.endswith("items: done, 2 rows\n")
    assert pawl.ids() == [1, 2]


def test_collect_explains_a_bad_job(pawl):
    pawl.program = EXAMPLES / "collect"
    pawl.job({"items": {"ulr": "x"}})
    assert "ulr" in pawl.call(pawl.job_file, expect=78).stderr


def waiting_for_a_file(pawl):
    pawl.program = EXAMPLES / "retry"
    process = pawl.spawn("awaited")
    assert process.stderr.readline().startswith("attempt 1: awaited: No such file")
    return process


def test_retry_goes_on_until_it_succeeds(pawl):
    process = waiting_for_a_file(pawl)
    (pawl.folder / "awaited").touch()
    assert pawl.finish(process).stdout.startswith("found on attempt")


def test_retry_can_be_cancelled(pawl):
    process = waiting_for_a_file(pawl)
    process.send_signal(signal.SIGINT)
    pawl.finish(process, expect=75)


def test_retry_stops_at_an_error_that_cannot_improve(pawl):
    pawl.program = EXAMPLES / "retry"
    (pawl.folder / "plain").touch()
    assert pawl.call("plain/x", expect=69).stderr == "attempt 1: plain/x: Not a directory\n"
