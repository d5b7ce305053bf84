"""Many seeds on all cores, and what they add up to."""
import json
import os
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from .config import CHOICES
from .oracle import Violation
from .runner import Runner
from .source import PLAIN_CHANGES
from .storm import ALL_TROUBLES
from .trial import Trial

SEEDS_FOR_A_RUNNER = 10


@dataclass
class Result:
    seed: int
    exercised: Counter
    always_full: bool
    calm_runs: int
    rule: str  # the one that was broken, if any
    verdict: str
    trace: str


def parse_seeds(text):
    """Such as "7", "0-99" or "3,10-12"."""
    spans = [part.split("-") for part in text.split(",") if part]
    return [seed for span in spans for seed in range(int(span[0]), int(span[-1]) + 1)]


def try_seed(runner, seed, hourly=False, troubles=ALL_TROUBLES, detailed=6, always_trace=False):
    trial = Trial(runner, seed, hourly, troubles)
    rule, verdict, trace = None, "passed", ""
    try:
        trial.play()
    except (Violation, TimeoutError) as problem:
        rule, verdict = getattr(problem, "rule", "hang"), str(problem)
    verdict = (f"{'hourly ' if hourly else ''}seed {seed}, run {len(trial.trace.runs) - 1}"
               f" ({' '.join(trial.config.traits)}): {verdict}")
    if rule or always_trace:
        job = json.dumps(trial.config.job("http://127.0.0.1"))
        trace = "\n".join([job, *list(trial.trace.lines(detailed))[-max(detailed * 50, 300):],
                           verdict])
    return Result(seed, trial.exercised, trial.config.always_full, trial.calm_runs, rule, verdict,
                  trace)


def try_in_turn(seeds, **options):
    with closing(Runner()) as runner:
        return [try_seed(runner, seed, **options) for seed in seeds]


def try_side_by_side(seeds, **options):
    cores = len(os.sched_getaffinity(0))
    size = max(1, min(SEEDS_FOR_A_RUNNER, len(seeds) // (4 * cores)))
    shares = [seeds[start:start + size] for start in range(0, len(seeds), size)]
    with ProcessPoolExecutor(cores) as pool:
        return [result for share in pool.map(partial(try_in_turn, **options), shares)
                for result in share]


def exercised(results):
    return sum((result.exercised for result in results), Counter())


def never_exercised(results):
    traits = {f"{name}={value}" for name, values in CHOICES.items() for value in values}
    return sorted({*traits, *ALL_TROUBLES, *PLAIN_CHANGES} - exercised(results).keys())


def summary(results):
    lines = [", ".join(f"{name} {count}" for name, count in sorted(exercised(results).items()))]
    for always_full, words in (True, "every round is full"), (False, "rounds are partial"):
        counts = [result.calm_runs for result in results
                  if result.calm_runs and result.always_full == always_full]
        if counts:
            lines.append(f"where {words}, healing took at most {max(counts)} calm runs")
    broken = defaultdict(list)
    for result in results:
        if result.rule:
            broken[result.rule].append(result.seed)
    lines += [f"{rule}: {len(seeds)} seeds, first {seeds[:12]}" for rule, seeds in broken.items()]
    return "\n".join([*lines, f"{sum(map(len, broken.values()))} of {len(results)} seeds failed"])
