"""Timings, counts and long checks. docs/benchmarks.md has the results."""
