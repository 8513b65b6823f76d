"""The parts of `coref nightly`: the history, the candidate's responses and their counts."""
