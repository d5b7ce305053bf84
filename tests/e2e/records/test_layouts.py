"""CSV and XML as people and programs really write them, read with default settings."""
import pytest

from harness import Reply


def collect(pawl, serve, body, **settings):
    """Runs a table over body, and gives the warnings."""
    format = "xml" if body.startswith("<") else "csv"
    records = {"records": "xpath://item"} if format == "xml" else {}
    pawl.table(serve(lambda request: body).url, **{"format": format, **records, **settings})
    return warnings(pawl.run())


def warnings(result):
    return [line for line in result.stderr.splitlines() if "warning" in line]


def case(name, body, key, columns, rows, warning=None):
    return pytest.param(body, key, columns, rows, warning, id=name)


NO_HEADER = "12.5,7.25\n13.5,7.5\n14.25,6.75\n"
TOTALS = "name,amount\nAnn,5\nBob,6\nTotal,11\n"
UNITS = "name,weight\nunit,kg\nAnn,9\nBob,100\n"
EQUAL_ROWS = "date,shop,amount\n2024-01-02,Cafe,5\n2024-01-02,Cafe,5\n2024-01-03,Books,20\n"
PODCAST = """<?xml version="1.0"?>
<rss xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"
 xmlns:slash="http://purl.org/rss/1.0/modules/slash/"><channel>
<item><guid>a</guid><title>Ep. 1: Start</title><itunes:title>Start</itunes:title>
<comments>/1#c</comments><slash:comments>4</slash:comments></item>
<item><guid>b</guid><title>Trailer</title></item>
</channel></rss>"""


@pytest.mark.parametrize("body, key, columns, rows, warning", [
    case("no header", NO_HEADER, "_hash", "count(*)", [(2,)],
         'line 1 is taken for the header, but looks like data. If the file has no header, give '
         'the names of its columns in "fields"'),
    case("header ends in an empty name", "code,name,\n\n1,Ann,x\n2,Bob,y\n", "code",
         "code, name, column_3", [(1, "Ann", "x"), (2, "Bob", "y")]),
    case("comment as wide as the table", "# Source: Weather Office, Hill Station, 2026\n"
         "year,mean,unc\n1959,301.25,0.12\n1960,302.5,0.12\n", "year", "year, mean, unc",
         [(1959, 301.25, 0.12), (1960, 302.5, 0.12)]),
    case("two header rows", "north,,south,\nX,Y,X,Y\n1,9,1,20\n2,100,2,3\n", "X", "X, Y, X_2, Y_2",
         [(1, 9, 1, 20), (2, 100, 2, 3)]),
    case("units", UNITS, "name", "count(*)", [(3,)],
         'line 2 looks like a second row of the header, with words above numbers. It '
         'is kept as a record; "where"'),
    case("totals", TOTALS, "name", "sum(amount)", [(22,)],
         'line 4 looks like a row of totals. It is kept as a record; "where"'),
    case("padded footer", "id,name,amount\n1,Ann,5\n2,Bob,6\n,,\nSource: our survey,,\n", "id",
         "name, amount", [("Ann", 5), ("Bob", 6)], "line 5 looks like a note below the table"),
    case("equal rows", EQUAL_ROWS, "_hash", "count(*)", [(2,)], "record:position"),
    case("stray quotes", 'id\ttitle\tvotes\n1\t"Harbour\t5\n2\tHeat\t6\n3\tSingle 12"\t7\n'
         '4\tUp\t8\n', "id", "id, title",
         [(1, '"Harbour'), (2, "Heat"), (3, 'Single 12"'), (4, "Up")],
         "line 2 starts with a quote"),
    case("NUL", "id,name\n1,Ann\n2,Bo\0b\n", "id", "name", [("Ann",), ("Bob",)],
         "line 3 has a NUL"),
    case("podcast", PODCAST, "guid", "title, itunes_title, comments, slash_comments",
         [("Ep. 1: Start", "Start", "/1#c", 4), ("Trailer", None, None, None)]),
    case("entities of HTML", "<rss><channel>\n<item><guid>a</guid><title>Caf&eacute;&nbsp;news"
         "</title></item>\n<item><guid>b</guid><title>Fine</title></item>\n</channel></rss>",
         "guid", "title", [("Café\xa0news",), ("Fine",)], "line 2 has an entity of HTML"),
    case("bare ampersand", "<rss><channel>\n<item><guid>a</guid><title>AT&T</title></item>\n"
         "</channel></rss>", "guid", "title", [("AT&T",)], "line 2 has an &"),
    case("spaces in keys", "<r><item><Key>a</Key></item><item><Key>a </Key></item>"
         "<item><Key> a</Key></item><item><Key>\n  b\n</Key></item></r>", "Key", "Key",
         [(" a",), ("a",), ("a ",), ("b",)]),
    case("xml:base and XHTML", '<feed xml:base="http://site.test/a/"><item xml:base="b/"><id>x</id>'
         '<link href="c"/><content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">'
         '<p>1</p><h2>2</h2><p>3 <i>4</i></p></div></content></item></feed>', "id",
         "link ->> 'href', content",
         [("http://site.test/a/b/c", "<p>1</p><h2>2</h2><p>3 <i>4</i></p>")]),
])
def test_a_layout_is_handled_or_named(pawl, serve, body, key, columns, rows, warning):
    said = collect(pawl, serve, body, key=key)
    assert pawl.query(f"SELECT {columns} FROM items ORDER BY 1") == rows
    assert [warning in line for line in said] == ([True] if warning else []), said


@pytest.mark.parametrize("body, settings, column, total", [
    (NO_HEADER, {"fields": ["a", "b"], "key": "a"}, "b", 21.5),
    (TOTALS, {"key": "name", "where": {"path": "name", "not_equals": "Total"}}, "amount", 11),
    (UNITS, {"key": "name", "where": {"path": "name", "not_equals": "unit"}}, "weight", 109),
    (EQUAL_ROWS, {"columns": {"n": "record:position"}, "key": "n"}, "amount", 30),
], ids=["fields", "totals", "units", "position"])
def test_the_advice_in_a_warning_works(pawl, serve, body, settings, column, total):
    assert collect(pawl, serve, body, **settings) == []
    assert pawl.query(f"SELECT sum({column}), min(typeof({column}) != 'text') FROM items") == [
        (total, 1)]


def test_a_fault_on_every_page_is_one_warning_in_each_run(pawl, serve):
    def pages(request):
        page = int(request.query.get("page", 1))
        link = {"Link": f'<?page={page + 1}>; rel="next"'} if page < 4 else {}
        return Reply(f"<r><item id='{page}'>AT&T</item></r>", headers=link)

    pawl.table(serve(pages).url, format="xml", records="xpath://item", paginate={"type": "link"})
    for _ in range(2):
        assert ["line 1 has an &" in line for line in warnings(pawl.run())] == [True]
    assert pawl.column("SELECT value FROM items") == ["AT&T"] * 4
    assert pawl.column("SELECT warnings FROM _pawl_runs") == [1, 1]


SAMPLE = [["id", "name", "amount", "day"], ["1", "Zoë", "1234.5", "2026-01-15"],
          ["2", "Bob", "-7.25", "2026-02-03"]]


def saved(separator=",", end="\n", cell="{}", above="", below="", spell=None):
    rows = [[cell.format((spell or {}).get(text, text)) for text in row] for row in SAMPLE]
    return above + "".join(separator.join(row) + end for row in rows) + below


@pytest.mark.parametrize("body", [
    saved(";", "\r\n", above="\ufeffSales 2026;;;\r\n;;;\r\n"),
    saved("\t", "\r", cell='"{}"'),
    saved("|", cell=" {} ", below="Total||1227.25|\n"),
    saved(above="Who,,What,\n"),
    saved(";", spell={"1234.5": "1.234,5", "-7.25": "-7,25"}),
    saved(cell='"{}"', spell={"1234.5": "1,234.5", "-7.25": "\u22127.25"}),
    saved(spell={"2026-01-15": "15/01/2026", "2026-02-03": "03/02/2026"}),
    saved("\t", spell={"2026-01-15": "15 Jan 2026", "2026-02-03": "3 Feb 2026"}),
], ids=["title", "quoted tabs", "padded totals", "groups", "decimal comma", "thousands",
        "day first", "month names"])
def test_a_table_gives_the_same_rows_however_it_is_saved(pawl, serve, body):
    collect(pawl, serve, body)
    assert pawl.query("SELECT id, name, amount, day FROM items") == [
        (1, "Zoë", 1234.5, "2026-01-15"), (2, "Bob", -7.25, "2026-02-03")]


@pytest.mark.parametrize("column, expected", [("itunes:title", "short"), ("xpath:../last", "end")])
def test_a_large_feed_gives_every_record_its_context(pawl, serve, column, expected):
    item = "<item><id>{}</id><title>A&B</title><itunes:title>short</itunes:title>{}</item>\n"
    items = "".join(item.format(n, " " * 2000) for n in range(5000))
    said = collect(pawl, serve, f'<r xmlns:itunes="urn:i">{items}<last>end</last></r>',
                   columns={"c": column})
    assert pawl.query("SELECT count(*), title, itunes_title, c FROM items GROUP BY 2, 3, 4") == [
        (5000, "A&B", "short", expected)]
    assert len(said) == 1
