"""Pairing a key with responses by reference, so that no document crosses a shuffle."""
