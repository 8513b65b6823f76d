"""Benchmarks. `python -m benchmarks --help` lists them; docs/benchmarks.md has the results."""
