"""The `coref` command."""
