"""The learned choices about one mention: its boundaries, and whether it stands as a singleton."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_lib.features.extended import as_table, boundary_columns, conjoin
from coref_lib.features.layout import Features
from coref_lib.features.weights import SOFTNESS, Learner, key_of, nudge, take_step, weigh
from coref_lib.runtime.arrays import Floats, Integers, Weights
from coref_lib.runtime.kernels import argmax, kernel, kernel_inner

_BOUNDARY, _SINGLETON = 2048, 4096  # the numbers of their first templates
_SLIGHT = 0.02
Values = NDArray[np.uint32]


@kernel_inner
def _score(weights: Weights, first: int, values: Values, type: int) -> float:
    score = 0.0
    for template in range(len(values)):
        score += weigh(weights, key_of(first + template, values[template], 0), type, 0)
    return score


@kernel_inner
def _nudge(learner: Learner, first: int, values: Values, type: int, step: float) -> None:
    for template in range(len(values) if abs(step) > _SLIGHT else 0):
        nudge(learner, key_of(first + template, values[template], 0), type, 0, step)


@kernel_inner
def _end_of_choice(boundaries: NDArray[Any], first: int) -> int:
    end = first + 1
    while end < len(boundaries) and boundaries[end].side == boundaries[first].side:
        end += 1
    return end


@kernel
def _scores(weights: Weights, values: Values, type: int) -> Floats:
    scores = np.zeros(len(values))
    for choice in range(len(values)):
        scores[choice] = _score(weights, _BOUNDARY, values[choice], type)
    return scores


@kernel
def _choose(
    rows: NDArray[Any], boundaries: NDArray[Any], values: Values, weights: Weights, spans: Integers
) -> None:
    first = 0
    while first < len(boundaries):
        end, it = _end_of_choice(boundaries, first), boundaries[first]
        if end - first > 1:
            best = argmax(_scores(weights, values[first:end], rows[it.mention].type))
            spans[it.mention, it.side] = boundaries[first + best].offset
        first = end


def choose_spans(features: Features, weights: Weights, wanted: NDArray[np.bool_]) -> Integers:
    """A start and an end for each mention: the best for those wanted, the usual for the rest."""
    spans = np.empty((len(features.rows), 2), np.int64)
    spans[:, 0], spans[:, 1] = features.rows["start"], features.rows["end"]
    boundaries = features.extension.boundaries
    if len(boundaries := boundaries.compress(wanted[boundaries["mention"]])):
        values = conjoin(as_table(boundaries), boundary_columns())
        _choose(features.rows, boundaries, values, weights, spans)
    return spans


@kernel
def _learn_boundaries(
    rows: NDArray[Any], boundaries: NDArray[Any], values: Values, gold: Integers, learner: Learner
) -> None:
    first = 0
    while first < len(boundaries):
        end, it = _end_of_choice(boundaries, first), boundaries[first]
        type = rows[it.mention].type
        scores = _scores(learner.weights, values[first:end], rows[it.mention].type)
        odds = np.exp((scores - scores.max()) / SOFTNESS)
        for choice in range(first, end):
            is_right = boundaries[choice].offset == gold[it.mention, it.side]
            step = is_right - odds[choice - first] / odds.sum()
            _nudge(learner, _BOUNDARY, values[choice], type, step)
        take_step(learner)
        first = end


def learn_boundaries(features: Features, gold: Integers, learner: Learner) -> None:
    """From the mentions that have a gold span; `gold` is -1 for the others."""
    boundaries = features.extension.boundaries
    boundaries = boundaries[gold[boundaries["mention"], 0] >= 0]
    values = conjoin(as_table(boundaries), boundary_columns())
    _learn_boundaries(features.rows, boundaries, values, gold, learner)


def _own_values(features: Features) -> Values:
    extended = features.extension.values
    return np.hstack([features.values, extended]) if len(extended) else features.values


@kernel
def _mention_scores(rows: NDArray[Any], values: Values, weights: Weights) -> Floats:
    return np.array(
        [_score(weights, _SINGLETON, values[m], rows[m].type) for m in range(len(rows))]
    )


def are_mentions(features: Features, weights: Weights) -> NDArray[np.bool_]:
    """Which candidates the corpus would annotate, even if nothing referred to them again."""
    return _mention_scores(features.rows, _own_values(features), weights) > 0


@kernel_inner
def _learn_mentions(
    rows: NDArray[Any], values: Values, entities: Integers, learner: Learner
) -> None:
    for mention in range(len(rows)):
        score = _score(learner.weights, _SINGLETON, values[mention], rows[mention].type)
        step = (entities[mention] >= 0) - 0.5 * (1 + np.tanh(0.5 * score / SOFTNESS))
        _nudge(learner, _SINGLETON, values[mention], rows[mention].type, step)
        take_step(learner)


def learn_mentions(features: Features, entities: Integers, learner: Learner) -> None:
    _learn_mentions(features.rows, _own_values(features), entities, learner)
