"""Beam transforms, the jobs composed from them, and the command line."""
