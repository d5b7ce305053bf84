"""The source's replies: lists, pages and cursors, with the faults applied."""
from dataclasses import dataclass

from .clock import START
from .config import PASS_OVER
from .server import Reply
from .source import WHOLE

REFUSED_TEXT = "refused"  # the user's trigger takes no row with this text

FAILURES = {
    "status_500": Reply({"message": "oops"}, 500),
    "status_403": Reply({"message": "forbidden"}, 403),
    "reset": Reply(None, broken="reset"),
    "cut_body": Reply({"records": []}, broken="cut"),
    "broken_json": Reply(b'{"records": [{"id": '),
    "error_page": Reply({"records": None, "error": "timeout"}),
}

# A cursor is one of these letters, its generation, and the sort key of the record before it.
NEXT_PAGE, BOOKMARK = "c", "b"

NOT_FOUND = {"status_404": 404, "status_410": 410, "access_lost": 404}


@dataclass
class Query:
    path: str
    filters: tuple  # the parameters that are the same for each page
    items: tuple
    since: int
    window: tuple
    position: object  # a count of records, or a cursor; false on the first page

    @classmethod
    def parse(cls, target, page_size):
        path, _, text = target.partition("?")
        pairs = [tuple(pair.split("=")) for pair in text.split("&") if pair]
        values = dict(pairs)
        items = values["item"].split("%2C") if "item" in values else path.split("/")[2:]
        position = values.get("after") or int(values.get("offset", 0))
        return cls(
            path, tuple(pair for pair in pairs if pair[0] not in ("after", "offset", "page")),
            tuple(map(int, items)) or (WHOLE,), int(values.get("since", 0)),
            (int(values["from"]), int(values["to"])) if "from" in values else None,
            position or (int(values.get("page", 1)) - 1) * page_size)

    @property
    def is_later_page(self):
        return bool(self.position) and not str(self.position).startswith(BOOKMARK)

    @property
    def walk(self):
        return self.path, self.filters

    def link(self, name, value):
        return self.path + "?" + "&".join(map("=".join, (*self.filters, (name, str(value)))))

    def __str__(self):
        """Times are in hours, since the program's clock decides their last seconds."""
        def hour(seconds):
            return f"{(seconds - START) / 3600:.0f}h"

        words = [f"item {','.join(map(str, self.items))}"] if self.items != (WHOLE,) else []
        if self.since:
            words.append(f"since {hour(self.since)}")
        if self.window:
            words.append("..".join(map(hour, self.window)))
        return " ".join([*words, f"at {self.position}"])


class Api:
    def __init__(self, source, evidence, random):
        self.source, self.config, self.evidence = source, source.config, evidence
        self.random = random
        self.faults = []
        self.stored = {}  # the client's rows, by id
        self.expired = []  # for each past generation of cursors, the status that they now get
        self.horizon = 0  # an earlier "since" is refused
        self.struck = []  # the faults that shaped the last reply

    def expire(self, kind):
        if kind == "watermark_refused":
            self.horizon = self.source.now - 300
        else:
            refusal = self.random.choice((400, 403, 404, 410, 500))
            self.expired.append(refusal if kind == "cursor_refused" else 200)

    def outrun_horizon(self):
        """Gives each item a record from which a watermark can be had that is not refused."""
        fresh = set().union(*(record.owners for record in self.source.live()
                              if record.updated > self.horizon + 120))
        return [self.source.insert(item) for item in self.source.items if item not in fresh]

    def strikes(self, kind, items):
        """The fault of this kind that spoils this reply, if there is one."""
        for fault in self.faults:
            if fault.kind == kind and fault.shots > 0 and fault.item in (None, *items):
                fault.shots -= 1
                self.note(kind, items)
                return fault
        return None

    def note(self, kind, items):
        self.struck.append(kind)
        self.evidence.trouble(items)

    def answer(self, target):
        """The reply, and what was asked in a few words."""
        self.struck = []
        query = None if target == "/parents" else Query.parse(target, self.config.page_size)
        if self.strikes("outage", ()):
            reply = Reply({"message": "down"}, 503)
        elif self.strikes("long_wait", ()):
            reply = Reply({"message": "slow down"}, 429, "Retry-After: 3000\r\n")
        elif query:
            self.evidence.unchecked_ends.pop(query.walk, None)
            reply = self.refusal(query) or self.false_end(query) or self.page(query)
        else:
            reply = Reply([self.parent(item) for item in self.source.items])
        return reply, str(query or "parents")

    def parent(self, item):
        parent = {"id": item, "number": item, "revision": self.source.items[item]}
        if self.strikes("parent_lacks_field", [item]):
            self.evidence.hide([item])
            parent["number"] = None
        return parent

    def refusal(self, query):
        items = query.items
        if items[0] not in self.source.items:
            return Reply({"message": "no such parent"}, 404)
        for fault in self.faults:
            if fault.kind in FAILURES and self.strikes(fault.kind, items):
                return FAILURES[fault.kind]
            if fault.kind in NOT_FOUND and (struck := self.strikes(fault.kind, items)):
                self.evidence.note_not_found(items if struck.item is None else [struck.item])
                return Reply({"message": "not found"}, NOT_FOUND[fault.kind])
        if query.is_later_page and self.strikes("later_page_fails", items):
            return FAILURES["status_500"]
        if not query.position and self.strikes("end_rule", items):
            self.evidence.hide(items)
            return Reply({"message": "withheld"}, PASS_OVER)
        if 0 < query.since < self.horizon:
            self.note("watermark_refused", items)
            return Reply({"message": "since is too long ago"}, 400)
        return self.refuse_cursor(query) if self.config.opaque and query.position else None

    def refuse_cursor(self, query):
        generation = int(query.position[1:].split("_")[0])
        if generation == len(self.expired):
            return None
        status = self.expired[generation]
        self.note("cursor_gives_nothing" if status == 200 else "cursor_refused", query.items)
        if status in NOT_FOUND.values():
            self.evidence.note_not_found(query.items)
        return Reply({"records": [], "next": None} if status == 200 else {"message": "expired"},
                     status)

    def false_end(self, query):
        walk = self.evidence.passes[query.walk]
        if not query.is_later_page or not self.strikes("null_page", query.items):
            walk.nulls.discard(query.position)
            return None
        if query.position in walk.nulls:
            # A record that was sent may since have been edited, and so have moved past this end.
            key = self.sort_key(query)
            truth = sorted(self.matching(query), key=key)
            beyond = truth[self.start_of(query, truth, key):]
            self.evidence.out_of_sight.update(record.id for record in beyond)
            self.evidence.note_page(query, [], truth)
        elif {record.id for record in self.matching(query)} - walk.ids():
            self.evidence.unchecked_ends[query.walk] = str(query)
        walk.nulls.add(query.position)
        return Reply({"records": None})

    def matching(self, query):
        records = [record for record in self.source.listed.values()
                   if record.updated >= query.since and not record.owners.isdisjoint(query.items)]
        if query.window:
            start, end = query.window
            return [record for record in records if start <= record.created < end]
        return records

    def sort_key(self, query):
        order = self.config.order
        if self.strikes("oldest_first", query.items):
            self.evidence.hide(query.items)
            order = "oldest_first"
        return {
            "id": lambda record: (0, record.id),
            "rank": lambda record: (record.rank, record.id),
            "oldest_first": lambda record: (record.updated - START, record.sequence),
            "newest_first": lambda record: (START - record.updated, -record.sequence),
        }[order]

    def visible(self, query, records):
        if self.strikes("hides_all", query.items):
            return []
        if fault := self.strikes("hides_many", query.items):
            return [record for record in records if (record.id + fault.salt) % 7 > 2]
        if fault := self.strikes("hides_few", query.items):
            modulus = 6 if self.config.has_items else 14
            return [record for record in records if (record.id + fault.salt) % modulus]
        return records

    def start_of(self, query, records, key):
        if not (self.config.opaque and query.position):
            return query.position
        after = tuple(map(int, query.position.split("_")[1:]))
        return sum(key(record) <= after for record in records)

    def page(self, query):
        config, key = self.config, self.sort_key(query)
        truth = sorted(self.matching(query), key=key)
        shown = self.visible(query, truth)
        if shown is not truth:
            self.evidence.out_of_sight |= {record.id for record in truth if record not in shown}
        start = self.start_of(query, shown, key)
        if config.paging == "none" and len(shown) > 1:
            if self.strikes("unannounced_paging", query.items):
                return Reply({"records": [shown[0].sent()], "has_more": True})
        page = shown if config.paging == "none" else shown[start:start + config.page_size]
        more = start + len(page) < len(shown)
        odd_end = None if page else self.past_end(query, shown)
        self.evidence.note_page(query, page, truth[:truth.index(page[-1])] if more else truth)
        if odd_end:
            return odd_end

        reply = Reply({"records": self.spoil(query, page) if page else []})
        if config.total:
            reply.body["total"] = self.total(query, shown, start, len(page))
        if config.opaque:
            self.add_cursor(reply.body, query, key(page[-1]) if page else None, more)
        elif config.paging == "numbered_link" and more:
            link = query.link("page", start // config.page_size + 2)
            reply.headers = f'Link: <{link}>; rel="next"\r\n'
        return reply

    def add_cursor(self, body, query, last_key, more):
        place = "{}_{}_{}".format(len(self.expired), *last_key) if last_key else None
        place = place or (query.position and query.position[1:])
        cursor = (NEXT_PAGE if more else BOOKMARK) + place if place else None
        if cursor and self.config.paging == "link":
            cursor = query.link("after", cursor)
        body["next"] = cursor if more else None
        if self.config.incremental == "resume_from":
            body["resume"] = cursor

    def past_end(self, query, shown):
        """Only after a page that the client can tell was short."""
        pages = list(self.evidence.passes[query.walk].pages.values())
        if len(pages) < 2 or not 0 < len(pages[-1]) < len(pages[-2]):
            return None
        if fault := self.strikes("refusal_past_end", query.items):
            return Reply({"message": "no such page"}, (400, 404, 416)[fault.salt % 3])
        last = shown[-len(pages[-1]):]
        if {record.id for record in last} == pages[-1]:
            if self.strikes("repeat_past_end", query.items):
                return Reply({"records": [record.sent() for record in last], "total": len(shown)})
        return None

    def total(self, query, shown, start, size):
        if self.strikes("total_capped", query.items):
            return min(len(shown), self.config.page_size)
        if self.strikes("total_counts_down", query.items):
            return max(len(shown) - start, 0)
        if self.strikes("total_lower_bound", query.items):
            return min(len(shown), start + size)
        if self.strikes("total_too_high", query.items):
            self.evidence.hide(query.items)
            return len(shown) + 2
        return len(shown)

    def spoil(self, query, page):
        records = [record.sent() for record in page]
        if not self.faults:
            return records
        first, items = page[0], query.items
        if first.live and self.strikes("row_refused", items):
            records[0]["text"] = REFUSED_TEXT
        if self.strikes("unreadable_time", items):
            records[0]["updated"] = records[0]["created"] = "0000-00-00"
        if first.live and first.id in self.stored and self.strikes("error_as_record", items):
            records[0] = {"id": first.id, "error": "rate limited"}
        elif first.live and first.version > 1 and self.strikes("older_copy", items):
            records.append({**first.sent(first.version - 1), "updated": "2029-01-01T00:00:00Z"})
        if self.strikes("field_renamed", items):
            for record in records:
                record["offer"] = {"cost": record["offer"]["price"]}
        if len(page) > 3 and self.strikes("keys_collide", items):
            for record in records:
                record["id"] = first.id
        return records
