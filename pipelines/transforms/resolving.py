"""Decoding documents with a model."""

import uuid
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import apache_beam as beam

from coref_lib.learning.model import Model
from coref_lib.resolution import resolve
from pipelines.models import model_of_job
from pipelines.tally import Tally
from pipelines.transforms.stages import Batch, Stage, Stream, continue_with, note
from schemas.settings import ModelSettings


def resolve_batch(batch: Batch, load: Callable[[], Model], with_links: bool) -> Iterator[Any]:
    model = load()
    kinds = {prepared.record.document.syntax for prepared in batch.items}
    if warnings := list(filter(None, map(model.unfamiliar, kinds))):
        yield note(Tally(warnings=warnings))
    resolved = [
        replace(p.record, coreference=resolve(model, p.features, with_links)) for p in batch.items
    ]
    yield Batch(batch.name, resolved)


class Resolve(Stage):
    """Takes the model by path: as an argument, its weights would be pickled into the pipeline."""

    def __init__(self, model_path: str | None, settings: ModelSettings, with_links: bool) -> None:
        super().__init__()
        use = settings.gold_mentions, settings.with_singletons
        self._arguments = partial(model_of_job, model_path, uuid.uuid4().hex, *use), with_links

    def expand(self, stream: Stream) -> Stream:
        return continue_with(stream, beam.FlatMap(resolve_batch, *self._arguments))
