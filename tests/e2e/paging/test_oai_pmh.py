"""Harvests a simulated OAI-PMH repository."""
import pytest

from harness import Reply

ERROR = "xpath:/OAI-PMH/error/@code"


class Repository:
    def __init__(self):
        self.records = {n: (f"2020-01-{n:02}T00:00:00Z", f"Title {n}") for n in range(1, 8)}
        self.epoch = 0  # tokens of another have expired
        self.busy = False

    def record(self, n):
        stamp, title = self.records[n]
        header = f"<identifier>oai:test:{n}</identifier><datestamp>{stamp}</datestamp>"
        if title is None:
            return f'<record><header status="deleted">{header}</header></record>'
        return (f'<record><header>{header}</header><metadata><oai_dc:dc xmlns:oai_dc="urn:oai_dc" '
                f'xmlns:dc="urn:dc"><dc:title>{title}</dc:title></oai_dc:dc></metadata></record>')

    def answer(self, query):
        if "resumptionToken" in query:
            assert set(query) == {"verb", "resumptionToken"}
            epoch, start, since = query["resumptionToken"].split("&+")
            if int(epoch) != self.epoch:
                return '<error code="badResumptionToken"/>'
        else:
            assert query["metadataPrefix"] == "oai_dc"
            start, since = 0, query.get("from", "")
        found = [n for n, (stamp, _) in self.records.items() if stamp >= since]
        if not found:
            return '<error code="noRecordsMatch">None</error>'
        end = int(start) + 3
        token = f"{self.epoch}&amp;+{end}&amp;+{since}" if end < len(found) else ""
        return (f"<ListRecords>{''.join(map(self.record, found[int(start):end]))}"
                f'<resumptionToken cursor="{start}">{token}</resumptionToken></ListRecords>')

    def __call__(self, request):
        if self.busy:
            self.busy = False
            return Reply(status=503, headers={"Retry-After": "1"})
        return ('<?xml version="1.0"?>\n<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">'
                f"{self.answer(request.query)}</OAI-PMH>")


@pytest.fixture
def server(pawl, serve):
    server = serve(Repository())
    pawl.table(
        server.url,
        params={"verb": "ListRecords", "metadataPrefix": "oai_dc", "from": "{{since}}"},
        format="xml",
        records="xpath://ListRecords/record",
        key="identifier",
        columns={"identifier": "$.header.identifier", "title": "xpath:.//dc:title"},
        paginate={"type": "cursor", "next": "xpath://resumptionToken",
                  "param": "resumptionToken", "keep": ["verb"]},
        empty={"path": ERROR, "equals": "noRecordsMatch"},
        rules=[{"when": {"path": ERROR, "equals": "badResumptionToken"}, "then": "restart"}],
        deleted={"path": "$.header.status", "equals": "deleted"},
        incremental={"field": "$.header.datestamp"},
    )
    return server


def assert_harvested(pawl, repository):
    assert pawl.query("SELECT identifier, title FROM items ORDER BY 1") == [
        (f"oai:test:{n}", title) for n, (_, title) in repository.records.items() if title]


def test_later_harvests_bring_changes_and_deletions(pawl, server):
    repository = server.handler
    repository.busy = True
    pawl.run()
    assert_harvested(pawl, repository)
    assert len(server.requests) == 4 and server.requests[1].at - server.requests[0].at >= 1

    repository.records |= {2: ("2020-02-01T00:00:00Z", None), 3: ("2020-02-02T00:00:00Z", "New")}
    pawl.run()
    assert server.requests[4].query["from"] == "2020-01-06T23:59:00Z"
    assert_harvested(pawl, repository)


def test_no_records_match_is_an_empty_success(pawl, server):
    pawl.run()
    server.handler.records = {}
    assert pawl.summary()["deleted"] == 0
    assert pawl.count() == 7


def test_an_expired_token_restarts_the_harvest(pawl, server):
    pawl.run("--max-pages", 1, expect=75)
    server.handler.epoch += 1
    pawl.run()
    assert_harvested(pawl, server.handler)


def test_any_other_error_fails(pawl, server):
    server.handler = lambda request: '<OAI-PMH><error code="badArgument"/></OAI-PMH>'
    pawl.run(expect=65)
    assert not pawl.has_table("items")
