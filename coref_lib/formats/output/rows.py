"""A resolved document as JSON, and as the rows of tables. schemas/records.py has their types."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from coref_lib.documents.document import Document, Record
from coref_lib.entities.entities import Entities
from coref_lib.entities.resolution import Resolution
from coref_lib.formats.annotated import jsonlines
from coref_lib.formats.raw_text.rows import TypedRow, given_fields
from coref_schemas.stored import Json

_WITHOUT_MARKS = str.maketrans("", "", '"“”')


def short_id(document: Document) -> str:
    return document.id if document.part else document.name


def given_id(record: Record) -> Any:
    return given_fields(record.source).get("id", short_id(record.document))


def result_fields(resolution: Resolution, is_null: bool) -> Json:
    """`is_null` is for a row without a text."""
    fields: Json = {}
    if resolution.record.document.raw_text is not None and resolution.entities.offsets.is_exact:
        fields["entities"] = _entities(resolution)
    if resolution.options.replace_pronouns:
        fields["resolved_text"] = None if is_null else resolution.resolved_text
        fields["edits"] = [edit.to_dict() for edit in resolution.edits]
    if "entities" in fields and (quotations := resolution.entities.quotations) is not None:
        fields["quotations"] = [quotation.to_dict() for quotation in quotations]
    return fields


def table_rows(resolution: Resolution) -> Iterator[Mapping[str, Any]]:
    record, results = resolution.record, result_fields(resolution, is_null=False)
    if "entities" not in results:
        results = {"entities": _entities(resolution)} | results
    yield row_with(record, input_row(resolution, results), results)


def input_row(resolution: Resolution, results: Iterable[str] = ("edits",)) -> Mapping[str, Any]:
    """One is made up for words or prepared records, without the fields of earlier `results`."""
    record = resolution.record
    if isinstance(record.source.element, Mapping):
        return record.source.element
    given = given_fields(record.source)
    hidden = jsonlines.OWN_FIELDS | {*results, "quotations"}
    others = (
        {k: v for k, v in given.items() if k not in hidden} if given else record.document.metadata
    )
    return {"id": given_id(record), "text": resolution.entities.offsets.text} | others


def row_with(record: Record, row: Any, results: Json) -> TypedRow:
    """The input's row, with an id and the results. A column that those would hide is renamed."""
    given = given_fields(record.source)
    results = results | {"quotations": results.get("quotations")}
    if "resolved_text" in results and given.get("text", "") is None:
        results["resolved_text"] = None
    names = {name: f"input_{name}" if name in results else name for name in row}
    id = given.get("id", short_id(record.document))
    named = {} if "id" in row or given.get("id") in map(row.get, row) else {"id": id}
    fields = TypedRow(named | {names[name]: value for name, value in row.items()} | results)
    fields.cells = {names[name]: cell for name, cell in getattr(row, "cells", {}).items()}
    return fields


def entity_rows(resolution: Resolution) -> Iterator[Json]:
    if not (entities := resolution.entities).coreference.chains:
        return
    document = given_id(resolution.record)
    for number, own in enumerate(entities.members.of_entity):
        row = {"document": document, "entity": number, "name": entities.names[number]}
        yield (
            row
            | {
                "type": entities.types[number],
                "aliases": aliases_of(entities, number),
                "count": len(own),
            }
            | corpus_field(resolution, number)
        )


def _spelling(name: str) -> str:
    return name.casefold().removesuffix("'s").removesuffix("’s")


def aliases_of(entities: Entities, entity: int) -> list[str]:
    """Its other names and noun phrases, the commonest first."""
    members = entities.members
    full = (m for m in members.of_entity[entity] if members.kinds[m] in ("name", "noun"))
    uses = Counter(entities.offsets.reading(*members.name_of(member)[:2]) for member in full)
    spellings = {_spelling(entities.names[entity]): ""}
    for alias, _ in uses.most_common():
        alias = alias.translate(_WITHOUT_MARKS)  # of which a name may be cut with only one
        spellings.setdefault(_spelling(alias), alias)
    return list(spellings.values())[1:]


def mention_rows(resolution: Resolution) -> Iterator[Json]:
    entities, document = resolution.entities, resolution.record.document
    for number, own in enumerate(entities.members.of_entity):
        for member in own:
            span, (start, end) = entities.members.spans[member], entities.bounds[member]
            yield {
                "document": document.id,
                "entity": number,
                "entity_name": entities.names[number],
                "text": entities.offsets.text[start:end],
                "kind": entities.members.kinds[member],
                "is_representative": member == entities.namings[number].representative,
                "start": start if entities.offsets.is_exact else None,
                "end": end if entities.offsets.is_exact else None,
                "word_start": span.start,
                "word_end": span.end,
                "sentence": document.sentence_of[span.start],
                "entity_type": entities.types[number],
                "confidence": entities.confidences[member],
            } | corpus_field(resolution, number)


def as_fields(resolution: Resolution) -> Json:
    record = resolution.record
    document = record.document
    chains = record.coreference.chains
    given = given_fields(record.source)
    fields: Json = {"id": given.get("id", short_id(document))}
    fields["doc_key"] = document.id
    if document.part is not None:
        fields["part"] = document.part
    carried = given or document.metadata
    fields |= {key: value for key, value in carried.items() if key not in jsonlines.WRITTEN_FIELDS}
    speakers, sentences = ["-"] * len(document.words), document.sentences
    if document.speakers:
        speakers = [speaker or "-" for speaker in document.speakers]
    fields["sentences"] = [document.words[start:end] for start, end in sentences]
    fields["speakers"] = [speakers[start:end] for start, end in sentences]
    fields["clusters"] = [[[span.start, span.end - 1] for span in chain] for chain in chains]
    if record.coreference.gold_mentions:
        fields["gold_mentions"] = True
    if document.raw_text is not None:
        fields["text"] = given.get("text", document.raw_text)
    results = result_fields(resolution, is_null=fields.get("text", "") is None)
    if results and fields.get("text") not in (None, resolution.entities.offsets.text):
        results = {}  # of records in whose text an earlier release found other prose
    # A field of the user's is kept. One of ours is known by the field that is written with it.
    for name, beside in (("edits", "resolved_text"), ("quotations", "entities")):
        if name in fields and name in results and beside not in given:
            fields[f"input_{name}"] = fields[name]
    return fields | results


def corpus_field(resolution: Resolution, entity: int | None) -> Json:
    if not resolution.has_ids:
        return {}
    return {"corpus_entity": None if entity is None else resolution.corpus_ids[entity]}


def _entities(resolution: Resolution) -> list[Json]:
    """As `Entity.to_dict` gives them, without the time that making those takes."""
    if not (entities := resolution.entities).coreference.chains:
        return []
    text, confidences = entities.offsets.text, entities.confidences
    mentions = [
        {"start": start, "end": end, "text": text[start:end], "confidence": confidence}
        for (start, end), confidence in zip(entities.bounds, confidences, strict=True)
    ]
    described = entities.names, entities.types, entities.namings, entities.members.of_entity
    return [
        {"name": name, "type": type, "representative": dict(mentions[naming.representative])}
        | {"mentions": mentions[own.start : own.stop]}
        | corpus_field(resolution, number)
        for number, (name, type, naming, own) in enumerate(zip(*described, strict=True))
    ]
