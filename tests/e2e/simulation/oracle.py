"""What must hold of the database after each run."""
KILLED = -9
EXIT_CODES = (0, 65, 69, 74, 75, 76, 77)

# One run may finish an old round, and one may skip a table that an interrupted run finished.
RUNS_UNTIL_FRESH = 3


class Violation(Exception):
    def __init__(self, rule, detail):
        super().__init__(f"{rule}: {detail}")
        self.rule = rule


def require(condition, rule, detail):
    if not condition:
        raise Violation(rule, detail)


class Oracle:
    def __init__(self, source, evidence):
        self.source, self.config, self.evidence = source, source.config, evidence
        self.rows = {}
        self.last_rest = -1  # the last run that left nothing open or owed
        self.due = 0  # the changes before this run must be in the table at the next such run
        self.parents_failed = False  # since the last such run

    def check(self, run, plan, outcome):
        killed = outcome.code == KILLED and (plan.kill_at_request or plan.crash_at_operation)
        require(killed or outcome.code in EXIT_CODES, "unexpected exit", outcome.code)
        self.check_values(outcome.rows)
        self.note_troubles(plan, outcome)
        self.check_deletions(plan, outcome.rows)
        self.check_healthy_items(run, outcome.rows)
        if outcome.at_rest:
            require(not self.evidence.unchecked_ends, "doubtful end believed",
                    f"null at first sight, for {list(self.evidence.unchecked_ends.values())}")
            self.check_nothing_is_forgotten(outcome.rows)
            self.settle(run, outcome.rows)
        self.rows = outcome.rows

    def note_troubles(self, plan, outcome):
        """An item is not healthy while a fault lies in wait for it, even if it is not asked for."""
        for fault in plan.faults:
            self.evidence.trouble(self.source.items if fault.item is None else [fault.item])
            self.parents_failed |= self.config.has_parents and fault.kind in ("outage", "long_wait")

        # A change during a walk can make a total disagree, or two items' copies of a record.
        may_disagree = plan.changes_at and (self.config.total or self.config.shared)
        if outcome.code == KILLED or plan.budget or may_disagree:
            self.evidence.trouble(self.source.items)

        # A run in which nothing succeeds may be in an outage, and rightly leaves its round open.
        if outcome.code == 69 and not self.evidence.answered:
            self.evidence.trouble(self.source.items)

        # A round that falls short of its total warns, and deletes nothing.
        if self.config.total and outcome.warnings:
            self.evidence.out_of_sight.update(
                id for id in outcome.rows if not self.source.records[id].owners)

    def check_values(self, rows):
        for id, row in rows.items():
            old = self.rows.get(id)
            if row == old:
                continue
            record, version = self.source.records.get(id), row[0]
            true_once = record and version and row == record.values(min(version, record.version))
            require(true_once and (not old or version > old[0]), "good values overwritten",
                    f"row {id} went from {old} to {row}")

    def check_deletions(self, plan, rows):
        records, evidence = self.source.records, self.evidence
        deleted = [records[id] for id in self.rows if id not in rows]
        unreported = [record for record in deleted if not record.removed]
        require(self.config.mode == "replace" or not unreported, "deleted without replace",
                [record.id for record in unreported])
        require(plan.allow_shrink or len(unreported) * 2 <= len(self.rows.keys() | rows.keys()),
                "over half deleted", f"{len(unreported)} of {len(self.rows)} rows")

        grades = {record.id: evidence.looks_against(record) for record in deleted if record.live}
        unconfirmed = [id for id, grade in grades.items() if grade != "confirmed"]
        small = len(unconfirmed) <= 10 or len(unconfirmed) * 10 <= len(self.rows)
        allowed = ["confirmed"]
        if small or plan.allow_shrink:
            allowed.append("convincing")
        if plan.allow_shrink and not self.config.numbered:
            allowed.append("once")
        wrong = {id: grade for id, grade in grades.items() if grade not in allowed}
        require(not wrong, "live row deleted", f"the looks against each were {wrong}")

        items = set(self.source.items)
        had_rows = {item for id in self.rows for item in records[id].owners}
        access_lost = len(had_rows) > 1 and evidence.missing >= items and not evidence.answered
        require(not (access_lost and grades and self.nothing_staged()), "deleted on lost access",
                list(grades))

    def nothing_staged(self):
        """Whether no earlier run can have left pages for this one to promote."""
        return self.evidence.last_answer <= self.last_rest

    def is_right(self, record, rows):
        if record.live:
            return record.id in rows and rows[record.id][0] == record.version
        return record.id not in rows or not (record.owners or self.config.mode == "replace")

    def wrong_records(self, rows):
        records = self.source.records
        return [records[id] for id in sorted(rows.keys() | self.source.listed.keys())
                if not self.is_right(records[id], rows)]

    def overdue(self, rows, run):
        """The wrong records that any round could have got right if it began with this run."""
        return [record for record in self.wrong_records(rows)
                if record.changed_in <= run and not self.evidence.may_be_stale(record.id)]

    def check_healthy_items(self, run, rows):
        first = run - RUNS_UNTIL_FRESH + 1
        stale = [record for record in self.overdue(rows, first) if record.live and all(
            self.evidence.troubled_in[item] < first for item in record.owners)]
        require(not stale, "healthy item stale",
                f"nothing went wrong for it since run {first}, yet {describe(stale, rows)}")

    def check_nothing_is_forgotten(self, rows):
        # A round that began while the parents could not be had works from an older list of them.
        if not self.parents_failed:
            self.due = self.last_rest + 1
        stale = self.overdue(rows, self.due)
        require(not stale, "stale in silence", f"exit 0, nothing owed, yet {describe(stale, rows)}")

    def settle(self, run, rows):
        self.last_rest, self.parents_failed = run, False
        self.evidence.settle()
        wrong = {record.id for record in self.wrong_records(rows)}
        self.source.unannounced &= wrong
        self.evidence.out_of_sight &= wrong

    def faults_left(self, outcome):
        """What keeps this run from being a perfect one, in words."""
        wrong = self.wrong_records(outcome.rows)
        parents = self.source.items if self.config.has_parents else {}
        return [words for words, applies in [
            (f"exit {outcome.code}", outcome.code),
            (f"owed {outcome.owed}", outcome.owed),
            (f"{outcome.warnings} warnings", outcome.warnings),
            (f"the parents are {outcome.parents}, not {parents}", outcome.parents != parents),
            (describe(wrong, outcome.rows), wrong),
        ] if applies]

    def must_shrink(self, outcome):
        """Whether the source has really lost over half of a table."""
        lost = sum(not self.source.records[id].live for id in outcome.rows)
        lost_parents = len(outcome.parents.keys() - self.source.items.keys())
        return (self.config.mode == "replace" and lost * 2 > len(outcome.rows)
                or lost_parents * 2 > len(outcome.parents))


def describe(records, rows):
    def one(record):
        stored = f"version {rows[record.id][0]}" if record.id in rows else "absent"
        truth = f"version {record.version}" if record.live else "deleted"
        return (f"row {record.id} of items {sorted(record.first_owners)} is {stored}, and should"
                f" be {truth} since run {record.changed_in}")

    return "; ".join(map(one, records[:4])) + (f"; {len(records)} in all" if records[4:] else "")
