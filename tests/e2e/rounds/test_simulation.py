"""Over months against a source that changes and fails, the tables become right, or pawl says that
they are not. The package `simulation` does the work, and docs/development.md gives its rules."""
import os

import pytest

from simulation.campaign import (never_exercised, parse_seeds, summary, try_in_turn,
                                 try_side_by_side)
from simulation.storm import ALL_TROUBLES

SEEDS = parse_seeds(os.environ.get("PAWL_SEEDS", "0-1999"))
HOURLY_SEEDS = parse_seeds(os.environ.get("PAWL_HOURLY_SEEDS", "0-23"))

# Fewer may miss the rarest faults by chance.
SEEDS_FOR_EVERY_FAULT = 1000


def expect_no_failure(results):
    failed = [result for result in results if result.rule]
    if failed:
        verdicts = [result.verdict for result in failed[1:20]]
        pytest.fail("\n".join([failed[0].trace, *verdicts, summary(results)]), pytrace=False)


@pytest.mark.parametrize("seed", range(10))
def test_the_tables_become_right_after_a_storm(seed):
    expect_no_failure(try_in_turn([seed]))


def test_a_source_that_never_fails_is_followed_at_once():
    results = try_in_turn([10, 11], troubles=())
    expect_no_failure(results)
    assert [result.calm_runs for result in results] == [1, 1]


def test_a_seed_takes_the_same_course_each_time():
    """But for a crash at the Nth file operation, which two threads count towards."""
    troubles = [name for name in ALL_TROUBLES if name != "crash_at_operation"]
    first, second = try_in_turn([12, 12], troubles=troubles, detailed=1000, always_trace=True)
    assert first.trace.splitlines() == second.trace.splitlines()


@pytest.mark.simulation
@pytest.mark.skipif(not SEEDS, reason="PAWL_SEEDS is empty")
def test_many_storms(capsys):
    results = try_side_by_side(SEEDS)
    expect_no_failure(results)
    with capsys.disabled():
        print(f"\n{summary(results)}")
    if len(SEEDS) >= SEEDS_FOR_EVERY_FAULT:
        assert never_exercised(results) == []


@pytest.mark.simulation
@pytest.mark.skipif(not HOURLY_SEEDS, reason="PAWL_HOURLY_SEEDS is empty")
def test_storms_with_a_run_in_every_hour_of_two_months(capsys):
    results = try_side_by_side(HOURLY_SEEDS, hourly=True)
    expect_no_failure(results)
    with capsys.disabled():
        print(f"\n{summary(results)}")
