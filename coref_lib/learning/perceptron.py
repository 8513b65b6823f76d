"""One pass of the latent structured perceptron (Algorithm 5.2) over one shard."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

import numpy as np

from coref_lib.approaches.approach import Approach, Example, Minibatch
from coref_lib.documents.batches import Batch
from coref_lib.features.weights import new_learner
from coref_lib.learning.examples import Labelled
from coref_lib.learning.mixing import Change, Mixture
from coref_lib.learning.spans import learn_boundaries, learn_mentions
from coref_lib.runtime import plugins


class ExampleError(Exception):
    """Learning from one example failed; the cause says how."""

    def __init__(self, example: int) -> None:
        super().__init__(example)
        self.example = example


def shuffled_minibatches(
    approach: Approach, examples: Sequence[Example], seed: Sequence[int]
) -> list[tuple[int, Minibatch]]:
    """Each with the number of its example."""
    minibatches = [
        (n, minibatch) for n, it in enumerate(examples) for minibatch in approach.minibatches(it)
    ]
    for number, (features, _, entities, _, spans) in enumerate(examples):
        if len(features.extension.boundaries):
            minibatches.append((number, partial(learn_boundaries, features, spans)))
        if approach.settings.with_singletons:
            minibatches.append((number, partial(learn_mentions, features, entities)))
    # NumPy keeps a bit generator's stream the same across versions, but not that of `shuffle`.
    draws = np.random.PCG64(list(seed)).random_raw(len(minibatches))
    return [minibatches[index] for index in np.argsort(draws, kind="stable")]


def make_pass(
    approach: Approach,
    examples: Sequence[Example],
    start: Mixture,
    seed: Sequence[int],
    advance: Callable[[float], None] = lambda mentions: None,
) -> Change:
    """Where the mixture has squared gradients, the updates are AdaGrad's."""
    learner = new_learner(start.weights.copy(), start.squares, approach.settings.step_size)
    minibatches = shuffled_minibatches(approach, examples, seed)
    mentions = sum(len(example.entities) for example in examples)
    for number, minibatch in minibatches:
        try:
            with plugins.blamed(approach.settings.approach):
                minibatch(learner)
        except Exception as error:
            raise ExampleError(number) from error
        advance(mentions / len(minibatches))
    return Change.of(learner, start.weights, start.squares)


def train_shard(
    shard: Batch[Labelled],
    approach: Approach,
    start: Mixture,
    seed: Sequence[int],
    advance: Callable[[float], None],
) -> Batch[Change]:
    """A document that fails may have left half an update, so the pass begins again without it."""
    while True:
        examples = [document.example for document in shard.items]
        try:
            return shard.holding([make_pass(approach, examples, start, seed, advance)])
        except ExampleError as failure:
            others = list(shard.items)
            failed = others.pop(failure.example), cast(Exception, failure.__cause__)
            shard = shard.rejecting([failed]).holding(others)
