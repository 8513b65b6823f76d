"""Words, sentences and syntax from spaCy, for input that has none."""
