"""From the paths that a user names to documents, settings and models."""
