"""Decoding documents with a model."""

from collections.abc import Iterator
from dataclasses import replace

import apache_beam as beam
from apache_beam.utils.shared import Shared

from coref_lib.resolution import resolve
from pipelines.models import load_model
from pipelines.transforms.stages import Batch, Stage, Stream, continue_with


class _Resolve(beam.DoFn):
    """Takes the model by path: as an argument, its weights would be pickled into every pipeline."""

    def __init__(self, model_path: str) -> None:
        self._path, self._shared = model_path, Shared()

    def setup(self) -> None:
        self._model = self._shared.acquire(lambda: load_model(self._path))

    def process(self, batch: Batch) -> Iterator[Batch]:
        resolved = [
            replace(record, coreference=resolve(self._model, features))
            for record, _, features in batch.items
        ]
        yield Batch(batch.name, resolved)


class Resolve(Stage):
    def __init__(self, model_path: str) -> None:
        super().__init__()
        self._path = model_path

    def expand(self, stream: Stream) -> Stream:
        return continue_with(stream, beam.ParDo(_Resolve(self._path)))
