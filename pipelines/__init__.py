"""Beam transforms, the jobs composed from them, and the command line.

This folder is installed as `coref_pipelines`, and its modules import each other relatively.
"""
