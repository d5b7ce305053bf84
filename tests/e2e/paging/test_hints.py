"""A job without paginate stops at a reply that shows more pages, and at no other."""
import json

import pytest
from harness import Reply

SETTINGS = {
    "json": {"records": "$.orders"},
    "xml": {"format": "xml", "records": "xpath://order"},
    "jsonl": {"format": "jsonl", "records": "$.order", "empty": True},
    "csv": {"format": "csv"},
    "html": {"format": "html", "records": "css:li", "robots": False},
}


def orders(count):
    return [{"id": n} for n in range(count)]


def as_json(size=25, **members):
    return "json", size, Reply({"orders": orders(size), **members})


def as_xml(around, size=25):
    return "xml", size, Reply(around.format("".join(f'<order id="{n}"/>' for n in range(size))))


def as_lines(*lines):
    return "jsonl", 1, Reply("".join(json.dumps(line) + "\n" for line in lines))


def as_csv(status=200, size=25, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return "csv", size, Reply("id\n" + "".join(f"{n}\n" for n in range(size)), status, headers)


MORE = [
    ("$.total_count", as_xml('<orders total_count="116" offset="0" limit="25">{}</orders>')),
    ("$.orders.total", as_xml('<r><orders page="1" total="116">{}</orders></r>', 3)),
    ("$.a.orders.count", as_xml('<r><a><orders count="116">{}</orders></a></r>')),
    ("$.totalResults", as_xml('<r xmlns:o="urn:o"><o:totalResults>26</o:totalResults>{}</r>')),
    ("$.IsTruncated", as_xml("<r>{}<IsTruncated>true</IsTruncated></r>", 1)),
    ("$.HasMoreOrders", as_xml("<r><orders>{}</orders><HasMoreOrders>True</HasMoreOrders></r>")),
    ("$.paging.next", as_xml('<r>{}<paging><next href="?p=2"/></paging></r>')),
    ("$.NextToken", as_xml("<r>{}<NextToken>abc</NextToken></r>", 1)),
    ("$.ShouldDisplayLoadMore", as_json(ShouldDisplayLoadMore=True)),
    ("$.more_results_available", as_json(more_results_available=1)),
    ("$.hasMoreOrders", as_json(hasMoreOrders="true")),
    ("$.next", as_json(next=True)),
    ("$.count", as_json(3, count=8)),
    ("$.total", as_json(total=116)),
    ("$.meta.total", as_json(24, meta={"total": "116"})),
    ("$.numFound", as_json(numFound=116)),
    ("$.has_more", as_lines({"order": {"id": 0}}, {"has_more": True})),
    ("header:Next-Range", as_csv(206, Next_Range="id ]24..; max=25")),
    ("status 206", as_csv(206, 3)),
    ("status 206", as_csv(206, Content_Range="items 0-24/*")),
    ("header:X-Next-Page", as_csv(X_Next_Page=2)),
    ("header:X-Total", as_csv(size=3, X_Total=4)),
    ("header:X-WP-TotalPages", as_csv(X_WP_TotalPages=2)),
    ("header:X-Pagination-Has-More", as_csv(X_Pagination_Has_More="true")),
    ("header:X-Has-More", ("html", 1, Reply('<li id="0">a', headers={"X-Has-More": "1"}))),
]

WHOLE = {
    "a count that is met": as_xml('<orders total_count="25" offset="0" limit="25">{}</orders>'),
    "a false flag": as_xml("<r>{}<IsTruncated>false</IsTruncated><NextMarker/></r>"),
    "a last token": as_xml('<r><l>{}<resumptionToken completeListSize="25" cursor="0"/></l></r>'),
    "an offset of none": as_xml("<r>{}<nextOffset>-1</nextOffset></r>"),
    "counts in the records": ("xml", 1, Reply('<r><order id="0" total_count="9"/></r>')),
    "a detail record": ("xml", 1, Reply('<order id="0"><has_more>true</has_more></order>')),
    "the next thing": as_xml("<r>{}<next>/orders/8</next><count>7</count></r>", 1),
    "another list": as_xml('<r>{}<tag total_count="99"/><tag total_count="98"/></r>'),
    "an invoice in XML": as_xml('<invoice id="7">{}<total>1299</total></invoice>'),
    "an invoice": as_json(total=1299, currency="EUR"),
    "a cart": as_json(3, total=1299),
    "a count of something else": as_json(visits={"count": 900}),
    "a count beside one record": as_json(1, count=900),
    "a view's length": as_json(total_rows=900),
    "more of something else": as_json(hasMoreComments=True, noMoreResults=True, learnMore="/help"),
    "a flag that denies the count": as_json(count=116, canLoadMore=False),
    "a line with a record": as_lines({"order": {"id": 0}, "has_more": True}),
    "a whole range": as_csv(206, Content_Range="items 0-24/25"),
    "a last page's headers": as_csv(X_Next_Page="", X_Total=25, X_Total_Pages=1, X_Count=99),
}


@pytest.mark.parametrize("sign, case", MORE, ids=[sign for sign, _ in MORE])
def test_a_sign_of_more_pages_is_a_failure_until_one_page_is_meant(pawl, serve, sign, case):
    kind, size, reply = case
    server = serve(lambda request: reply)
    pawl.table(server.url, **SETTINGS[kind])
    assert f"the reply shows more pages ({sign})" in pawl.run(expect=65).stderr
    assert not pawl.has_table("items")
    pawl.table(server.url, paginate="none", **SETTINGS[kind])
    pawl.run()
    assert pawl.count() == size


@pytest.mark.parametrize("case", WHOLE.values(), ids=WHOLE)
def test_a_whole_reply_raises_no_alarm(pawl, serve, case):
    kind, size, reply = case
    pawl.table(serve(lambda request: reply).url, **SETTINGS[kind])
    pawl.run()
    assert pawl.count() == size


def test_init_follows_a_count_in_xml(pawl, serve):
    def handler(request):
        start = int(request.query.get("offset", 0))
        page = "".join(f"<order><id>{n}</id></order>" for n in range(start, min(start + 25, 116)))
        return Reply(f'<orders total_count="116">{page}</orders>',
                     headers={"Content-Type": "application/xml"})

    pawl.job_file.write_text(pawl.call("init", serve(handler).url + "/orders").stdout)
    pawl.run()
    assert pawl.ids("orders") == list(range(116))
