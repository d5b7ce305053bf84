"""APIs without paging, which take one request for each thing."""
from harness import Reply

from .api import TOKEN, Api, pick


class Census(Api):
    """The first row names the columns, no data is a 204, codes have leading zeros, and a bad key
    gets an HTML page with status 200."""

    name = "us-census"
    probe = f"/data/2022/acs/acs5?get=NAME,B01003_001E&for=county:*&in=state:01&key={TOKEN}"
    env = {"CENSUS_KEY": TOKEN}
    fails_once_with = 65

    def fill(self):
        self.rows = [[f"County {county}", people, state, county] for state in ("01", "02", "04")
                     for county, people in (("001", "58761"), ("003", "-666666666"))]

    def answer(self, request):
        state = request.query["in"].removeprefix("state:")
        if request.query["key"] != TOKEN or (state == "04" and self.once("key")):
            return Reply("<html>Invalid Key</html>", headers={"Content-Type": "text/html"})
        rows = [row for row in self.rows if row[2] == state]
        return [["NAME", "B01003_001E", "state", "county"], *rows] if rows else Reply(status=204)

    def expected(self):
        return {"SELECT year, NAME, B01003_001E, state, county FROM counties":
                [(2022, *row) for row in self.rows]}

    def changes(self):
        self.rows[0][1] = "58762"
        yield


class HackerNews(Api):
    """A list of bare ids that moves, and items that are null at first and change later."""

    name = "hacker-news"
    probe = "/v0/newstories.json"
    killed_at = 5

    def fill(self):
        self.newest = list(range(120, 100, -1))
        self.items = {n: {"id": n, "score": 1} for n in self.newest if n != 119}

    def answer(self, request):
        if request.path == self.probe:
            return self.newest
        return self.items.get(int(request.path.split("/")[-1].removesuffix(".json")))

    def while_killed(self):
        self.newest = [121, *self.newest[:-1]]

    def expected(self):
        return {"SELECT id, score FROM stories": pick(self.items.values(), "id", "score")}

    def changes(self):
        self.items.update({n: {"id": n, "score": 7} for n in (110, 119, 121)})
        yield
