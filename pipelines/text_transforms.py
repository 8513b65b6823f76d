"""Transforms for a Beam pipeline of your own. This module is public."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import apache_beam as beam

from coref_lib.entities.rewriting.edits import UNCALIBRATED, Rewriting
from coref_lib.formats.rows import Columns
from coref_lib.markup.languages import checked_markup
from coref_lib.models.kinds import require_usable
from coref_lib.models.model import Machine
from coref_lib.runtime import plugins as allowed_plugins
from coref_lib.syntax.parser import parser_to_use

# By their installed names, which workers have, even if a checkout gave this module another.
from coref_pipelines.io.inputs.model_files import ModelFile
from coref_pipelines.transforms.add_syntax import AddSyntax
from coref_pipelines.transforms.dead_letters import DeadLetters, ErrorHandler
from coref_pipelines.transforms.extract_mentions import ExtractMentions
from coref_pipelines.transforms.resolve import Resolve
from coref_pipelines.transforms.user_rows import FromRows, ToRows
from coref_schemas.settings import CHUNK_WORDS

__all__ = ["FlattenMentions", "Resolutions", "ResolveTexts"]

_WITH_A_CALL_FOR_EACH_CORE = "DataflowRunner", "FlinkRunner", "PortableRunner", "SparkRunner"


class Resolutions(NamedTuple):
    resolved: beam.PCollection  # each as a line of `coref predict`'s JSON Lines
    rejected: beam.PCollection  # each as {"row": ..., "cause": ...}


class ResolveTexts(beam.PTransform):
    """From rows with a text, or from strings, to `Resolutions`."""

    def __init__(
        self,
        model: str | None = None,
        *,
        parser: str | None = None,
        id_column: str | None = None,
        text_column: str = "text",
        replace_pronouns: bool = False,
        plugins: Iterable[str] = (),
        encoder: str | None = None,
        device: str = "auto",
        markup: str | None = None,
        min_confidence: float | None = None,
        style: str = "replace",
        chunk_words: int | None = None,
    ) -> None:
        super().__init__()
        machine = Machine(device, encoder=encoder and str(encoder))
        self._model = ModelFile(None if model is None else str(model), machine=machine)
        allowed_plugins.allow(list(plugins))
        require_usable(trained := self._model.as_trained(), self._model.given, on_raw_text=True)
        self._settings, self._parser = trained.settings, parser_to_use(parser, trained.parsers)
        self._columns = Columns(id_column, text_column, checked_markup(markup))
        self._with_chunks = chunk_words is not None
        most_words = CHUNK_WORDS if chunk_words is None else chunk_words
        rewriting = Rewriting(replace_pronouns, min_confidence, style, most_words)
        self._rewriting = rewriting.checked(bool(trained.calibration))
        if not trained.calibration:
            warnings.warn(UNCALIBRATED, stacklevel=2)

    def expand(self, rows):  # type: ignore[no-untyped-def]  # Beam would enforce annotations
        errors, model = ErrorHandler(), self._model
        if type(rows.pipeline.runner).__name__ in _WITH_A_CALL_FOR_EACH_CORE:
            model = model._replace(machine=model.machine._replace(threads=1))
        resolved = (
            rows
            | FromRows(self._columns, errors)
            | AddSyntax(self._parser, errors)
            | ExtractMentions(self._settings, errors)
            | Resolve(model, errors)
            | ToRows(self._rewriting, self._with_chunks, errors)
        )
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
