"""What happened in a trial, for a person to read."""
import itertools
import re

from .clock import START

# What differs between two trials of one seed: durations, the port, the folder, and seconds.
UNSTEADY = re.compile(r" in [\d.]+ ?m?s\b|(?<=127\.0\.0\.1):\d+|pawl-simulation-\w+"
                      r"|(?<=T\d\d:\d\d):[\d.]+Z")


class Trace:
    """Entries are kept as they come, and put into words only if someone asks."""

    def __init__(self):
        self.runs = []

    def begin_run(self, phase, now, plan):
        heading = f"run {len(self.runs)} ({phase}, {(now - START) / 3600:.0f}h) {plan}"
        self.runs.append({"heading": heading.rstrip(), "events": [], "outcome": None})

    def add(self, *event):
        """Either words, or what was asked, the reply, and the faults that shaped it."""
        self.runs[-1]["events"].append(event)

    def end_run(self, outcome):
        self.runs[-1]["outcome"] = outcome

    def lines(self, detailed):
        """A line for each run, and all about the last `detailed` of them."""
        before = {}
        for number, run in enumerate(self.runs):
            outcome = run["outcome"]
            ending = describe_outcome(outcome, before) if outcome else "did not end"
            before = outcome.rows if outcome else before
            if number < len(self.runs) - detailed:
                changes = ", ".join(event[0] for event in run["events"] if len(event) == 1)
                yield f"{run['heading']} [{changes}] => {ending}"
                continue
            yield run["heading"]
            yield from fold(f"    {describe_event(*event)}" for event in run["events"])
            log = outcome.log if outcome else []
            yield from (f"    | {UNSTEADY.sub('', line)}" for line in log if "; retry" not in line)
            yield f"    => {ending}"


def describe_event(words, reply=None, faults=()):
    if reply is None:
        return words
    body, parts = reply.body, [f"GET {words} -> {reply.broken or reply.status}"]
    if isinstance(body, dict) and body.get("records") is not None:
        parts.append("[" + " ".join(
            f"{record['id']}{'x' if record.get('removed') else 'v'}{record.get('version', '?')}"
            for record in body["records"]) + "]")
        parts += [f"total {body['total']}"] if "total" in body else []
        parts += ["more"] if body.get("next") or reply.headers else []
    return " ".join([*parts, *(f"!{fault}" for fault in faults)])


def describe_outcome(outcome, before):
    rows = outcome.rows
    parts = {
        "new": [id for id in rows if id not in before],
        "updated": [id for id in rows if before.get(id, rows[id]) != rows[id]],
        "deleted": [id for id in before if id not in rows],
        "owed": outcome.owed,
        "warnings": outcome.warnings,
    }
    return ", ".join([f"exit {outcome.code}", f"{len(rows)} rows",
                      *(f"{name} {value}" for name, value in parts.items() if value)])


def fold(lines):
    for line, repeats in itertools.groupby(lines):
        count = len(list(repeats))
        yield line if count == 1 else f"{line} ({count} times)"
