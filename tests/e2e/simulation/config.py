"""A seed's job, and the kind of API that it reads."""
from dataclasses import dataclass, fields

from .clock import DAY, START, iso

CHOICES = {
    "paging": ("link", "numbered_link", "cursor", "page", "offset", "none"),
    "total": (False, True),
    "mode": ("merge", "patch", "replace", "replace"),
    "deleted": (False, False, True),
    "each": ("none", "none", "values", "table", "only_changed", "only_changed", "sql", "windows",
             "batch"),
    "shared": (False, True),
    "incremental": ("none", "none", "none", "field", "field", "stop_at_seen", "resume_from"),
    "order": ("id", "rank", "newest_first", "oldest_first"),
}
ITEMS = (1, 2, 3, 4)
FIRST_RECORD_AT = START - 20 * DAY
PASS_OVER = 451  # the status for which the job has an "end" rule


@dataclass
class Config:
    paging: str
    total: bool
    mode: str
    deleted: bool  # the source reports deletions, as tombstones
    each: str
    shared: bool  # a record may belong to two items
    incremental: str
    order: str

    @classmethod
    def draw(cls, random):
        config = cls(**{name: random.choice(values) for name, values in CHOICES.items()})
        config.shared &= config.has_items
        if config.each == "windows" and config.incremental != "none":
            config.incremental = "field"
        if config.incremental == "stop_at_seen":
            config.order = "newest_first"
        if config.incremental == "resume_from":
            config.order, config.paging = "oldest_first", random.choice(("link", "cursor"))
            config.total = False  # a feed of changes has no count
        return config

    @property
    def traits(self):
        return [f"{field.name}={getattr(self, field.name)}" for field in fields(self)]

    @property
    def has_items(self):
        return self.each not in ("none", "windows")

    @property
    def has_parents(self):
        return self.each in ("table", "only_changed", "sql")

    @property
    def numbered(self):
        return self.paging in ("numbered_link", "page", "offset")

    @property
    def opaque(self):
        return self.paging in ("link", "cursor")

    @property
    def sends_since(self):
        return self.incremental == "field" and self.each != "windows"

    @property
    def follows_creation(self):
        """Its watermark is of the time of creation, so only a full round sees an edit."""
        return self.each == "windows" and self.incremental != "none"

    @property
    def always_full(self):
        return self.incremental == "none" and self.each != "only_changed"

    @property
    def page_size(self):
        return 7 if self.each == "none" else 5

    def job(self, url):
        tables = {}
        if self.has_parents:
            tables["parents"] = {"url": "/parents", "key": "id", "mode": "replace"}
        table = tables["records"] = {
            "url": "/records", "records": "$.records", "key": "id", "mode": self.mode,
            "columns": {"price": "$.offer.price"}, "params": {},
        }
        if self.deleted:
            table["deleted"] = "$.removed"
        self.add_paging(table)
        self.add_for_each(table)
        self.add_incremental(table)
        return {"base_url": url, "retry": {"delay": 0, "jitter": False}, "tables": tables}

    def add_paging(self, table):
        paginate = {
            "link": {"type": "link", "next": "$.next"},
            "numbered_link": {"type": "link"},
            "cursor": {"type": "cursor", "next": "$.next", "param": "after"},
            "page": {"type": "page", "param": "page"},
            "offset": {"type": "offset", "param": "offset"},
            "none": {"type": "none"},
        }[self.paging]
        if self.total:
            paginate["total"] = "$.total"
        if self.total or self.paging != "none":
            table["paginate"] = paginate

    def add_for_each(self, table):
        if self.each == "none":
            return
        first = "{{since}}" if self.follows_creation else iso(FIRST_RECORD_AT)
        table["for_each"] = {
            "values": {"values": ITEMS},
            "batch": {"values": ITEMS, "batch": 3},
            "table": {"table": "parents"},
            "only_changed": {"table": "parents", "only_changed": True},
            "sql": {"sql": "SELECT id, number FROM parents ORDER BY id"},
            "windows": {"windows": {"from": first, "step": "25d"}},
        }[self.each]
        if self.each == "windows":
            table["params"] = {"from": "{{each.from|epoch}}", "to": "{{each.to|epoch}}"}
            return
        table["rules"] = [{"when": {"status": PASS_OVER}, "then": "end"}]
        if self.has_parents:
            table["url"] = "/records/{{each.number}}"
        else:
            table["params"] = {"item": "{{each}}"}

    def add_incremental(self, table):
        if self.incremental == "none":
            return
        table["incremental"] = {
            "field": {"field": "updated"},
            "stop_at_seen": {"field": "updated", "stop_at_seen": True},
            "resume_from": {"resume_from": "$.resume"},
        }[self.incremental]
        if self.follows_creation:
            table["incremental"] = {"field": "created", "start": iso(FIRST_RECORD_AT)}
        if self.sends_since:
            table["params"]["since"] = "{{since|epoch}}"
