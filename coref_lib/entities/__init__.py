"""Chains as a reader wants them: named, located in the text, and written into it."""
