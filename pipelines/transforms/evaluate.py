"""Finding the documents of a key and its responses, reading them in pairs, and measuring them."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam

from coref_lib.documents.batches import Batch
from coref_lib.metrics.measure import Measure
from coref_lib.metrics.pairing import Paired

from ..io.pairs.references import Reference, SplitOfSide, index_split
from ..io.pairs.rows import Pairing, read_pairs
from ..io.work.progress import Progress
from .errors import ErrorHandler
from .stage import Stage


class IndexDocuments(Stage):
    def __init__(self, folder: str, errors: ErrorHandler) -> None:
        super().__init__(_IndexFn(folder), errors)


class _IndexFn(beam.DoFn):
    def __init__(self, folder: str) -> None:
        self._folder = folder

    def process(self, task: SplitOfSide) -> Iterator[Batch[Reference]]:
        yield index_split(task, self._folder)


class ReadPairs(Stage):
    def __init__(self, pairing: Pairing, progress: Progress, errors: ErrorHandler) -> None:
        super().__init__(_ReadPairsFn(pairing, progress), errors)


class _ReadPairsFn(beam.DoFn):
    def __init__(self, pairing: Pairing, progress: Progress) -> None:
        self._pairing, self._progress = pairing, progress

    def process(self, task: int) -> Iterator[Batch[Paired]]:
        yield read_pairs(task, self._pairing, self._progress.advance)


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
