"""Bundled settings and the sample corpus."""
