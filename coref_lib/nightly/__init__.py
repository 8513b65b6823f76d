"""Judging tonight's scores against a baseline, and saying what changed."""
