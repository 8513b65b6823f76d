"""Lets Beam stage the package on workers (`--setup_file`). The metadata is in pyproject.toml."""

from setuptools import setup

setup()
