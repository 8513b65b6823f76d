"""Documents as Arrow records."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa

from coref_lib.documents.document import Coreference, Document, Record, Source, Span
from coref_lib.formats.annotated import jsonlines
from coref_lib.formats.annotated.conllu import morphology_in
from coref_lib.formats.annotated.format import RawDocument
from coref_lib.formats.raw_text.rows import given_fields, unparsed
from coref_lib.formats.raw_text.transcripts import conversation_in
from coref_lib.markup.languages import MARKUPS, prose_of
from coref_lib.markup.prose import Prose
from coref_lib.runtime.arrow_lists import values_of
from coref_lib.runtime.errors import as_text
from coref_schemas.records import DOCUMENTS

_LAYERS = (
    *("name", "part", "raw_text", "words", "sentence_starts"),
    *("tags", "heads", "relations", "speakers", "parser", "constituents", "names"),
)


def documents_table(records: Sequence[Record]) -> pa.Table:
    return pa.Table.from_pylist([_row(record) for record in records], DOCUMENTS)


def _row(record: Record) -> dict[str, Any]:
    document, heads = record.document, record.coreference.heads
    row = {name: getattr(document, name) for name in (*_LAYERS, "metadata")}
    row["constituents"] = document.constituents and list(document.constituents)
    row["chains"] = [[(*s, heads.get(s)) for s in chain] for chain in record.coreference.chains]
    row["is_corefud"] = record.coreference.is_corefud
    row["source_path"] = as_text(record.source.path)
    row["source_format"], row["source_text"] = record.source.format, record.source.text
    return row


def _prose(source: Source, raw_text: str | None) -> Prose | None:
    """Read again from the source. A transcript is known by a text that lacks its labels."""
    given = (raw_text is not None and given_fields(source).get("text")) or ""
    prose = prose_of(given, source.format)
    text = prose.text if prose else given
    prose = prose if text == raw_text else conversation_in(text, prose)
    return prose if prose and prose.text == raw_text else None


def as_read_today(record: Record) -> Record:
    """Where an earlier release found other prose in a text, its words lead to no offsets."""
    document, source = record.document, record.source
    if document.prose or document.raw_text is None:
        return record
    fields = given_fields(source)
    if not isinstance(text := fields.get("text"), str) or text == document.raw_text:
        return record
    if record.coreference.chains:
        return Record(*jsonlines.parse(RawDocument(source.text, lambda: document.name)), source)
    markup = source.format if source.format in MARKUPS else None
    return replace(record, document=unparsed(document.name, text, markup, document.metadata))


def records_in(table: pa.Table) -> Iterator[Record]:
    for batch in table.to_batches():
        for values in zip(*map(values_of, batch.columns), strict=True):
            row = dict(zip(batch.schema.names, values, strict=True))
            source = Source(row["source_path"], row["source_format"], row["source_text"])
            layers = {name: row[name] for name in _LAYERS}
            if source.format == "conllu" and not row["parser"]:
                layers["morphology"] = partial(morphology_in, source.text)
            prose = _prose(source, row["raw_text"])
            document = Document(**layers, metadata=dict(row["metadata"]), prose=prose)
            chains = [[Span(s, e, tuple(nodes)) for s, e, nodes, _ in c] for c in row["chains"]]
            mentions = (mention for chain in row["chains"] for mention in chain)
            heads = {Span(s, e, tuple(n)): head for s, e, n, head in mentions if head is not None}
            yield Record(document, Coreference(chains, heads, is_corefud=row["is_corefud"]), source)
