"""Chains as a reader wants them: named, placed in the text, and written into it."""
