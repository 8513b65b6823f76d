"""Giving pronouns names: which may change, where the words come from, and how they fit."""
