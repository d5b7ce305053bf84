"""Seeded collections of records, as pages in each format that pawl reads."""
import csv
import hashlib
import io
import json
import random
from dataclasses import dataclass
from functools import cached_property
from html import escape

# Records share their contents, apart from the id, so that a page costs one string join.
POOL_SIZE = 2003
WORDS = "ratchet socket ledger margin harbour signal window copper east 東京 façade timber".split()


def compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def issue_fields(rng):
    """With the id, 13 fields and about 550 bytes."""
    def words(count):
        return rng.choices(WORDS, k=count)

    def day(year):
        return f"{year}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}T08:30:00Z"

    return {
        "title": " ".join(words(6)),
        "state": rng.choice(("open", "closed")),
        "score": rng.randrange(100_000) / 1000,
        "comments": rng.randrange(200),
        "locked": rng.randrange(10) == 0,
        "closed_at": None,
        "created_at": day(2023),
        "updated_at": day(2024),
        "url": f"https://example.org/items/{rng.randrange(10**6)}",
        "user": {"id": rng.randrange(10**6), "login": f"u{rng.randrange(10**6)}", "admin": False},
        "labels": words(3),
        "body": " ".join(words(30)),
    }


def tiny_fields(rng):
    return {"t": rng.randrange(1_600_000_000, 1_700_000_000), "value": rng.randrange(10**4) / 10**4}


def wide_fields(rng):
    return {f"field_{number}": rng.randrange(10**6) for number in range(200)}


SHAPES = {"issue": issue_fields, "uuid": issue_fields, "tiny": tiny_fields, "wide": wide_fields}


def as_text(value):
    return value if isinstance(value, str) else "" if value is None else compact(value)


def json_record(fields):
    return '{"id":', "," + compact(fields)[1:]


def csv_record(fields):
    line = io.StringIO()
    csv.writer(line).writerow(map(as_text, fields.values()))
    return "", "," + line.getvalue()


def xml_element(name, value):
    if isinstance(value, list):
        return "".join(xml_element(name, item) for item in value)
    if isinstance(value, dict):
        return f"<{name}>{''.join(xml_element(*member) for member in value.items())}</{name}>"
    return f"<{name}>{escape(as_text(value))}</{name}>"


def xml_record(fields):
    return "<item><id>", f"</id>{''.join(xml_element(*field) for field in fields.items())}</item>"


def html_record(fields):
    return '<div class="item" data-id="', (
        '"><h2><a href="{url}">{title}</a></h2><span class="state">{state}</span>'
        '<span class="comments">{comments}</span><p class="body">{body}</p></div>\n'
    ).format_map({name: escape(as_text(value)) for name, value in fields.items()})


# Each gives the text before a record's id and the text after it.
RECORD_WRITERS = {
    "json": json_record,
    "jsonl": json_record,
    "csv": csv_record,
    "xml": xml_record,
    "html": html_record,
}


@dataclass(frozen=True)
class Corpus:
    """Records are numbered from 1, and so are pages, which are at /NUMBER.FORMAT."""

    records: int
    seed: int
    shape: str = "issue"
    per_page: int = 100
    format: str = "json"
    change_every: int = 0  # each record with a multiple of this number is in its second version

    @property
    def pages(self):
        return max(1, -(-self.records // self.per_page))

    @cached_property
    def pool(self):
        rng = random.Random(self.seed)
        return [SHAPES[self.shape](rng) for _ in range(POOL_SIZE)]

    @cached_property
    def pool_text(self):
        return [RECORD_WRITERS[self.format](fields) for fields in self.pool]

    def key(self, number):
        if self.shape != "uuid":
            return number
        text = hashlib.blake2s(f"{self.seed} {number}".encode(), digest_size=16).hexdigest()
        return f"{text[:8]}-{text[8:12]}-{text[12:16]}-{text[16:20]}-{text[20:]}"

    def slot(self, number):
        changed = self.change_every > 0 and number % self.change_every == 0
        return (number + changed) % POOL_SIZE

    def record(self, number):
        return {"id": self.key(number), **self.pool[self.slot(number)]}

    def record_texts(self, page):
        first = (page - 1) * self.per_page + 1
        quote = '"' if self.shape == "uuid" else ""
        for number in range(first, min(first + self.per_page, self.records + 1)):
            before, after = self.pool_text[self.slot(number)]
            yield f"{before}{quote}{self.key(number)}{quote}{after}"

    def page(self, page):
        texts = self.record_texts(page)
        link = f"/{page + 1}.{self.format}" if page < self.pages else None
        if self.format == "json":
            text = f'{{"items":[{",".join(texts)}],"next":{compact(link)}}}'
        elif self.format == "jsonl":
            text = "\n".join(texts) + "\n"
        elif self.format == "csv":
            text = ",".join(self.record(1)) + "\r\n" + "".join(texts)
        elif self.format == "xml":
            text = f'<?xml version="1.0" encoding="UTF-8"?><items>{"".join(texts)}</items>'
        else:
            more = f'<a class="next" href="{link}">More</a>' if link else ""
            head = '<!DOCTYPE html><html><head><meta charset="utf-8"><title>Items</title></head>'
            text = f'{head}<body>{"".join(texts)}{more}</body></html>'
        return text.encode()
