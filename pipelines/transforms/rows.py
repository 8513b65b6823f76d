"""Between the elements of a user's own pipeline and batches of documents."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.formats.composing import as_fields
from coref_lib.formats.elements import read_elements
from coref_lib.formats.rows import Columns
from coref_schemas.stored import Json

from .errors import ErrorHandler
from .stage import Stage


class FromRows(Stage):
    def __init__(self, columns: Columns, errors: ErrorHandler) -> None:
        super().__init__(_FromRowsFn(columns), errors)

    def expand(self, rows: beam.PCollection) -> beam.PCollection:
        return super().expand(rows | beam.BatchElements(min_batch_size=16, max_batch_size=256))


class _FromRowsFn(beam.DoFn):
    def __init__(self, columns: Columns) -> None:
        self._columns = columns

    def process(self, elements: Any) -> Iterator[Batch[Record]]:
        yield read_elements(elements, self._columns)


class ToRows(Stage):
    def __init__(self, replace_pronouns: bool, errors: ErrorHandler) -> None:
        super().__init__(_ToRowsFn(replace_pronouns), errors)

    def expand(self, resolved: beam.PCollection) -> beam.PCollection:
        rows = beam.FlatMap(lambda batch: batch.items).with_output_types(dict)
        return super().expand(resolved) | "Rows" >> rows


class _ToRowsFn(beam.DoFn):
    def __init__(self, replace_pronouns: bool) -> None:
        self._replace_pronouns = replace_pronouns

    def process(self, batch: Batch[Record]) -> Iterator[Batch[Json]]:
        yield batch.map(lambda record: as_fields(record, self._replace_pronouns))
