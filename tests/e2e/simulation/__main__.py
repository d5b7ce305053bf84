"""Tries seeds and shows why they fail. From tests/e2e: python3 -m simulation SEEDS"""
import argparse
import sys

from .campaign import parse_seeds, summary, try_side_by_side
from .storm import ALL_TROUBLES

parser = argparse.ArgumentParser(prog="python3 -m simulation", description=__doc__)
parser.add_argument("seeds", type=parse_seeds, help="such as 7 or 0-99; one seed shows its trace")
parser.add_argument("--hourly", action="store_true", help="run in every hour of two months")
parser.add_argument("--detail", type=int, default=6, metavar="N",
                    help="show the requests and log of the last N runs")
parser.add_argument("--only", nargs="*", choices=ALL_TROUBLES, default=ALL_TROUBLES,
                    metavar="TROUBLE", help=f"none or some of: {', '.join(ALL_TROUBLES)}")
options = parser.parse_args()

alone = len(options.seeds) == 1
results = try_side_by_side(options.seeds, hourly=options.hourly, troubles=options.only,
                           detailed=options.detail, always_trace=alone)
if alone:
    print(results[0].trace)
else:
    print(*(result.verdict for result in results if result.rule), summary(results), sep="\n")
sys.exit(any(result.rule for result in results))
