"""Cutting a text into chunks that can be read alone."""
