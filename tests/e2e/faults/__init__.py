"""Runs the program with faults: tests/faults has the build that can be told to meet them."""
