"""Entities across the documents of a corpus."""
