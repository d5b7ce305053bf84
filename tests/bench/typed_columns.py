"""Compares the CPU time of typed columns with a plain load, and of CSV with an earlier pawl's."""
import argparse
import tempfile
from contextlib import closing
from pathlib import Path

from contenders import HERE, Pawl, Timing, require
from corpus import Corpus
from servers import StaticServer

TYPED = {
    "columns": {
        "points": {"from": "score", "type": "number"},
        "replies": {"from": "comments", "type": "integer"},
        "is_locked": {"from": "locked", "type": "boolean"},
        "day": {"from": "created_at", "type": "date"},
        "changed": {"from": "updated_at", "type": "time"},
    },
    "where": "sql: :comments >= 0 AND :state != 'spam'",
}
CSV = {"format": "csv", "records": None, "paginate": "none"}


def compare(options, corpus, contenders, check):
    """The median CPU time of each program with its settings. They take turns."""
    with tempfile.TemporaryDirectory(prefix="pawl-bench-") as root:
        with closing(StaticServer(Path(root), corpus)) as server:
            loads = [Pawl(Path(tempfile.mkdtemp(dir=root)), server, [program], settings)
                     for program, settings in contenders]
            turns = [[pawl.load() for pawl in loads] for _ in range(options.repeats)]
            require(check(loads[0].record(1), corpus.record(1)), "the values of record 1")
            return [Timing.summary(timings).cpu for timings in zip(*turns)]


def show(name, times, most):
    ours, other = times
    print(f"| {name} | {ours:.2f} s | {other:.2f} s | {ours / other:.2f}x | {most}x |", flush=True)
    return ours <= other * most


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build")
    parser.add_argument("--earlier", type=Path, help="a pawl program to compare CSV with")
    parser.add_argument("--records", type=int, default=200_000)
    parser.add_argument("--repeats", type=int, default=3, help="runs behind each median (3)")
    options = parser.parse_args()
    program = options.build / "src/cli/pawl"
    print("| Load | CPU | Compared with | Ratio | At most |\n|---|---|---|---|---|")
    met = [show("Five typed columns and a where, against none", compare(
        options, Corpus(options.records, 1, per_page=1000), [(program, TYPED), (program, {})],
        lambda row, record: row["day"] == record["created_at"][:10]), 1.5)]
    if options.earlier:
        met.append(show("CSV, against the earlier pawl", compare(
            options, Corpus(options.records, 1, per_page=options.records, format="csv"),
            [(program, CSV), (options.earlier, CSV)],
            lambda row, record: row["score"] == record["score"]), 1.0))
    raise SystemExit(0 if all(met) else "bench: a ratio is over its limit")


if __name__ == "__main__":
    main()
