"""The kinds of `Model`, their files, and the chains that follow from their arcs."""
