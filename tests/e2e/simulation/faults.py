"""The ways in which the API misbehaves. api.py acts them out."""
from dataclasses import dataclass
from typing import Callable


@dataclass
class Kind:
    applies: Callable = lambda config: True
    # "item": one item, or all. "table": all items. "round": all items, for whole rounds in which
    # nothing else goes wrong, since no client could tell if it struck only a part of one.
    reach: str = "item"


def paged(config):
    return config.paging != "none"


def counted(config):
    return config.total and paged(config)


KINDS = {
    "status_500": Kind(),
    "status_403": Kind(),
    "status_404": Kind(),
    "status_410": Kind(),
    "reset": Kind(),
    "cut_body": Kind(),
    "broken_json": Kind(),
    "later_page_fails": Kind(paged),
    "outage": Kind(reach="table"),
    "long_wait": Kind(reach="table"),
    "access_lost": Kind(lambda config: config.has_items, "table"),
    "end_rule": Kind(lambda config: config.has_items),
    "parent_lacks_field": Kind(lambda config: config.each in ("table", "only_changed")),
    "null_page": Kind(paged),
    "error_page": Kind(),
    "total_capped": Kind(counted),
    "total_counts_down": Kind(counted),
    "total_lower_bound": Kind(counted),
    "total_too_high": Kind(counted),
    "refusal_past_end": Kind(lambda config: config.paging in ("page", "offset")),
    "repeat_past_end": Kind(lambda config: config.paging in ("page", "offset")),
    "unannounced_paging": Kind(lambda config: not paged(config) and not config.total),
    "hides_few": Kind(),
    "hides_many": Kind(reach="table"),
    "hides_all": Kind(),
    "error_as_record": Kind(),
    "unreadable_time": Kind(lambda config: config.incremental in ("field", "stop_at_seen")),
    "older_copy": Kind(lambda config: config.sends_since and not config.numbered
                       and not config.total),
    "row_refused": Kind(reach="table"),
    "field_renamed": Kind(lambda config: config.mode != "patch", "round"),
    "oldest_first": Kind(lambda config: config.incremental == "stop_at_seen", "round"),
    "keys_collide": Kind(lambda config: not paged(config) and config.incremental == "none"
                         and config.each == "none" and config.mode != "patch", "round"),
}

# These happen once, and what they spoil never works again.
EXPIRIES = {
    "cursor_refused": lambda config: config.opaque,
    "cursor_gives_nothing": lambda config: config.opaque and config.incremental != "resume_from",
    "watermark_refused": lambda config: config.sends_since,
}


@dataclass
class Fault:
    kind: str
    item: object  # None for all
    until: int  # the time at which it ends
    shots: float  # the replies that it may still spoil
    salt: int  # settles its details

    def __str__(self):
        where = "" if self.item is None else f"@{self.item}"
        return f"{self.kind}{where}{'(once)' if self.shots == 1 else ''}"
