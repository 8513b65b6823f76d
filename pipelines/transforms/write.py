"""Writing documents as shards of text."""

from collections.abc import Iterator

import apache_beam as beam

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record

from ..io.outputs.shards import ShardWriter
from .errors import ErrorHandler
from .stage import Stage


class WriteDocuments(Stage):
    def __init__(self, writer: ShardWriter, errors: ErrorHandler) -> None:
        super().__init__(_WriteDocumentsFn(writer), errors)


class _WriteDocumentsFn(beam.DoFn):
    def __init__(self, writer: ShardWriter) -> None:
        self._writer = writer

    def process(self, batch: Batch[Record]) -> Iterator[Batch[Record]]:
        yield self._writer.write(batch)
