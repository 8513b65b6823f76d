"""Transforms for a Beam pipeline of your own. This module is public."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import apache_beam as beam
from xxhash import xxh3_128_hexdigest

from coref_lib.corpus.profiles import added, corpus_entity, profiles_in
from coref_lib.documents.batches import Batch, Step
from coref_lib.entities.resolution import Resolution
from coref_lib.formats.config import options_from
from coref_lib.formats.files import Columns
from coref_lib.formats.known_names import read_names
from coref_lib.formats.output.passages import as_element
from coref_lib.formats.raw_text.rows import read_elements
from coref_lib.models.kinds import ModelFile
from coref_lib.runtime.plugins import allow
from coref_lib.steps import cautions, resolving_steps
from coref_pipelines.io.files import storage
from coref_pipelines.transforms.linking import LinkSummaries
from coref_pipelines.transforms.stage import DeadLetters, ErrorHandler, Stage
from coref_schemas.settings import implies_rewriting
from coref_schemas.stored import Json

__all__ = ["CorpusResolutions", "FlattenMentions", "Resolutions", "ResolveCorpus", "ResolveTexts"]

_SUMMARIES = "coref_summaries"  # the field in which a row keeps them until it has its ids
_WITH_A_CALL_FOR_EACH_CORE = "DataflowRunner", "FlinkRunner", "PortableRunner", "SparkRunner"


class Resolutions(NamedTuple):
    """A resolved row is a dict like a line of JSON Lines output.

    It also has `chunks` if `chunk_words` or `chunk_overlap` is given. A rejected row has `row`
    and `cause`, and `traceback` if a bug was the cause.
    """

    resolved: beam.PCollection
    rejected: beam.PCollection


class ResolveTexts(beam.PTransform):
    """Takes strings, dicts or named tuples, and gives `Resolutions`."""

    _is_of_a_corpus = False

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
        options |= {"with_names": True} if self._is_of_a_corpus else {}
        with_chunks = any(
            options.get(name) is not None for name in ("chunk_words", "chunk_overlap")
        )
        chosen = options_from(options, replace_pronouns=implies_rewriting(options, with_chunks))
        self._file = ModelFile(model and str(model), storage.read_if_file, chosen)
        trained = self._file.checked(allow(plugins))
        self._names = read_names(chosen.names, storage.read_if_file)
        resolving_steps(self._file, self._names)  # which refuses what the model cannot do
        self._read = Step("FromRows", read_elements, Columns(id_column, text_column, chosen.markup))
        self._write = Step("ToRows", _as_elements, with_chunks)
        for caution in cautions(trained, chosen.replace_pronouns or with_chunks):
            warnings.warn(caution, stacklevel=2)

    def expand(self, rows):  # type: ignore[no-untyped-def]  # Beam would enforce annotations
        errors, file = ErrorHandler(), self._file
        if type(rows.pipeline.runner).__name__ in _WITH_A_CALL_FOR_EACH_CORE:
            file = replace(file, threads=1)
        batches = rows | beam.BatchElements(min_batch_size=16, max_batch_size=256)
        resolving = resolving_steps(file, self._names, False, self._is_of_a_corpus)
        for step in (self._read, *resolving, self._write):
            batches |= Stage(step, errors)
        resolved = batches | "Rows" >> beam.FlatMap(lambda it: it.items).with_output_types(dict)
        letters = errors.outputs | beam.Flatten()
        return Resolutions(resolved, letters | beam.FlatMap(_rejected_rows).with_output_types(dict))


def _as_elements(batch: Batch[Resolution], with_chunks: bool) -> Batch[Json]:
    def element(it: Resolution) -> Json:
        more = {} if it.bearers is None else {_SUMMARIES: list(filter(None, it.summaries))}
        return as_element(it, with_chunks) | more

    return batch.map(element)


class CorpusResolutions(NamedTuple):
    """As `Resolutions`, and a dict for each row that `--corpus-entities` would write."""

    resolved: beam.PCollection
    rejected: beam.PCollection
    entities: beam.PCollection


class ResolveCorpus(ResolveTexts):
    """Also joins entities across the rows of a window, and gives `CorpusResolutions`.

    It shuffles every result once, which Beam's local runner does in memory.
    """

    _is_of_a_corpus = True

    def expand(self, rows):  # type: ignore[no-untyped-def]
        resolved, rejected = super().expand(rows)
        keyed = resolved | "Keyed" >> beam.Map(_keyed).with_output_types(tuple[str, Any])
        summaries = keyed | beam.FlatMapTuple(lambda key, it: [(key, s) for s in it[_SUMMARIES]])
        ids = summaries | LinkSummaries() | beam.MapTuple(lambda key, it: (key, (it[0].id, it[1])))
        linked = (keyed, ids) | beam.CoGroupByKey() | beam.FlatMap(_with_ids)
        profiles = linked | beam.FlatMapTuple(lambda _, own: own.items())
        totals = profiles | beam.CombinePerKey(added)
        entities = totals | beam.MapTuple(lambda id, total: corpus_entity(id, total).to_dict())
        return CorpusResolutions(linked | beam.Keys(), rejected, entities)


def _keyed(row: Any) -> tuple[str, Any]:
    return xxh3_128_hexdigest(ascii(row.get("text")).encode()), row


def _with_ids(joined: Any) -> Iterator[Any]:
    """Each row of one text, and what it says of its corpus entities."""
    _, (rows, ids) = joined
    bearers = dict(ids)

    def bearer(id: str | None) -> str | None:
        return bearers.get(id, id)

    for given in rows:
        summaries = (row := dict(given)).pop(_SUMMARIES)
        row["entities"] = [
            it | {"corpus_entity": bearer(it["corpus_entity"])} for it in row["entities"]
        ]
        if "chunks" in row:
            row["chunks"] = [
                it | {"corpus_entities": [*dict.fromkeys(map(bearer, it["corpus_entities"]))]}
                for it in row["chunks"]
            ]
        yield row, profiles_in([summaries], bearers)


def _rejected_rows(letters: DeadLetters) -> Iterator[Any]:
    for rejection in letters.rejections:
        row = {"row": rejection.source and rejection.source.element, "cause": rejection.cause}
        yield row | ({"traceback": rejection.traceback} if rejection.traceback else {})


def _mention_rows(resolved: Any) -> Iterator[Any]:
    for number, entity in enumerate(resolved["entities"]):
        for mention in entity["mentions"]:
            row = {"id": resolved["id"], "entity": number, "entity_name": entity["name"]}
            row["entity_type"] = entity.get("type")  # stored rows may have none
            row |= {name: entity[name] for name in ("corpus_entity",) if name in entity}
            yield row | mention | {"is_representative": mention == entity["representative"]}


class FlattenMentions(beam.PTransform):
    """Takes resolved rows, and gives a dict for each mention."""

    def expand(self, resolved: beam.PCollection) -> beam.PCollection:
        return resolved | beam.FlatMap(_mention_rows).with_output_types(dict)
