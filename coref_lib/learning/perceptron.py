"""One pass of the latent structured perceptron (Algorithm 5.2) over one shard."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from coref_lib.approaches.approach import Approach, Example, Lesson
from coref_lib.features.layout import Weights
from coref_lib.features.slots import new_learner
from coref_lib.learning.mixing import Change
from coref_lib.learning.spans import learn_boundaries, learn_mentions


def shuffled_lessons(
    approach: Approach, examples: Sequence[Example], seed: Sequence[int]
) -> list[Lesson]:
    lessons = [lesson for example in examples for lesson in approach.lessons(example)]
    for features, _, entities, _, spans in examples:
        if len(features.extension.boundaries):
            lessons.append(partial(learn_boundaries, features, spans))
        if approach.settings.with_singletons:
            lessons.append(partial(learn_mentions, features, entities))
    # NumPy keeps a bit generator's stream the same across versions, but not that of `shuffle`.
    draws = np.random.PCG64(list(seed)).random_raw(len(lessons))
    return [lessons[index] for index in np.argsort(draws, kind="stable")]


def train_shard(
    approach: Approach,
    examples: Sequence[Example],
    weights: Weights,
    seed: Sequence[int],
    advance: Callable[[float], None] = lambda mentions: None,
    squares: Weights | None = None,
) -> Change:
    """With the squared gradients of earlier epochs, the updates are AdaGrad's."""
    learner = new_learner(weights.copy(), squares, approach.settings.step_size)
    lessons = shuffled_lessons(approach, examples, seed)
    mentions = sum(len(example.entities) for example in examples)
    for lesson in lessons:
        lesson(learner)
        advance(mentions / len(lessons))
    return Change.of(learner, weights, squares)
