"""A table that is one request asks whether it has changed."""
from email.utils import formatdate

import pytest

from harness import Reply

VALIDATORS = {
    "etag": ("ETag", "If-None-Match", ['W/"one"', 'W/"two"']),
    "date": ("Last-Modified", "If-Modified-Since",
             [formatdate(n, usegmt=True) for n in (1e9, 1.1e9)]),
}


class File:
    def __init__(self, kind="etag"):
        self.given, self.asked, self.tags = VALIDATORS[kind]
        self.bodies = ["id,v\n1,a\n2,a\n", "id,v\n1,b\n2,a\n"]
        self.version = 0

    def __call__(self, request):
        tag = self.tags[self.version]
        if request.headers[self.asked] == tag:
            return Reply(status=304)
        return Reply(self.bodies[self.version], headers={self.given: tag})


@pytest.mark.parametrize("kind", VALIDATORS)
def test_not_modified_is_a_round_that_changes_nothing(pawl, serve, kind):
    file = File(kind)
    server = serve(file)
    pawl.table(server.url, format="csv", mode="replace")
    pawl.run()
    before = pawl.query("SELECT * FROM items")
    pawl.run()
    pawl.run()
    assert pawl.query("SELECT * FROM items") == before and len(before) == 2
    file.version = 1
    assert pawl.summary()["updated"] == 1
    pawl.run()
    assert [request.headers[file.asked] for request in server.requests] == [
        None, *[file.tags[0]] * 3, file.tags[1]]


def test_a_round_that_failed_leaves_no_validator(pawl, serve):
    file = File()
    pawl.table(serve(file).url, format="csv")
    pawl.run()
    file.version, good, file.bodies[1] = 1, file.bodies[1], "id,v\n1,b\n,a\n"
    pawl.run(expect=65)
    file.bodies[1] = good
    assert pawl.summary()["updated"] == 1


def test_a_changed_job_or_a_dropped_table_is_fetched_in_full(pawl, serve):
    server = serve(File())
    pawl.table(server.url, format="csv")
    pawl.run()
    pawl.table(server.url, format="csv", columns={"w": "v"})
    pawl.run()
    assert pawl.column("SELECT w FROM items") == ["a", "a"]
    pawl.execute("DROP TABLE items")
    pawl.run()
    assert pawl.ids() == [1, 2]


def test_a_paged_table_is_never_conditional(pawl, serve):
    def pages(request):
        more = {} if request.query else {"Link": '<?page=2>; rel="next"'}
        return Reply([{"id": len(more)}], headers={"ETag": '"same"', **more})

    server = serve(pages)
    pawl.table(server.url)
    pawl.run()
    pawl.run()
    assert [request.headers["If-None-Match"] for request in server.requests] == [None] * 4


def test_a_file_that_may_change_again_within_its_second_is_fetched_again(pawl, serve):
    now = formatdate(usegmt=True)
    server = serve(lambda request: Reply([{"id": 1}], headers={"Date": now, "Last-Modified": now}))
    pawl.table(server.url)
    pawl.run()
    pawl.run()
    assert server.requests[1].headers["If-Modified-Since"] is None
