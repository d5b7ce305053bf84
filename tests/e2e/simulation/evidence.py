"""What the API's replies allowed a client to conclude.

Where it is unclear what the client kept, as after a kill, the doubt goes in the client's favour."""
from collections import defaultdict

ANSWERS_UNTIL_GONE = 4


class Pass:
    """The pages that a walk has been sent since its first."""

    def __init__(self):
        self.pages = {}  # ids by position, in the order of sending
        self.nulls = set()  # positions whose last reply had null for the records

    def add(self, position, ids):
        """A page that is sent again takes the place of the old one, and of all that followed."""
        if not position:
            self.pages.clear()
        elif isinstance(position, int):
            self.pages = {at: page for at, page in self.pages.items() if at < position}
        while position in self.pages:
            self.pages.popitem()
        self.pages[position] = ids

    def ids(self):
        return set().union(*self.pages.values())


class Evidence:
    def __init__(self, source):
        self.source = source
        self.passes = defaultdict(Pass)
        self.known = set()  # (item, id) that the client has surely stored
        self.misses = defaultdict(dict)  # id -> item -> the runs in which a pass left it out
        self.convincing = set()  # (item, id) of which one miss may be believed
        self.not_found = defaultdict(set)  # item -> the runs in which it answered 404 or 410
        self.out_of_sight = set()  # ids that a client may have passed for good reason
        self.troubled_in = defaultdict(lambda: -1)  # item -> the last run that went badly for it
        self.last_answer = -1  # the last run that was sent a page
        self.begin_run(0)

    def begin_run(self, run):
        self.run = run
        self.sent = set()  # (item, id)
        self.answered = set()
        self.missing = set()
        self.unchecked_ends = {}  # by walk: a false end after which nothing more was asked

    def trouble(self, items):
        for item in items:
            self.troubled_in[item] = self.run

    def hide(self, items):
        """The client was told to look no further at these items."""
        self.out_of_sight.update(record.id for record in self.source.records.values()
                                 if not record.first_owners.isdisjoint(items))

    def note_not_found(self, items):
        self.missing.update(items)
        for item in items:
            self.not_found[item].add(self.run)
        gone = [item for item in items if self.is_gone(item)]
        if gone:
            self.hide(gone)
            self.known = {(item, id) for item, id in self.known if item not in gone}

    def is_gone(self, item):
        return self.source.config.has_items and len(self.not_found[item]) >= ANSWERS_UNTIL_GONE

    def note_page(self, query, page, behind):
        """behind are the records that the walk should have had by the end of this page."""
        config, walk = self.source.config, self.passes[query.walk]
        walk.add(query.position, {record.id for record in page})
        self.answered.update(query.items)
        self.last_answer = self.run
        self.sent.update((item, record.id) for record in page
                         for item in record.owners.intersection(query.items))
        seen = walk.ids()
        convincing = not config.numbered and (seen or not config.has_items)
        for record in behind:
            if record.id not in seen:
                for item in record.owners.intersection(query.items):
                    self.misses[record.id].setdefault(item, set()).add(self.run)
                    if convincing:
                        self.convincing.add((item, record.id))

    def settle(self):
        """After a run that left nothing open or owed, what it was sent outweighs older replies."""
        self.known |= self.sent
        for item in self.answered - self.missing:
            self.not_found[item].clear()
        for item, id in self.sent:
            misses = self.misses.get(id, {})
            if self.run not in misses.get(item, ()):
                misses.pop(item, None)
                self.convincing.discard((item, id))

    def looks_against(self, record):
        """How far the client may believe that a live record is deleted: "confirmed", "convincing"
        if that rests on one clean look, "once" if on one doubtful look, or "none"."""
        grades = ["confirmed"]
        for item in record.owners:
            looks = len(self.misses.get(record.id, {}).get(item, ()))
            unknown = len(record.first_owners) > 1 and (item, record.id) not in self.known
            if looks > 1 or unknown or self.is_gone(item):
                continue
            convincing = (item, record.id) in self.convincing
            grades.append("convincing" if convincing else "once" if looks else "none")
        return min(grades, key=("none", "once", "convincing", "confirmed").index)

    def may_be_stale(self, id):
        unannounced = id in self.source.unannounced and not self.source.config.always_full
        return unannounced or id in self.out_of_sight or bool(self.misses.get(id))
