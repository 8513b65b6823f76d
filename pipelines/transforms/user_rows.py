"""Between the elements of a user's own pipeline and batches of documents."""

import apache_beam as beam

from coref_lib.entities.rewriting.edits import Rewriting
from coref_lib.formats.elements import as_elements, read_elements
from coref_lib.formats.rows import Columns

from .dead_letters import ErrorHandler
from .stage import MapFn, Stage


class FromRows(Stage):
    def __init__(self, columns: Columns, errors: ErrorHandler) -> None:
        super().__init__(MapFn(read_elements, columns), errors)

    def expand(self, rows: beam.PCollection) -> beam.PCollection:
        return super().expand(rows | beam.BatchElements(min_batch_size=16, max_batch_size=256))


class ToRows(Stage):
    def __init__(self, rewriting: Rewriting, with_chunks: bool, errors: ErrorHandler) -> None:
        super().__init__(MapFn(as_elements, rewriting, with_chunks), errors)

    def expand(self, resolved: beam.PCollection) -> beam.PCollection:
        rows = beam.FlatMap(lambda batch: batch.items).with_output_types(dict)
        return super().expand(resolved) | "Rows" >> rows
