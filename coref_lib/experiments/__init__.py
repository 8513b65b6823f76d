"""Comparing many trainings: the grid of `tune`, and the variants of `survey`."""
