"""Iterative parameter mixing (McDonald, Hall and Mann 2010), with a running average.

What crosses workers is in fixed point. Integer sums are the same in any order, so a model does
not depend on which shard finishes first.
"""

from dataclasses import dataclass

import numpy as np

from coref_lib.features.layout import Floats, Integers, Weights
from coref_lib.features.slots import SQUARES, Learner

ONE = 1 << 16


def _fixed(values: np.ndarray) -> Integers:
    return np.rint(values * ONE).astype(np.int64)


def _added(
    first: tuple[Integers, np.ndarray], second: tuple[Integers, np.ndarray]
) -> tuple[Integers, np.ndarray]:
    """The sum of two sparse arrays, each as sorted slots and their values."""
    slots, values = np.concatenate([first[0], second[0]]), np.concatenate([first[1], second[1]])
    order = np.argsort(slots, kind="stable")
    slots = slots[order]
    starts = np.flatnonzero(np.diff(slots, prepend=-1))
    return slots[starts], np.add.reduceat(values[order], starts)


@dataclass(frozen=True)
class Change:
    """What some shards did in an epoch. Changes add."""

    slots: Integers
    values: Integers  # per slot: the final change, that summed over every step, and new squares
    steps: int
    shards: int

    @classmethod
    def zero(cls) -> "Change":
        return cls(np.zeros(0, np.int64), np.zeros((0, 3), np.int64), 0, 0)

    @classmethod
    def of(cls, learner: Learner, start: Weights, squares: Weights | None = None) -> "Change":
        steps = int(learner.clock[0])
        slots = np.flatnonzero((learner.weights != start) | (learner.timed_changes != 0))
        final = _fixed(learner.weights[slots].astype(np.float64) - start[slots])
        summed = steps * final - _fixed(learner.timed_changes[slots])
        added = 0 * final if squares is None else learner.gradients[slots, SQUARES] - squares[slots]
        return cls(slots, np.column_stack([final, summed, _fixed(added)]), steps, 1)

    def __add__(self, other: "Change") -> "Change":
        if not (self.shards and other.shards):
            return self if self.shards else other
        slots, values = _added((self.slots, self.values), (other.slots, other.values))
        return Change(slots, values, self.steps + other.steps, self.shards + other.shards)


@dataclass(frozen=True)
class Mixture:
    """All that training carries from one epoch to the next."""

    weights: Weights
    summed: Floats  # the weights, summed over every step of every shard
    steps: int
    squares: Weights | None = None  # for AdaGrad: the squared gradients of a shard, on average

    @classmethod
    def zero(cls, size: int, adagrad: bool = False) -> "Mixture":
        weights = np.zeros(size, np.float32)
        return cls(weights, np.zeros(size), 0, weights.copy() if adagrad else None)

    def after(self, change: Change) -> "Mixture":
        weights, summed = self.weights.copy(), self.weights.astype(np.float64)
        summed *= change.steps
        summed += self.summed
        summed[change.slots] += change.values[:, 1] / ONE
        weights[change.slots] += np.rint(change.values[:, 0] / change.shards) / ONE
        squares = None if self.squares is None else self.squares.copy()
        if squares is not None:
            squares[change.slots] += change.values[:, 2] / change.shards / ONE
        return Mixture(weights, summed, self.steps + change.steps, squares)

    def averaged(self) -> Weights:
        return (self.summed / max(self.steps, 1)).astype(np.float32)
