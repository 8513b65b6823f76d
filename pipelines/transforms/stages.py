"""The transforms that all jobs share: dealing out tasks, processing batches, and adding up."""

import pickle
from collections.abc import Callable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.coders.coder_impl import CallbackCoderImpl

from pipelines import storage
from pipelines.steps.batches import Batch
from pipelines.tally import Tally

# Beam's name for each count, which a runner's console shows while the job goes on.
COUNTERS = {"documents": "documents", "tokens": "words", "mentions": "mentions", "arcs": "arcs"}


class _BatchCoder(beam.coders.PickleCoder):
    """Beam pickles a sample of elements just to measure them, which is slow for a batch."""

    def _create_impl(self) -> Any:
        return CallbackCoderImpl(pickle.dumps, pickle.loads, lambda batch: len(batch.items) << 16)


beam.coders.registry.register_coder(Batch, _BatchCoder)


class AddUp(beam.CombineFn):
    """Sums values that have a zero and `+=`."""

    def __init__(self, zero: Callable[[], Any]) -> None:
        self._zero = zero

    def create_accumulator(self) -> Any:
        return self._zero()

    def add_input(self, total: Any, value: Any) -> Any:
        total += value
        return total

    def merge_accumulators(self, totals: Any) -> Any:
        total = self._zero()
        for value in totals:
            total += value
        return total

    def extract_output(self, total: Any) -> Any:
        return total


def _count(tally: Tally) -> Tally:
    counts = {counter: tally.counts[name] for counter, name in COUNTERS.items()}
    for counter, count in (counts | {"rejections": len(tally.rejected)}).items():
        beam.metrics.Metrics.counter("coref", counter).inc(count)
    return tally


class Process(beam.PTransform):
    """From stored splits, through steps that fuse into one stage, to the sum of their tallies."""

    def __init__(self, splits: str, read: Callable, steps: dict[str, Callable]) -> None:
        super().__init__()
        self._splits, self._read, self._steps = splits, read, steps

    def expand(self, pipeline: Any) -> beam.PCollection:
        flow = pipeline | Deal(self._splits) | "Read" >> beam.FlatMap(self._read)
        for name, step in self._steps.items():
            flow = _typed(flow, Batch) | name >> beam.Map(step)
        return flow | beam.Map(_count) | beam.CombineGlobally(AddUp(Tally))


def _typed(elements: beam.PCollection, kind: type) -> beam.PCollection:
    elements.element_type = kind  # Beam cannot see it through a partial function
    return elements


def _numbered(path: str) -> Iterator[tuple[int, bytes]]:
    return enumerate(pickle.loads(storage.read(path)))  # this job's own driver wrote it


def _unwrapped(group: tuple[int, Any]) -> Iterator[Any]:
    return map(pickle.loads, group[1])


class Deal(beam.PTransform):
    """Deals out the tasks that `Runner.store` wrote. In the graph, they could outgrow its limit."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self._path = path

    def expand(self, pipeline: Any) -> beam.PCollection:
        # Beam's Reshuffle draws random keys, which can leave one of two workers with all the work.
        keyed = pipeline | beam.Impulse() | beam.FlatMap(lambda _, p: _numbered(p), self._path)
        return keyed | beam.GroupByKey() | beam.FlatMap(_unwrapped)
