"""Choosing and starting a Beam runner."""
