"""One seed from start to end: a few plain runs, the storm, and the calm."""
from collections import Counter
from random import Random

from .api import REFUSED_TEXT, Api
from .clock import HOUR, START
from .config import Config
from .evidence import Evidence
from .oracle import KILLED, Oracle, require
from .source import Source
from .storm import ALL_TROUBLES, Plan, Storm, times_hourly, times_in_bursts
from .trace import Trace

# The calm hourly runs within which all must be right. Three may be refused a saved cursor or
# watermark, one may finish the storm's last round, one may skip a table that was ahead, one reads
# afresh, one takes a second look, and one may need --allow-shrink.
CALM_RUNS = 8

# Where rounds are incremental or only_changed, the scheduled full round must come first. It waits
# for a day, and for as many requests as the last one made, at one a run if need be. 72 covers two
# passes over five items of four pages each, and five retries of each.
CALM_RUNS_UNTIL_FULL = 72

MAX_REQUESTS_IN_A_RUN = 1000

USERS_TRIGGERS = "".join(
    f"CREATE TRIGGER check_{event} BEFORE {event} ON records WHEN new.text = '{REFUSED_TEXT}'"
    " BEGIN SELECT raise(ABORT, 'the text is refused'); END;" for event in ("insert", "update"))


class Trial:
    def __init__(self, runner, seed, hourly=False, troubles=ALL_TROUBLES):
        def random(purpose):
            return Random(f"{seed} {hourly} {purpose}")

        self.runner, self.troubles = runner, troubles
        self.config = Config.draw(random("config"))
        self.source = Source(self.config, random("source"))
        self.evidence = Evidence(self.source)
        self.api = Api(self.source, self.evidence, random("api"))
        self.oracle = Oracle(self.source, self.evidence)
        self.storm = Storm(self.source, random("storm"), troubles, hourly)
        self.times = (times_hourly if hourly else times_in_bursts)(random("times"),
                                                                   START + 2 * HOUR)
        self.trace = Trace()
        self.exercised = Counter(self.config.traits)
        self.now = START
        self.outcome = None
        self.requests = 0  # in this run
        self.calm_runs = None  # how many it took

    def play(self):
        """Raises a Violation at the first that it finds."""
        self.runner.begin(self.config)
        for hour, changes in enumerate([[], [], ["insert", "insert"]]):
            self.run("plain", START + hour * HOUR, Plan(changes))
            left = self.oracle.faults_left(self.outcome)
            require(not left, "trouble with a healthy source", "; ".join(left))
        self.runner.execute(USERS_TRIGGERS)
        for now in self.times:
            self.run("storm", now, self.storm.plan(now, self.outcome.at_rest))
        self.calm()

    def calm(self):
        """Ends at the second perfect run in a row, which shows that the first was no accident."""
        limit = CALM_RUNS + (0 if self.config.always_full else CALM_RUNS_UNTIL_FULL)
        plan = Plan([name for name in ("silent_edit", "delete") if name in self.troubles],
                    begins_calm=True)
        was_perfect = False
        for count in range(1, limit + 2):
            self.run("calm", self.now + HOUR, plan)
            left = self.oracle.faults_left(self.outcome)
            if was_perfect and not left:
                self.calm_runs = count - 1
                return
            require(count < limit or not left, "not healed",
                    f"after {count} calm runs: {'; '.join(left)}")
            was_perfect = not left
            plan = Plan(allow_shrink=self.outcome.code == 65
                        and self.oracle.must_shrink(self.outcome))

    def change(self, names, when=""):
        for name in names:
            changed = getattr(self.source, name)()
            if changed:
                self.trace.add(f"{name} {changed}{when}")
                self.exercised.update([name, "change_during_walk"] if when else [name])

    def run(self, phase, now, plan):
        number, source = len(self.trace.runs), self.source
        self.trace.begin_run(phase, now, plan)
        self.evidence.begin_run(number)
        source.now, source.next_run = now - 600, number
        self.change(plan.changes)
        if plan.expiry:
            self.api.expire(plan.expiry)
        if plan.expiry == "watermark_refused" or (plan.begins_calm and self.api.horizon):
            self.trace.add(f"insert {self.api.outrun_horizon()}")
        source.now, source.next_run = now, number + 1
        self.now, self.api.faults, self.api.stored = now, plan.faults, self.oracle.rows
        self.requests = 0

        self.outcome = self.runner.run(now, plan, lambda target: self.answer(plan, target))
        self.trace.end_run(self.outcome)
        self.exercised.update({"runs": 1, "requests": self.requests})
        if self.outcome.code == KILLED:
            self.exercised["kill_at_request" if plan.kill_at_request else "crash_at_operation"] += 1
        elif plan.budget and self.outcome.code == 75:
            self.exercised["budget"] += 1
        self.oracle.check(number, plan, self.outcome)

    def answer(self, plan, target):
        self.requests += 1
        require(self.requests <= MAX_REQUESTS_IN_A_RUN, "endless run", target)
        if self.requests == plan.kill_at_request:
            self.trace.add("killed")
            return None
        self.change(plan.changes_at.get(self.requests, ()), " during the run")
        reply, asked = self.api.answer(target)
        self.trace.add(asked, reply, self.api.struck)
        if self.api.struck:
            self.exercised.update(self.api.struck)
        return reply
