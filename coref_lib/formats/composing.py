"""Writing a document in a format other than the one it was read in."""

import json
import re
from collections.abc import Sequence

from coref_lib.documents.document import Phrase, Record
from coref_lib.entities.resolution import Resolution
from coref_lib.formats import jsonlines
from coref_lib.formats.conll_writing import chain_cells, header
from coref_lib.formats.result_rows import result_fields, short_id
from coref_lib.formats.rows import given_fields
from coref_schemas.stored import Json


def _cell(text: str) -> str:
    return re.sub(r"[ \t\r\n]", "_", text) or "_"


def _starred(phrases: Sequence[Phrase], count: int) -> list[str]:
    bits = ["*"] * count
    for label, start, end in phrases:
        bits[start] = f"({label}{bits[start]}"
        bits[end - 1] += ")"
    return bits


def as_conll(record: Record) -> str:
    document, count = record.document, len(record.document.words)
    chains = chain_cells(record.coreference.chains)
    trees = _starred(document.constituents, count) if document.constituents else ["-"] * count
    names = _starred(document.names or (), count)
    lines = [f"#begin document {header(document)}"]
    for start, end in document.sentences:
        for word in range(start, end):
            cells = (
                *(_cell(document.name), str(document.part or 0), str(word - start)),
                *(
                    _cell(document.words[word]),
                    _cell(document.tags[word]) if document.tags else "-",
                ),
                *(trees[word], "-", "-", "-"),
                _cell((document.speakers and document.speakers[word]) or "-"),
                *(names[word], chains.get(word, "-")),
            )
            lines.append("\t".join(cells))
        lines.append("")
    return "\n".join([*lines, "#end document\n"])


def as_jsonlines(resolution: Resolution) -> str:
    return json.dumps(as_fields(resolution), ensure_ascii=False, check_circular=False) + "\n"


def as_fields(resolution: Resolution) -> Json:
    record = resolution.record
    document, chains, given = (
        record.document,
        record.coreference.chains,
        given_fields(record.source),
    )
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
    if results and fields.get("text") not in (None, resolution.cast.placed.text):
        results = {}  # of records in whose text an earlier release found other prose
    # A field of the user's is kept. One of ours is known by the field that is written with it.
    for name, beside in (("edits", "resolved_text"), ("quotations", "entities")):
        if name in fields and name in results and beside not in given:
            fields[f"input_{name}"] = fields[name]
    return fields | results
