"""A `Flow` as a Beam pipeline."""

import operator
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial, reduce
from types import GenericAlias
from typing import Any

import apache_beam as beam

from coref_lib.documents.batches import Batch, Step, Tally

from ..flows import Flow, Regroup
from ..io.files.json_values import read_value, write_value
from .stage import ErrorHandler, Stage, WriteErrors, element_types

# Beam's name for each count, which a runner's console shows while the job goes on.
COUNTERS = {"documents": "documents", "tokens": "words", "mentions": "mentions", "arcs": "arcs"}


def add_flow(
    pipeline: beam.Pipeline, flow: Flow[Any], tasks: str, result: str, local_workers: int = 0
) -> None:
    """The tasks and the result go through files, which keeps the graph small."""
    errors, flow = WriteErrors(flow.ledger), replace(flow, tasks=())
    first: Any = flow.steps[0]
    listed: Any = GenericAlias(list, element_types(first)[0])
    listing = partial(read_value, tasks, listed)
    if local_workers > 1:
        claim = partial(_unclaimed, errors.guard(listing), tempfile.mkdtemp())
        workers = pipeline | Deal(partial(range, local_workers), errors)
        batches = workers | "Claim" >> beam.FlatMap(claim).with_output_types(Any)
    else:
        batches = pipeline | Deal(listing, errors)
    for step in flow.steps:
        batches |= Stage(step, errors) if isinstance(step, Step) else Regrouped(step, errors)
    amounts = partial(_amounts, amounts=replace(flow, steps=()).amounts)
    (
        batches
        | "SignOff" >> beam.FlatMap(errors.guard(amounts))
        | "AddUp" >> beam.CombineGlobally(AddUp(flow.zero or Tally))
        | "Conclude" >> beam.Map(errors.guard(flow.conclude))
        | "SendToDriver" >> beam.Map(errors.guard(partial(write_value, result)))
    )


def _unclaimed(tasks: Callable[[], Iterable[Any]], claims: str, _worker: int) -> Iterator[Any]:
    """The local runner deals each worker its share at the start, so the quicker would end idle."""
    for number, task in enumerate(tasks()):
        try:
            os.mkdir(os.path.join(claims, str(number)))
        except FileExistsError:
            continue
        yield task


def _amounts(batch: Any, amounts: Callable[[Batch[Any]], list[Any]]) -> list[Any]:
    for counter, name in COUNTERS.items():
        beam.metrics.Metrics.counter("coref", counter).inc(batch.tally.counts[name])
    beam.metrics.Metrics.counter("coref", "rejections").inc(0)  # shown even if there are none
    return amounts(batch)


class Deal(beam.PTransform):
    """Lists tasks on a worker and deals them out, at the start or after one element has come."""

    def __init__(self, tasks: Callable[[], Iterable[Any]], errors: ErrorHandler) -> None:
        super().__init__()
        self._numbered = errors.guard(lambda _: list(enumerate(tasks())))

    def expand(self, start: Any) -> beam.PCollection:
        if not isinstance(start, beam.PCollection):
            start |= beam.Impulse()
        # Beam's Reshuffle draws random keys, which can leave one of two workers with all the work.
        numbered = start | "List" >> beam.FlatMap(self._numbered).with_output_types(tuple[int, Any])
        return numbered | beam.GroupByKey() | "Tasks" >> beam.FlatMapTuple(lambda _, tasks: tasks)


class Regrouped(beam.PTransform):
    """One shuffle brings a group's parts together, and one sends its results back."""

    def __init__(self, step: Regroup, errors: ErrorHandler) -> None:
        super().__init__(step.name)
        self._step, self._errors = step, errors

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        (_, scatter, steps, gather), errors = self._step, self._errors
        parts = batches | "Scatter" >> beam.FlatMap(scatter).with_output_types(tuple[int, Any])
        done = parts | beam.GroupByKey() | "Groups" >> beam.MapTuple(lambda _, it: list(it))
        for step in steps:
            done |= Stage(step, None, errors.failure)
        shares, named = done | beam.FlatMap(_shares), batches | beam.Map(_named)
        joined = (named, shares) | beam.CoGroupByKey() | beam.Map(_with_its_shares)
        return joined | Stage(gather, errors)


def _shares(done: Any) -> Iterator[tuple[str, Any]]:
    return ((share.batch, share) for share in done.items)


def _named(batch: Any) -> tuple[str, Any]:
    return batch.name, batch


def _with_its_shares(joined: Any) -> Any:
    _, ((batch,), shares) = joined
    return batch, list(shares)


class AddUp(beam.CombineFn):
    """Sums values that have a zero and `+=`."""

    def __init__(self, zero: Callable[[], Any]) -> None:
        self._zero = zero

    def create_accumulator(self) -> Any:
        return self._zero()

    def add_input(self, total: Any, value: Any) -> Any:
        total += value
        return total

    def merge_accumulators(self, totals: Iterable[Any]) -> Any:
        return reduce(operator.iadd, totals, self._zero())

    def extract_output(self, total: Any) -> Any:
        return total
