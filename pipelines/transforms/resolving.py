"""Decoding documents with a model."""

import uuid
from collections.abc import Iterator
from dataclasses import replace

import apache_beam as beam

from coref_lib.resolution import resolve
from pipelines.models import model_of_job
from pipelines.transforms.stages import Batch, Stage, Stream, continue_with


def resolve_batch(batch: Batch, model_path: str, job: str, gold_mentions: bool) -> Iterator[Batch]:
    model = model_of_job(model_path, job, gold_mentions)
    resolved = [replace(p.record, coreference=resolve(model, p.features)) for p in batch.items]
    yield Batch(batch.name, resolved)


class Resolve(Stage):
    """Takes the model by path: as an argument, its weights would be pickled into the pipeline."""

    def __init__(self, model_path: str, gold_mentions: bool = False) -> None:
        super().__init__()
        self._arguments = model_path, uuid.uuid4().hex, gold_mentions

    def expand(self, stream: Stream) -> Stream:
        return continue_with(stream, beam.FlatMap(resolve_batch, *self._arguments))
