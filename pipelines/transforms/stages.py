"""The shapes that all stages share: batches of documents with their tally, and a sum."""

import pickle
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.coders.coder_impl import CallbackCoderImpl

from coref_lib.errors import InputError
from pipelines import storage
from pipelines.decoding import LineFinder
from pipelines.reading import Rejection
from pipelines.tally import Tally

# Beam's name for each count, which a runner's console shows while the job goes on.
COUNTERS = {"documents": "documents", "tokens": "words", "mentions": "mentions", "arcs": "arcs"}


class Batch(NamedTuple):
    """Documents that travel together inside a fused stage, and never cross a shuffle."""

    name: str  # sorts in input order, and names the batch's output files
    items: list[Any]
    tally: Tally  # what has been counted or rejected on the way
    is_last: bool = True  # of its split
    stored_at: str | None = None  # the prepared records that these were read from

    def noting(self, tally: Tally) -> "Batch":
        tally += self.tally
        return self._replace(tally=tally)


class _BatchCoder(beam.coders.PickleCoder):
    """Beam pickles a sample of elements just to measure them, which is slow for a batch."""

    def _create_impl(self) -> Any:
        return CallbackCoderImpl(pickle.dumps, pickle.loads, lambda batch: len(batch.items) << 16)


beam.coders.registry.register_coder(Batch, _BatchCoder)


def each_document(batch: Batch, function: Callable[[Any], Any]) -> Batch:
    """The batch with the function applied to each item, and a rejection for each that fails."""
    items, rejections, lines = [], [], LineFinder()
    for item in batch.items:
        try:
            items.append(function(item))
        except (OSError, MemoryError):
            raise  # the machine's fault and not the document's, so the runner may try again
        except Exception as error:
            cause = error.cause if isinstance(error, InputError) else f"it failed with {error!r}"
            record = getattr(item, "record", item)
            path, _, _, offset = record.source
            line = None if offset is None else lines.at(path, offset)
            rejections.append(Rejection(path, line, cause, document=record.document.id))
    stored_at = None if rejections else batch.stored_at
    return batch._replace(items=items, stored_at=stored_at).noting(Tally(rejections=rejections))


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


def _store(batch: Batch, write: Callable[[Batch], Tally], receipts: str | None) -> Tally:
    tally = write(batch) if batch.items else Tally()
    tally += batch.tally
    counts = {counter: tally.counts[name] for counter, name in COUNTERS.items()}
    for counter, count in (counts | {"rejections": len(tally.rejected)}).items():
        beam.metrics.Metrics.counter("coref", counter).inc(count)
    if receipts:
        name = batch.name + (".last" if batch.is_last else "")
        storage.write(storage.join(receipts, name), tally.to_json().encode())
    return tally


class Write(beam.PTransform):
    """Stores each batch and sums the tallies. A receipt for each lets a later run go on."""

    def __init__(self, write: Callable[[Batch], Tally], receipts: str | None = None) -> None:
        super().__init__()
        self._arguments = write, receipts

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        return batches | beam.Map(_store, *self._arguments) | beam.CombineGlobally(AddUp(Tally))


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
