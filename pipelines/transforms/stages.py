"""The shapes that all stages share: batches of documents, a second output for rejects, a sum."""

import pickle
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.coders.coder_impl import CallbackCoderImpl
from apache_beam.typehints.decorators import IOTypeHints

from coref_lib.document import Record
from coref_lib.errors import InputError
from pipelines.decoding import LineFinder
from pipelines.reading import Rejection
from pipelines.tally import Tally

REJECTED = "rejected"


class Batch(NamedTuple):
    """Documents that travel together inside a fused stage, and never cross a shuffle."""

    name: str  # sorts in input order, and names the batch's output files
    items: list[Any]
    stored_at: str | None = None  # the prepared records that these were read from


class _BatchCoder(beam.coders.PickleCoder):
    """Beam pickles a sample of elements just to measure them, which is slow for a batch."""

    def _create_impl(self) -> Any:
        return CallbackCoderImpl(pickle.dumps, pickle.loads, lambda batch: len(batch.items) << 16)


beam.coders.registry.register_coder(Batch, _BatchCoder)


class Stream(NamedTuple):
    batches: beam.PCollection
    rejected: tuple[beam.PCollection, ...]


def note(tally: Tally) -> Any:
    """Something for the job's tally, by the second output."""
    return beam.pvalue.TaggedOutput(REJECTED, tally)


def reject(rejection: Rejection) -> Any:
    return note(Tally(rejections=[rejection]))


def continue_with(stream: Stream, stage: Any) -> Stream:
    """Apply a ParDo that yields batches and may `reject`."""
    outputs = stream.batches | stage.with_outputs(REJECTED, main="batches")
    outputs.batches.element_type = Batch
    return Stream(outputs.batches, (*stream.rejected, outputs[REJECTED]))


def each_document(batch: Batch, function: Callable[[Record], Any]) -> Iterator[Any]:
    """The batch with the function applied to each record, and a rejection for each that fails."""
    items, lines = [], LineFinder()
    for record in batch.items:
        try:
            items.append(function(record))
        except InputError as error:
            path, _, _, offset = record.source
            line = None if offset is None else lines.at(path, offset)
            yield reject(Rejection(path, line, error.cause))
    if items:
        yield Batch(batch.name, items)


class Stage(beam.PTransform):
    """A transform that takes or gives a Stream."""

    def _extract_input_pvalues(self, given: Any) -> tuple[Any, Any]:
        if isinstance(given, Stream):
            return given, (given.batches, *given.rejected)
        return super()._extract_input_pvalues(given)

    def default_type_hints(self) -> IOTypeHints:
        return IOTypeHints.empty()  # Beam would take `Stream` for the type of the elements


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


class Write(Stage):
    """Ends a stream: `write` stores each batch, and its tallies are summed with the rejections."""

    def __init__(self, write: Callable[[Batch], Tally]) -> None:
        super().__init__()
        self._write = write

    def expand(self, stream: Stream) -> beam.PCollection:
        tallies = (stream.batches | "Store" >> beam.Map(self._write), *stream.rejected)
        return tallies | beam.Flatten() | beam.CombineGlobally(AddUp(Tally))


class Spread(beam.PTransform):
    """Deals small elements out to the workers; without a shuffle they would stay on one."""

    def expand(self, elements: beam.PCollection) -> beam.PCollection:
        # Beam's Reshuffle draws random keys, which can leave one of two workers with all the work.
        keyed = elements | "Number" >> beam.FlatMap(lambda items: list(enumerate(items)))
        return keyed | beam.GroupByKey() | "Unwrap" >> beam.FlatMap(lambda group: group[1])
