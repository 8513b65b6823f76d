"""Storing mentions and features as Arrow records: for users, or for training."""

from collections.abc import Iterator

import apache_beam as beam

from coref_lib.documents.batches import Batch
from coref_lib.features.preparation import Prepared
from coref_lib.learning.examples import Labelled
from coref_schemas.settings import ModelSettings

from ..io.outputs.prepared import write_records
from ..io.work.examples import Examples
from .errors import ErrorHandler
from .stage import Stage


class StoreRecords(Stage):
    def __init__(self, folder: str, settings: ModelSettings, errors: ErrorHandler) -> None:
        super().__init__(_StoreRecordsFn(folder, settings), errors)


class _StoreRecordsFn(beam.DoFn):
    def __init__(self, folder: str, settings: ModelSettings) -> None:
        self._folder, self._settings = folder, settings

    def process(self, batch: Batch[Prepared]) -> Iterator[Batch[Prepared]]:
        yield write_records(batch, self._folder, self._settings)


class StoreExamples(Stage):
    def __init__(self, examples: Examples, settings: ModelSettings, errors: ErrorHandler) -> None:
        super().__init__(_StoreExamplesFn(examples, settings), errors)


class _StoreExamplesFn(beam.DoFn):
    def __init__(self, examples: Examples, settings: ModelSettings) -> None:
        self._examples, self._settings = examples, settings

    def process(self, batch: Batch[Prepared]) -> Iterator[Batch[Labelled]]:
        yield self._examples.write(batch, self._settings)
