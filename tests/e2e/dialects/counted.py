"""APIs that page by number or offset, and give a count."""
from math import ceil

from harness import Reply

from .api import DAY, HOUR, MINUTE, PAGE, T0, Api, cut, pick, read, since, spell


class WordPress(Api):
    """A page too far is a 400, the filter is in the site's time, and a firewall answers in HTML."""

    name = "wordpress"
    probe = "/wp-json/wp/v2/posts?per_page=100&orderby=id&order=asc"
    fails_once_with = 65
    zone = -7

    def fill(self):
        self.posts = [self.post(n, "Post", T0 + n * DAY) for n in range(1, 13)]

    def post(self, n, title, at):
        form = "%Y-%m-%dT%H:%M:%S"
        return {"id": n, "title": {"rendered": title}, "modified": spell(at, form, self.zone),
                "modified_gmt": spell(at, form)}

    def answer(self, request):
        page = int(request.query.get("page", 1))
        if page == 4 and self.once("firewall"):
            return Reply("<html>Checking your browser</html>", 200, {"Content-Type": "text/html"})
        rows = since(self.posts, "modified", request.query.get("modified_after"))
        pages = ceil(len(rows) / PAGE)
        if page > max(pages, 1):
            return Reply({"code": "rest_post_invalid_page_number"}, 400)
        counts = {"X-WP-Total": len(rows), "X-WP-TotalPages": pages}
        return Reply(cut(rows, (page - 1) * PAGE)[0], headers=counts)

    def expected(self):
        return {"SELECT id, headline FROM posts":
                [(post["id"], post["title"]["rendered"]) for post in self.posts]}

    def changes(self):
        self.posts[0] = self.post(1, "Edited", read(self.posts[-1]["modified_gmt"]) + 5 * MINUTE)
        yield


class Ckan(Api):
    """Silently clamps the page size, and the datastore's next link never runs out."""

    name = "ckan"
    probe = "/api/3/action/package_search?rows=1000&sort=id+asc"

    def fill(self):
        self.packages = []
        for _ in range(14):
            self.publish()
        self.records = [{"_id": n, "code": f"{n:03}"} for n in range(1, 8)]

    def publish(self):
        n = len(self.packages)
        modified = spell(T0 + n * HOUR, "%Y-%m-%dT%H:%M:%S.123456")
        self.packages.append({"id": f"set-{n:02}", "metadata_modified": modified})

    def answer(self, request):
        query = request.query
        if request.path.endswith("/datastore_search"):
            start = int(query.get("offset", 0))
            result = {"records": cut(self.records, start)[0],
                      "_links": {"next": f"{request.path}?offset={start + PAGE}"}}
        else:
            oldest = query["fq"].split("[")[1].split()[0] if "fq" in query else None
            rows = since(self.packages, "metadata_modified", oldest)
            result = {"count": len(rows), "results": cut(rows, query.get("start"))[0]}
        return {"success": True, "result": result}

    def expected(self):
        return {"SELECT id FROM packages": pick(self.packages, "id"),
                "SELECT _id, code FROM records": pick(self.records, "_id", "code")}

    def changes(self):
        self.publish()
        yield


class WorldBank(Api):
    """The root is [metadata, records]; counts are strings, no data is null, an error is a 200, and
    old years get revised."""

    name = "world-bank"
    probe = "/v2/country/all/indicator/SP.POP.TOTL?format=json&per_page=1000"
    fails_once_with = 76

    def fill(self):
        self.rows = [{"indicator": {"id": "SP.POP.TOTL"}, "country": {"id": country},
                      "date": str(year), "value": year * 1000 if year < 2023 else None}
                     for country in ("NA", "NO") for year in range(2019, 2024)]

    def answer(self, request):
        page = int(request.query.get("page", 1))
        if request.query.get("format") != "json":
            return Reply("<wb:data/>", headers={"Content-Type": "text/xml"})
        if page == 4 and self.once("error"):
            return [{"message": [{"id": "199", "key": "Unexpected error"}]}]
        rows = [row for row in self.rows if request.path.endswith(row["indicator"]["id"])]
        counts = {"page": page, "pages": str(ceil(len(rows) / PAGE)), "total": str(len(rows))}
        return [counts, cut(rows, (page - 1) * PAGE)[0] or None]

    def expected(self):
        return {"SELECT indicator_id, country_id, date, value FROM observations": [
            (row["indicator"]["id"], row["country"]["id"], row["date"], row["value"])
            for row in self.rows
        ]}

    def changes(self):
        self.rows[0]["value"] = 12.5
        yield
