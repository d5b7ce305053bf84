"""The cost of `children`: the same rows, once as records of their own and once in lists."""
import json
import random
from dataclasses import dataclass
from functools import cached_property

from contenders import Pawl, require, sample
from corpus import POOL_SIZE, SHAPES, Corpus, json_record

LINES = 9


@dataclass(frozen=True)
class Orders(Corpus):
    """Each record has a list of LINES more of its shape."""

    @cached_property
    def lines(self):
        rng = random.Random(self.seed + 1)
        return [[{"id": n, **SHAPES[self.shape](rng)} for n in range(LINES)]
                for _ in range(POOL_SIZE)]

    @cached_property
    def pool_text(self):
        return [json_record({**own, "lines": lines}) for own, lines in zip(self.pool, self.lines)]


class WithLines(Pawl):
    def check(self, corpus):
        super().check(corpus)
        require(self.count("lines") == corpus.records * LINES, "lines are missing")
        for number in sample(corpus):
            at = number % LINES
            row = self.query("SELECT * FROM lines WHERE items_id = ? AND _position = ?", number, at)
            for name, value in corpus.lines[corpus.slot(number)][at].items():
                found = json.loads(row[name]) if isinstance(value, (dict, list)) else row[name]
                require(found == value, f"line {at} of record {number}: {name}: {found}")


def race(bench, records, shape):
    """The number of rows, and the timings with children and without."""
    flat = bench.corpus(records, shape=shape, per_page=1000)
    nested = Orders(flat.records // (LINES + 1), flat.seed, shape, flat.per_page // (LINES + 1))
    ours = WithLines(bench.folder(), bench.static(nested), bench.program("src/cli/pawl"),
                     {"children": {"lines": {}}})
    return flat.records, *bench.race(ours, bench.pawl(bench.static(flat)))
