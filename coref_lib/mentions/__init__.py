"""Finding mentions and their attributes (§8.1.2)."""
