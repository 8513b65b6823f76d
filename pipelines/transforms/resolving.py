"""Decoding documents with a model."""

import uuid
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import apache_beam as beam

from coref_lib.resolution import resolve
from pipelines.models import model_of_job
from pipelines.tally import Tally
from pipelines.transforms.stages import Batch, Stage, Stream, continue_with, note


def resolve_batch(
    batch: Batch, model_path: str | None, job: str, gold_mentions: bool
) -> Iterator[Any]:
    model = model_of_job(model_path, job, gold_mentions)
    kinds = {prepared.record.document.syntax for prepared in batch.items}
    if warnings := list(filter(None, map(model.unfamiliar, kinds))):
        yield note(Tally(warnings=warnings))
    resolved = [replace(p.record, coreference=resolve(model, p.features)) for p in batch.items]
    yield Batch(batch.name, resolved)


class Resolve(Stage):
    """Takes the model by path: as an argument, its weights would be pickled into the pipeline."""

    def __init__(self, model_path: str | None, gold_mentions: bool = False) -> None:
        super().__init__()
        self._arguments = model_path, uuid.uuid4().hex, gold_mentions

    def expand(self, stream: Stream) -> Stream:
        return continue_with(stream, beam.FlatMap(resolve_batch, *self._arguments))
