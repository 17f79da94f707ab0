"""Timings of every feature through page, command and library: `python -m benchmarks`."""
