"""When runs happen, and what goes wrong in each."""
import math
from dataclasses import dataclass, field

from .clock import DAY, HOUR
from .faults import EXPIRIES, KINDS, Fault
from .source import HARD_CHANGES, PLAIN_CHANGES

INTERRUPTIONS = ("budget", "kill_at_request", "crash_at_operation")
ALL_TROUBLES = (*KINDS, *EXPIRIES, *INTERRUPTIONS, *HARD_CHANGES, "change_during_walk")

CHANGE_WEIGHTS = {
    "insert": 30, "edit": 40, "tombstone": 8, "add_parent": 2, "delete": 14, "reorder": 8,
    "unshare": 3, "remove_parent": 2, "silent_edit": 3, "backdated_insert": 2, "empty_item": 1,
    "purge": 0.5,
}


@dataclass
class Plan:
    """For one run."""

    changes: list = field(default_factory=list)
    changes_at: dict = field(default_factory=dict)  # by the number of the request that they precede
    faults: list = field(default_factory=list)
    expiry: str = None
    budget: int = None
    kill_at_request: int = None
    crash_at_operation: int = None
    allow_shrink: bool = False
    begins_calm: bool = False

    def __str__(self):
        words = [f"{name}={getattr(self, name)}"
                 for name in ("expiry", *INTERRUPTIONS, "allow_shrink") if getattr(self, name)]
        return " ".join([*map(str, self.faults), *words])


def times_in_bursts(random, now):
    """48 runs: eight bursts of hourly runs, with 7 to 14 days before each."""
    for length in random.sample((3, 4, 5, 6, 6, 7, 8, 9), 8):
        now += random.randrange(7 * 24, 14 * 24) * HOUR
        for _ in range(length):
            now += HOUR
            yield now


def times_hourly(random, now):
    """Every hour of 61 days."""
    return range(now + HOUR, now + 61 * DAY + HOUR, HOUR)


class Storm:
    def __init__(self, source, random, troubles, hourly):
        self.source, self.random, self.troubles = source, random, troubles
        config = source.config
        self.kinds = [name for name, kind in KINDS.items()
                      if name in troubles and kind.applies(config)]
        self.expiries = [name for name, applies in EXPIRIES.items()
                         if name in troubles and applies(config)]
        self.changes = [name for name in CHANGE_WEIGHTS if name in (*PLAIN_CHANGES, *troubles)]
        if config.follows_creation and "silent_edit" not in troubles:
            self.changes = [name for name in self.changes if name not in ("edit", "tombstone")]
        # Weeks are hundreds of hourly runs, so there long faults must be rarer or they never end.
        self.chance_of_weeks = 0.008 if hourly else 0.15
        self.faults = []
        self.tight_runs = 0
        self.paused = False

    def draw_changes(self, count):
        weights = [CHANGE_WEIGHTS[name] for name in self.changes]
        return self.random.choices(self.changes, weights, k=count)

    def draw_fault(self, now):
        random = self.random
        kind = random.choice(self.kinds + [name for name in self.kinds
                                           if name in ("null_page", "hides_few", "status_404")])
        reach = KINDS[kind].reach
        item = None
        if reach == "item" and (random.random() < 0.8 or kind == "parent_lacks_field"):
            item = random.choice(list(self.source.items))
        if reach != "round" and random.random() < self.chance_of_weeks:
            return Fault(kind, item, now + random.randrange(7, 22) * DAY, math.inf,
                         random.randrange(1000))
        once = reach == "item" and random.random() < (0.7 if kind == "null_page" else 0.25)
        hours = random.choice((1, 1, 1, 2, 3, 6))
        return Fault(kind, item, now + hours * HOUR, 1 if once else math.inf,
                     random.randrange(1000))

    def update_faults(self, now, at_rest):
        """True if a fault must have this run to itself."""
        self.faults = [fault for fault in self.faults if fault.until > now and fault.shots > 0]
        if any(KINDS[fault.kind].reach == "round" for fault in self.faults):
            return True
        if self.kinds and len(self.faults) < 3 and self.random.random() < 0.3:
            fault = self.draw_fault(now)
            if KINDS[fault.kind].reach != "round":
                self.faults.append(fault)
            elif at_rest and not self.faults:
                self.faults.append(fault)
                return True
        return False

    def interrupt(self, plan):
        random = self.random
        if not self.tight_runs and random.random() < 0.015:
            self.tight_runs = random.randrange(3, 7)
        if self.tight_runs:
            self.tight_runs -= 1
            kind = "budget"
        else:
            kind = random.choice(INTERRUPTIONS) if random.random() < 0.17 else None
        if kind in self.troubles:
            limit = 250 if kind == "crash_at_operation" else 7
            setattr(plan, kind, random.randrange(1, limit))

    def plan(self, now, at_rest):
        """at_rest says that the last run left nothing open or owed."""
        random = self.random
        plan = Plan(self.draw_changes(random.randrange(4)))
        alone = self.update_faults(now, at_rest)
        plan.faults = list(self.faults)
        if alone:
            return plan
        if "change_during_walk" in self.troubles and random.random() < 0.25:
            plan.changes_at = {random.randrange(2, 9): self.draw_changes(random.randrange(1, 3))}
        if self.expiries and random.random() < (0.4 if self.paused else 0.02):
            plan.expiry = random.choice(self.expiries)
        self.interrupt(plan)
        self.paused = bool(plan.budget or plan.kill_at_request)
        return plan
