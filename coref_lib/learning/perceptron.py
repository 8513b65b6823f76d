"""One pass of the latent structured perceptron (Algorithm 5.2) over one shard."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from coref_lib.approaches.approach import Approach, Example
from coref_lib.features.layout import Weights
from coref_lib.features.slots import new_learner
from coref_lib.learning.mixing import Change

# Shuffling runs of anaphors learns as well as shuffling single ones, and is kinder to the cache.
RUN_LENGTH = 8


def shuffled_runs(
    lengths: Sequence[int], per_document: bool, seed: Sequence[int]
) -> Iterator[tuple[int, int, int]]:
    """A document's number with the start and end of some of its anaphors, until all are given."""
    runs = [
        (document, start, length if per_document else min(start + RUN_LENGTH, length))
        for document, length in enumerate(lengths)
        for start in range(0, length, max(length, 1) if per_document else RUN_LENGTH)
    ]
    # NumPy keeps a bit generator's stream the same across versions, but not that of `shuffle`.
    draws = np.random.PCG64(list(seed)).random_raw(len(runs))
    return (runs[index] for index in np.argsort(draws, kind="stable"))


def train_shard(
    approach: Approach,
    examples: Sequence[Example],
    weights: Weights,
    seed: Sequence[int],
    advance: Callable[[int], None] = lambda mentions: None,
) -> Change:
    learner = new_learner(weights.copy())
    lengths = [len(example.entities) for example in examples]
    for document, start, end in shuffled_runs(lengths, approach.per_document, seed):
        approach.learn(examples[document], start, end, learner)
        advance(end - start)
    return Change.of(learner, weights)
