"""Ways to get pawl installed, for the tests that use it from outside the checkout."""
import subprocess
from functools import cache

from harness import ROOT


def output_of(*command, **options):
    """Runs a command that must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}: exit {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout


@cache
def debian_package():
    return ROOT / output_of(ROOT / "contrib/dev", "package").strip()
