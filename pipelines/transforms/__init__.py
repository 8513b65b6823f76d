"""A module for each stage: a typed transform around a plain function."""
