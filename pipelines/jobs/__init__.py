"""A module for each command, and for the passes that several commands share."""
