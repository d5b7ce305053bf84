"""Simulated time, in whole seconds since 1970."""
import functools
import time

DAY = 86400
START = 1893456000  # 2030-01-01

# A little over an hour, so that no run falls on the very second at which a day has passed. The
# program's clock ticks on during a run, and must not decide anything.
HOUR = 3607


@functools.lru_cache(4096)
def iso(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
