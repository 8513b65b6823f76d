"""From mentions to chains, by any kind of model."""

from collections.abc import Iterator

import apache_beam as beam
from apache_beam.utils.shared import Shared

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.features.preparation import Prepared
from coref_lib.models.prediction import AS_USUAL, Deciding, resolve

from ..io.inputs.model_files import ModelFile
from .dead_letters import ErrorHandler
from .stage import Stage


class Resolve(Stage):
    def __init__(
        self, model: ModelFile, errors: ErrorHandler, deciding: Deciding = AS_USUAL
    ) -> None:
        super().__init__(_ResolveFn(model, deciding), errors)


class _ResolveFn(beam.DoFn):
    def __init__(self, model: ModelFile, deciding: Deciding) -> None:
        self._file, self._deciding, self._shared = model, deciding, Shared()

    def setup(self) -> None:
        self._model = self._shared.acquire(self._file.load)  # once for all threads of a process

    def process(self, batch: Batch[Prepared]) -> Iterator[Batch[Record]]:
        yield resolve(batch, self._model, self._deciding)
