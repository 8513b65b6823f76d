"""Words, sentences and syntax for input that has none, from a `Parser`."""
