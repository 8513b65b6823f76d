"""The rows of chunks, sentences and quotations."""

from collections.abc import Iterator
from typing import Any

from coref_lib.entities.resolution import Resolution
from coref_lib.entities.rewriting.edits import edited
from coref_lib.formats.output.rows import as_fields, corpus_field, given_id, input_row
from coref_lib.formats.raw_text.rows import TypedRow, as_json
from coref_schemas.records import CHUNKS, OF_PASSAGES
from coref_schemas.stored import Json


def _is_carried(name: str, value: Any, id: Any, resolution: Resolution) -> bool:
    """A chunk's own columns have the input's id, title and text, under whatever name that came."""
    record, text = resolution.record, resolution.entities.offsets.text
    if name == "id":
        return as_json(value) != id
    is_the_text = name not in record.document.metadata and value in (text, text.encode())
    return name != "title" and not is_the_text


def chunk_rows(resolution: Resolution) -> Iterator[Json]:
    document, row = given_id(resolution.record), input_row(resolution)
    names = (name for name, value in row.items() if _is_carried(name, value, document, resolution))
    own = CHUNKS | (OF_PASSAGES if resolution.has_ids else {})
    carried = {name: f"input_{name}" if name in own else name for name in names}
    columns = {new: row[name] for name, new in carried.items()}
    cells = {carried[n]: cell for n, cell in getattr(row, "cells", {}).items() if n in carried}
    for number, chunk in enumerate(_chunks(resolution)):
        fields = TypedRow({"document": document, "chunk": number} | chunk | columns)
        fields.cells = cells
        yield fields


def _corpus_entities(resolution: Resolution, start: int, end: int) -> Json:
    if not resolution.has_ids:
        return {}
    ids = (resolution.corpus_ids[entity] for entity in resolution.names.entities_in(start, end))
    return {"corpus_entities": list(dict.fromkeys(filter(None, ids)))}


def sentence_rows(resolution: Resolution) -> Iterator[Json]:
    """Each stands alone, as a chunk does."""
    document, offsets = given_id(resolution.record), resolution.entities.offsets
    for number, words in enumerate(resolution.record.document.sentences):
        start, end, text = offsets.slice(*words)
        edits = resolution.names.needed(start, end)
        yield {
            "document": document,
            "sentence": number,
            "start": start,
            "end": end,
            "text": text,
            "resolved_text": edited(offsets.text, edits, start, end),
            "entities": resolution.names.mentioned(start, end),
            "edits": [edit.to_dict() for edit in edits],
        } | _corpus_entities(resolution, start, end)


def quotation_rows(resolution: Resolution) -> Iterator[Json]:
    document = given_id(resolution.record)
    for number, quotation in enumerate(resolution.entities.quotations or ()):
        row = {"document": document, "quotation": number} | quotation.to_dict()
        yield row | corpus_field(resolution, quotation.speaker)


def _chunks(resolution: Resolution) -> list[Json]:
    return [
        it.to_dict() | _corpus_entities(resolution, it.start, it.end) for it in resolution.chunks
    ]


def as_element(resolution: Resolution, with_chunks: bool) -> Json:
    """For a user's own pipeline."""
    return as_fields(resolution) | ({"chunks": _chunks(resolution)} if with_chunks else {})
