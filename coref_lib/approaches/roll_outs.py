"""Costs from B³ or LEA (§6.4.1.1, §9.2), for left-to-right search.

An alternative is rolled out by giving every later mention its closest correct antecedent, so the
rest of an anaphor's gold chain follows it wherever it goes. The metric's terms are kept for that
completed response, which makes the score of an alternative a matter of constant time.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.features.layout import DUMMY
from coref_lib.runtime.arrays import Floats, Integers
from coref_lib.runtime.kernels import kernel, kernel_inner

METRICS = ("none", "b3", "lea")
NONE, B3, LEA = range(3)


class RollOut(NamedTuple):
    metric: int
    chain: Integers  # per mention; the last number stands for no chain
    chain_size: Integers
    remaining: Integers  # per chain, its mentions still to come
    host: Integers  # per chain, the entity that those would join
    overlap: NDArray[np.int32]  # by entity and chain
    size: Integers  # per entity
    correct: Floats  # per entity: the numerator of its precision, before it is divided
    totals: Floats  # recall numerator, recall denominator, precision numerator and denominator


@kernel_inner
def _pairs(metric: int, count: int) -> float:
    return count * count if metric == B3 else count * (count - 1)


@kernel_inner
def _weighted(metric: int, correct: float, size: int) -> float:
    """Singletons are left out of both sides."""
    return 0.0 if size < 2 else size * correct / _pairs(metric, size)


@kernel_inner
def _after(
    state: RollOut, entity: int, chain: int, added: int
) -> tuple[float, float, float, float]:
    """The entity's `correct`, and the changed totals, if it gained so many mentions of a chain."""
    metric, size, before = state.metric, state.size[entity], state.overlap[entity, chain]
    correct, recall, grown = state.correct[entity], state.totals[0], size + added
    if chain < len(state.host) - 1:
        gain = _pairs(metric, before + added) - _pairs(metric, before)
        correct += gain
        recall += _weighted(metric, gain, state.chain_size[chain])
    # Under B³, an entity of one mention has earned recall that a response without it lacks.
    if metric == B3 and (size == 1) != (grown == 1):
        recall += (1 if size == 1 else -1) * _lone_recall(state, entity)
    precision = _weighted(metric, correct, grown) - _weighted(metric, state.correct[entity], size)
    counted = (grown if grown > 1 else 0) - (size if size > 1 else 0)
    return correct, recall, state.totals[2] + precision, state.totals[3] + counted


@kernel_inner
def _lone_recall(state: RollOut, entity: int) -> float:
    # An entity is named by its first mention, which never leaves it.
    own = state.chain[entity]
    return 0.0 if own == len(state.host) - 1 else 1 / state.chain_size[own]


@kernel_inner
def _shift(state: RollOut, entity: int, chain: int, added: int) -> None:
    totals = state.totals
    state.correct[entity], totals[0], totals[2], totals[3] = _after(state, entity, chain, added)
    state.overlap[entity, chain] += added
    state.size[entity] += added


@kernel
def new_roll_out(entities: Integers, metric: int) -> RollOut:
    """At first, the completed response is the key."""
    count = len(entities) if metric != NONE else 0
    none = entities.max() + 1 if count else 0
    chain, sizes = np.full(count, none), np.zeros(none + 1, np.int64)
    for mention in range(count):
        sizes[entities[mention]] += 1
    for mention in range(count):
        if entities[mention] >= 0 and sizes[entities[mention]] > 1:
            chain[mention] = entities[mention]
    overlap, per_entity = np.zeros((count, none + 1), np.int32), np.zeros(count, np.int64)
    host = np.full(none + 1, -1)
    state = RollOut(
        metric, chain, sizes, sizes.copy(), host, overlap, per_entity, np.zeros(count), np.zeros(4)
    )
    for mention in range(count):
        if chain[mention] != none and host[chain[mention]] < 0:
            host[chain[mention]] = mention
            state.totals[1] += sizes[chain[mention]]
            _shift(state, mention, chain[mention], sizes[chain[mention]])
    return state


@kernel
def metric_scores(state: RollOut, anaphor: int, antecedents: Integers, entity: Integers) -> Floats:
    """The F1 after rolling out each alternative. `settle` must follow."""
    chain, moving = state.chain[anaphor], 1
    if chain < len(state.host) - 1:
        moving = state.remaining[chain]
        _shift(state, state.host[chain], chain, -moving)
    scores = np.zeros(len(antecedents))
    for index, antecedent in enumerate(antecedents):
        target = anaphor if antecedent == DUMMY else entity[antecedent]
        _, found, right, counted = _after(state, target, chain, moving)
        recall, precision = found / max(state.totals[1], 1), right / max(counted, 1)
        if recall + precision > 1e-9:
            scores[index] = 2 * recall * precision / (recall + precision)
    return scores


@kernel_inner
def settle(state: RollOut, anaphor: int, entity: int) -> None:
    """The anaphor has joined this entity, or begun it."""
    chain = state.chain[anaphor]
    _shift(state, entity, chain, state.remaining[chain] if chain < len(state.host) - 1 else 1)
    state.remaining[chain] -= 1
    state.host[chain] = entity
