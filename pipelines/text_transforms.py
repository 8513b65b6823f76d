"""Transforms for a Beam pipeline of your own. This module is public."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import apache_beam as beam

from coref_lib.documents.batches import Step
from coref_lib.formats.config import options_from
from coref_lib.formats.files import Columns
from coref_lib.formats.output.rows import as_elements
from coref_lib.formats.raw_text.rows import read_elements
from coref_lib.models.kinds import ModelFile
from coref_lib.runtime.plugins import allow
from coref_lib.steps import cautions, resolving_steps
from coref_pipelines.io.files import storage
from coref_pipelines.transforms.stage import DeadLetters, ErrorHandler, Stage
from coref_schemas.settings import implies_rewriting

__all__ = ["FlattenMentions", "Resolutions", "ResolveTexts"]

_WITH_A_CALL_FOR_EACH_CORE = "DataflowRunner", "FlinkRunner", "PortableRunner", "SparkRunner"


class Resolutions(NamedTuple):
    resolved: beam.PCollection  # each as a line of `coref predict`'s JSON Lines
    rejected: beam.PCollection  # each as {"row": ..., "cause": ...}


class ResolveTexts(beam.PTransform):
    """From rows with a text, or from strings, to `Resolutions`. The options are `Resolver`'s."""

    def __init__(
        self,
        model: str | None = None,
        *,
        id_column: str | None = None,
        text_column: str = "text",
        plugins: Iterable[str] = (),
        **options: Any,
    ) -> None:
        super().__init__()
        with_chunks = any(
            options.get(name) is not None for name in ("chunk_words", "chunk_overlap")
        )
        chosen = options_from(options, replace_pronouns=implies_rewriting(options, with_chunks))
        self._file = ModelFile(model and str(model), storage.read_if_file, chosen)
        trained = self._file.checked(allow(plugins))
        resolving_steps(self._file)  # which refuses what the model cannot do
        self._read = Step("FromRows", read_elements, Columns(id_column, text_column, chosen.markup))
        self._write = Step("ToRows", as_elements, with_chunks)
        for caution in cautions(trained, chosen.replace_pronouns or with_chunks):
            warnings.warn(caution, stacklevel=2)

    def expand(self, rows):  # type: ignore[no-untyped-def]  # Beam would enforce annotations
        errors, file = ErrorHandler(), self._file
        if type(rows.pipeline.runner).__name__ in _WITH_A_CALL_FOR_EACH_CORE:
            file = replace(file, threads=1)
        batches = rows | beam.BatchElements(min_batch_size=16, max_batch_size=256)
        for step in (self._read, *resolving_steps(file), self._write):
            batches |= Stage(step, errors)
        resolved = batches | "Rows" >> beam.FlatMap(lambda it: it.items).with_output_types(dict)
        letters = errors.outputs | beam.Flatten()
        return Resolutions(resolved, letters | beam.FlatMap(_rejected_rows).with_output_types(dict))


def _rejected_rows(letters: DeadLetters) -> Iterator[Any]:
    for rejection in letters.rejections:
        row = {"row": rejection.source and rejection.source.element, "cause": rejection.cause}
        yield row | ({"traceback": rejection.traceback} if rejection.traceback else {})


def _mention_rows(resolved: Any) -> Iterator[Any]:
    for number, entity in enumerate(resolved["entities"]):
        for mention in entity["mentions"]:
            row = {"id": resolved["id"], "entity": number, "entity_name": entity["name"]}
            row["entity_type"] = entity.get("type")  # rows of the first release have none
            yield row | mention | {"is_representative": mention == entity["representative"]}


class FlattenMentions(beam.PTransform):
    """From resolved rows to a row for each mention."""

    def expand(self, resolved: beam.PCollection) -> beam.PCollection:
        return resolved | beam.FlatMap(_mention_rows).with_output_types(dict)
