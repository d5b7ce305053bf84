"""What is true at the source, and how that changes."""
import itertools
from dataclasses import dataclass

from .clock import DAY, START, iso
from .config import ITEMS

WHOLE = 0  # the only item of a table that has no others
USUAL_SIZE = 28

# Any client can follow these. The others come only in a storm.
PLAIN_CHANGES = ("insert", "edit", "tombstone", "add_parent")
HARD_CHANGES = ("delete", "reorder", "unshare", "remove_parent", "silent_edit", "backdated_insert",
                "empty_item", "purge")


@dataclass(eq=False)
class Record:
    id: int
    owners: set  # the items that list it, so none once it is deleted
    first_owners: frozenset
    created: int
    updated: int
    sequence: int  # orders the changes within one second
    rank: int
    changed_in: int  # the first run that began after its last change
    version: int = 1
    removed: bool = False

    @property
    def live(self):
        return bool(self.owners) and not self.removed

    def values(self, version):
        """The columns version, text and price."""
        return version, f"text {self.id}.{version}", self.id * 100 + version

    def sent(self, version=None):
        version, text, price = self.values(version or self.version)
        return {"id": self.id, "version": version, "text": text, "offer": {"price": price},
                "created": iso(self.created), "updated": iso(self.updated),
                "removed": self.removed}


class Source:
    """Each change is a method that returns what it changed, or None if it does not apply."""

    def __init__(self, config, random):
        self.config, self.random = config, random
        self.records = {}  # all that ever were
        self.listed = {}
        self.items = dict.fromkeys(ITEMS if config.has_items else [WHOLE], 1)  # to its revision
        self.unannounced = set()  # the ids of changes that only a full round can see
        self.sequence = itertools.count(1)
        self.next_run = 0
        self.last_item = max(self.items)
        for number, item in zip(range(USUAL_SIZE), itertools.cycle(self.items)):
            self.now = START - 19 * DAY + number * 50000
            self.insert(item)

    def live(self):
        return [record for record in self.listed.values() if not record.removed]

    def pick(self):
        return self.random.choice(self.live())

    def announce(self, record, owners):
        record.changed_in = self.next_run
        for item in owners:
            self.items[item] += 1

    def stamp(self, record):
        record.version += 1
        record.updated, record.sequence = self.now, next(self.sequence)
        self.announce(record, record.owners)
        if self.config.follows_creation:
            self.unannounced.add(record.id)
        return record.id

    def withdraw(self, record, owners):
        self.announce(record, owners)
        record.owners = record.owners - owners
        if not record.owners:
            del self.listed[record.id]
            # An item that dropped it earlier may have been passed over at that time.
            if self.config.incremental != "none" or owners != record.first_owners:
                self.unannounced.add(record.id)
        return record.id

    def create(self, item, at):
        owners = {self.random.choice(list(self.items)) if item is None else item}
        if self.config.shared and self.random.random() < 0.2:
            owners.add(self.random.choice(list(self.items)))
        record = Record(len(self.records) + 1, owners, frozenset(owners), at, at,
                        next(self.sequence), self.random.randrange(1000), self.next_run)
        self.records[record.id] = self.listed[record.id] = record
        return record

    def insert(self, item=None):
        if item is None and len(self.live()) > USUAL_SIZE + 4:
            return None
        record = self.create(item, self.now)
        self.announce(record, record.owners)
        return record.id

    def backdated_insert(self):
        if len(self.live()) > USUAL_SIZE + 6:
            return None
        record = self.create(None, self.now - 9 * DAY)
        self.unannounced.add(record.id)
        return record.id

    def edit(self):
        return self.stamp(self.pick())

    def silent_edit(self):
        record = self.pick()
        record.version += 1
        record.changed_in = self.next_run
        self.unannounced.add(record.id)
        return record.id

    def reorder(self):
        if self.config.order != "rank":
            return None
        record = self.pick()
        record.rank = self.random.randrange(1000)
        return record.id

    def tombstone(self):
        live = len(self.live())
        if not self.config.deleted or live < USUAL_SIZE - 6 or len(self.listed) - live > 6:
            return None
        record = self.pick()
        record.removed = True
        return self.stamp(record)

    def delete(self):
        """Leaves no trace. It is also how a tombstone expires."""
        if len(self.live()) < USUAL_SIZE - 6:
            return None
        record = self.random.choice(list(self.listed.values()))
        return self.withdraw(record, record.owners)

    def unshare(self):
        shared = [record for record in self.live() if len(record.owners) > 1]
        if not shared:
            return None
        record = self.random.choice(shared)
        if self.config.incremental != "none":
            self.unannounced.add(record.id)
        return self.withdraw(record, {self.random.choice(sorted(record.owners))})

    def clear(self, item):
        for record in list(self.listed.values()):
            if item in record.owners:
                self.withdraw(record, {item})
        return f"item {item}"

    def spare_item(self):
        """One that the source can do without."""
        item = self.random.choice(list(self.items))
        return item if sum(record.owners != {item} for record in self.live()) > 12 else None

    def empty_item(self):
        item = self.spare_item()
        return item and self.clear(item)

    def remove_parent(self):
        item = self.config.has_parents and len(self.items) > 3 and self.spare_item()
        if not item:
            return None
        cleared = self.clear(item)
        del self.items[item]
        return cleared

    def add_parent(self):
        if not self.config.has_parents or len(self.items) > 4:
            return None
        self.last_item += 1
        self.items[self.last_item] = 1
        return f"item {self.last_item} with {[self.insert(self.last_item) for _ in range(3)]}"

    def purge(self):
        """Deletes over a third of the records, or two thirds."""
        live = self.live()
        if len(live) < USUAL_SIZE - 4:
            return None
        doomed = self.random.sample(live, self.random.choice((11, len(live) * 2 // 3)))
        return sorted(self.withdraw(record, record.owners) for record in doomed)
