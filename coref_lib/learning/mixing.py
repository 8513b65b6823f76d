"""Iterative parameter mixing (McDonald, Hall and Mann 2010), with a running average.

What crosses workers is in fixed point. Integer sums are the same in any order, so a model does
not depend on which shard finishes first.
"""

import io
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from coref_lib.features.weights import SQUARES, Learner
from coref_lib.runtime.arrays import Floats, Integers, Weights
from coref_schemas.records import CHANGES

ONE = 1 << 16
RANGE = 1 << 18  # weights that one worker mixes together


def _fixed(values: np.ndarray) -> Integers:
    return np.rint(values * ONE).astype(np.int64)


@dataclass(frozen=True)
class Change:
    """What some shards did in an epoch. Changes add."""

    slots: Integers  # in order
    values: Integers  # three rows: the final change, that summed over every step, and new squares
    steps: int
    shards: int

    @classmethod
    def zero(cls) -> "Change":
        return cls(np.zeros(0, np.int64), np.zeros((3, 0), np.int64), 0, 0)

    @classmethod
    def of(cls, learner: Learner, start: Weights, squares: Weights | None = None) -> "Change":
        steps = int(learner.clock[0])
        slots = np.flatnonzero((learner.weights != start) | (learner.timed_changes != 0))
        final = _fixed(learner.weights[slots].astype(np.float64) - start[slots])
        summed = steps * final - _fixed(learner.timed_changes[slots])
        added = 0 * final if squares is None else learner.gradients[slots, SQUARES] - squares[slots]
        return cls(slots, np.stack([final, summed, _fixed(added)]), steps, 1)

    def __add__(self, other: "Change") -> "Change":
        if not (self.shards and other.shards):
            return self if self.shards else other
        slots = np.concatenate([self.slots, other.slots])
        order = np.argsort(slots, kind="stable")
        slots, values = slots[order], np.hstack([self.values, other.values]).take(order, axis=1)
        starts = np.flatnonzero(np.diff(slots, prepend=-1))
        steps, shards = self.steps + other.steps, self.shards + other.shards
        return Change(slots[starts], np.add.reduceat(values, starts, axis=1), steps, shards)

    def by_range(self, size: int) -> Iterator["Change"]:
        """A part for each range of `size` weights, even an empty one: each counts the shard."""
        for start, end in pairwise(np.searchsorted(self.slots, np.arange(0, size + RANGE, RANGE))):
            yield replace(self, slots=self.slots[start:end], values=self.values[:, start:end])

    def to_arrow(self) -> tuple[pa.RecordBatch, dict[str, str]]:
        rows = pa.record_batch([self.slots.astype(np.int32), *self.values], schema=CHANGES)
        return rows, {"steps": str(self.steps), "shards": str(self.shards)}

    @classmethod
    def from_arrow(cls, rows: pa.RecordBatch, about: Mapping[bytes, bytes]) -> "Change":
        slots, *values = (column.to_numpy() for column in rows.columns)
        return cls(slots, np.stack(values), int(about[b"steps"]), int(about[b"shards"]))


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

    def after(self, parts: Sequence[Change]) -> "Mixture":
        """From an epoch's change, whole or by range. It takes over this mixture's large arrays."""
        weights, summed, squares = self.weights, self.summed, self.squares
        steps, shards = parts[0].steps, parts[0].shards
        for start in range(0, len(weights), RANGE):
            summed[start : start + RANGE] += weights[start : start + RANGE] * np.float64(steps)
        for part in parts:
            final, over_steps, added = part.values
            summed[part.slots] += over_steps / ONE
            weights[part.slots] += np.rint(final / shards) / ONE
            if squares is not None:
                squares[part.slots] += added / shards / ONE
        return replace(self, steps=self.steps + steps)

    def averaged(self) -> Weights:
        return (self.summed / max(self.steps, 1)).astype(np.float32)

    def _arrays(self) -> dict[str, Any]:
        arrays = {"weights": self.weights, "summed": self.summed, "squares": self.squares}
        return {name: array for name, array in arrays.items() if array is not None}

    def write_npz(self, file: BinaryIO) -> None:
        arrays = self._arrays()
        slots = np.flatnonzero(np.logical_or.reduce([array != 0 for array in arrays.values()]))
        sparse = {name: array[slots] for name, array in arrays.items()}
        np.savez(file, slots=slots.astype(np.int32), steps=self.steps, **sparse)

    def filled_from_npz(self, data: bytes) -> "Mixture":
        """For a zero of the right size. Damaged data raises `ValueError`."""
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as stored:
                slots = stored["slots"].astype(np.intp)  # or NumPy would, for each array
                for name, array in self._arrays().items():
                    array[slots] = stored[name]
                return replace(self, steps=int(stored["steps"]))
        except (LookupError, EOFError, zipfile.BadZipFile) as error:
            raise ValueError(error) from error
