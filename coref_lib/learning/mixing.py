"""Iterative parameter mixing (McDonald, Hall and Mann 2010), with a running average.

What crosses workers is in fixed point. Integer sums are the same in any order, so a model does
not depend on which shard finishes first.
"""

import io
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from coref_lib.features.slots import SQUARES, Learner
from coref_lib.runtime.arrays import Floats, Integers, Weights
from coref_schemas.records import CHANGES

ONE = 1 << 16
RANGE = 1 << 16  # slots that are mixed together; their change is at most 2 MB


def _fixed(values: np.ndarray) -> Integers:
    return np.rint(values * ONE).astype(np.int64)


@dataclass(frozen=True)
class Change:
    """What some shards did in an epoch. Changes add."""

    slots: Integers  # in order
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
        slots = np.concatenate([self.slots, other.slots])
        order = np.argsort(slots, kind="stable")
        starts = np.flatnonzero(np.diff(slots[order], prepend=-1))
        values = np.add.reduceat(np.concatenate([self.values, other.values])[order], starts)
        steps, shards = self.steps + other.steps, self.shards + other.shards
        return Change(slots[order[starts]], values, steps, shards)

    def by_range(self, size: int) -> Iterator[tuple[int, "Change"]]:
        """A part for each range of `size` weights, even an empty one: each counts the shard."""
        cuts = np.searchsorted(self.slots, np.arange(0, size + RANGE, RANGE))
        for number, (start, end) in enumerate(pairwise(cuts)):
            yield number, replace(self, slots=self.slots[start:end], values=self.values[start:end])

    @classmethod
    def of_ranges(cls, parts: Sequence["Change"]) -> "Change":
        """Undoes `by_range`."""
        slots, values = (
            np.concatenate([getattr(p, n) for p in parts]) for n in ("slots", "values")
        )
        return replace(parts[0], slots=slots, values=values)

    def to_arrow(self) -> bytes:
        rows = pa.record_batch([self.slots.astype(np.int32), *self.values.T], schema=CHANGES)
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, CHANGES) as stream:
            stream.write_batch(rows, {"steps": str(self.steps), "shards": str(self.shards)})
        return sink.getvalue().to_pybytes()

    @classmethod
    def from_arrow(cls, data: bytes) -> "Change":
        rows, about = pa.ipc.open_stream(data).read_next_batch_with_custom_metadata()
        slots, *values = (column.to_numpy() for column in rows.columns)
        steps, shards = int(about[b"steps"]), int(about[b"shards"])
        return cls(slots.astype(np.int64), np.column_stack(values), steps, shards)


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

    def _arrays(self) -> dict[str, Any]:
        arrays = {"weights": self.weights, "summed": self.summed, "squares": self.squares}
        return {name: array for name, array in arrays.items() if array is not None}

    def to_npz(self) -> bytes:
        arrays, file = self._arrays(), io.BytesIO()
        slots = np.flatnonzero(np.logical_or.reduce([array != 0 for array in arrays.values()]))
        sparse = {name: array[slots] for name, array in arrays.items()}
        np.savez(file, slots=slots.astype(np.int32), steps=self.steps, **sparse)
        return file.getvalue()

    def filled_from_npz(self, data: bytes) -> "Mixture":
        """For a zero of the right size. Damaged data raises `ValueError`."""
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as stored:
                slots = stored["slots"]
                for name, array in self._arrays().items():
                    array[slots] = stored[name]
                return replace(self, steps=int(stored["steps"]))
        except (LookupError, EOFError, zipfile.BadZipFile) as error:
            raise ValueError(error) from error
