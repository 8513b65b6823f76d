"""Finding the documents of a key and its responses, reading them in pairs, and measuring them."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam

from coref_lib.documents.batches import Batch
from coref_lib.metrics.measure import Measure
from coref_lib.metrics.pairing import Paired

from ..io.pairs.pair_tasks import Pairing, read_pairs
from ..io.pairs.references import index_split
from ..io.work.progress import Progress
from .dead_letters import ErrorHandler
from .stage import MapFn, Stage


class IndexDocuments(Stage):
    def __init__(self, folder: str, errors: ErrorHandler) -> None:
        super().__init__(MapFn(index_split, folder), errors)


class ReadPairs(Stage):
    def __init__(self, pairing: Pairing, progress: Progress, errors: ErrorHandler) -> None:
        super().__init__(MapFn(read_pairs, pairing, progress.advance), errors)


class Evaluate(Stage):
    """Gives a total for each batch."""

    def __init__(self, measure: Measure[Any, Any, Any], errors: ErrorHandler) -> None:
        super().__init__(_EvaluateFn(measure), errors)

    def expand(self, pairs: beam.PCollection) -> beam.PCollection:
        return super().expand(pairs) | "Totals" >> beam.FlatMap(lambda batch: batch.items)


class _EvaluateFn(beam.DoFn):
    def __init__(self, measure: Measure[Any, Any, Any]) -> None:
        self._measure = measure

    def setup(self) -> None:
        self._of_document = self._measure.load()

    def process(self, batch: Batch[Paired]) -> Iterator[Batch[object]]:
        measured = batch.map(self._of_document)
        yield measured.holding([self._measure.add_up(measured)])
