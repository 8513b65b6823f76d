"""From stored splits to batches of documents."""

from collections.abc import Iterator

import apache_beam as beam

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record

from ..io.files.values import StoredValue
from ..io.inputs.reading import read_documents
from ..io.inputs.splits import Split
from ..io.work.progress import Progress
from .dead_letters import ErrorHandler
from .deal import Deal
from .stage import Stage


class ReadDocuments(Stage):
    def __init__(
        self, splits: StoredValue[list[Split]], progress: Progress, errors: ErrorHandler
    ) -> None:
        super().__init__(_ReadFn(progress), errors)
        self._deal = Deal(splits.read, errors)

    def expand(self, start: beam.pvalue.PBegin) -> beam.PCollection:
        return super().expand(start | self._deal)


class _ReadFn(beam.DoFn):
    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def process(self, split: Split) -> Iterator[Batch[Record]]:
        yield from read_documents(split, self._progress.advance)
