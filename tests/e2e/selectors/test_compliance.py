"""The JSONPath Compliance Test Suite. Set JSONPATH_CTS to the path of its cts.json."""
import json
import os
import re
import subprocess

import pytest

from harness import BUILD

# Simple paths with the looser spelling of names that docs/selectors.md allows.
LOOSE = re.compile(
    r"""\$(\.[^.\[\]]+|\[("(\\.|[^"\\])*"|'(\\.|[^'\\])*'|-?[1-9]\d*)\])""", re.DOTALL)


def same(a, b):
    """Python takes True for 1."""
    return json.dumps(a, sort_keys=True) == json.dumps(b, sort_keys=True)


@pytest.mark.skipif("JSONPATH_CTS" not in os.environ, reason="JSONPATH_CTS is not set")
def test_each_case_of_the_suite():
    with open(os.environ["JSONPATH_CTS"]) as file:
        cases = json.load(file)["tests"]
    tasks = "".join(json.dumps({"document": None, **case}) + "\n" for case in cases)
    output = subprocess.run([BUILD / "tests/unit/expr/apply-paths"], input=tasks.encode(),
                            stdout=subprocess.PIPE, check=True).stdout
    wrong, loose = [], []
    for case, answer in zip(cases, map(json.loads, output.splitlines()), strict=True):
        refused = isinstance(answer, str)
        if not case.get("invalid_selector"):
            right = case.get("results") or [case["result"]]
            if refused or not all(any(same(got, one) for one in right) for got in answer):
                wrong.append((case["selector"], answer))
        elif not refused:
            (loose if LOOSE.fullmatch(case["selector"]) else wrong).append(case["selector"])
    print(f"{len(cases)} cases; {len(loose)} invalid ones are read loosely: {json.dumps(loose)}")
    assert cases and wrong == []
