"""Transforms for a Beam pipeline of your own. This module is public."""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import apache_beam as beam

from coref_lib import plugins as allowed_plugins
from coref_lib.errors import InputError
from coref_lib.formats.composing import as_fields
from coref_lib.formats.rows import Columns, record_of
from coref_lib.parsing.annotation import annotate
from coref_lib.resolution import resolve_document
from pipelines.models import load_model, model_of_job

__all__ = ["FlattenMentions", "Resolutions", "ResolveTexts"]

Row = Mapping[str, Any]


class Resolutions(NamedTuple):
    resolved: beam.PCollection  # each as a line of `coref predict`'s JSON Lines
    rejected: beam.PCollection  # each as {"row": ..., "cause": ...}


class _Resolve(beam.DoFn):
    def __init__(
        self, model: str | None, parser: str | None, columns: Columns, replace_pronouns: bool
    ) -> None:
        self._model, self._job, self._parser = model, uuid.uuid4().hex, parser
        self._columns, self._replace_pronouns = columns, replace_pronouns

    def process(self, batch):  # type: ignore[no-untyped-def]  # Beam would enforce annotations
        model, usable = model_of_job(self._model, self._job, False), []
        for given in batch:
            row = {self._columns.text: given} if isinstance(given, str) else given
            try:
                if not isinstance(row := getattr(row, "_asdict", lambda r=row: r)(), Mapping):
                    raise InputError("an element should be a string, a dict or a named tuple")
                usable.append((given, record_of(row, self._columns, str)))
            except InputError as error:
                yield _rejected(given, error)
        documents = annotate([record.document for _, record in usable], self._parser)
        for (given, record), document in zip(usable, documents, strict=True):
            if isinstance(document, InputError):
                yield _rejected(given, document)
                continue
            found = replace(
                record, document=document, coreference=resolve_document(model, document)
            )
            yield as_fields(found, self._replace_pronouns)


def _rejected(row: Any, error: InputError) -> Any:
    return beam.pvalue.TaggedOutput("rejected", {"row": row, "cause": error.cause})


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
    ) -> None:
        super().__init__()
        model = None if model is None else str(model)
        allowed_plugins.allow(list(plugins))
        if load_model(model).settings.gold_mentions:
            raise InputError("this model needs gold mentions, which raw text lacks", model)
        self._resolve = _Resolve(model, parser, Columns(id_column, text_column), replace_pronouns)

    def expand(self, rows):  # type: ignore[no-untyped-def]
        batches = rows | beam.BatchElements(min_batch_size=16, max_batch_size=256)
        # Beam's own guess at the type of these rows recurses without end.
        resolve = beam.ParDo(self._resolve).with_output_types(dict)
        outputs = batches | resolve.with_outputs("rejected", main="resolved")
        return Resolutions(outputs.resolved, outputs.rejected)


def _mention_rows(resolved: Any) -> Iterator[Any]:
    for number, entity in enumerate(resolved["entities"]):
        for mention in entity["mentions"]:
            row = {"id": resolved["id"], "entity": number, "entity_name": entity["name"]}
            yield row | mention | {"is_representative": mention == entity["representative"]}


class FlattenMentions(beam.PTransform):
    """From resolved rows to a row for each mention."""

    def expand(self, resolved: beam.PCollection) -> beam.PCollection:
        return resolved | beam.FlatMap(_mention_rows).with_output_types(dict)
