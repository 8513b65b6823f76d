"""Documents as Arrow records."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from coref_lib.document import Coreference, Document, Phrase, Record, Source, Span
from schemas.records import DOCUMENTS

_PLAIN = (
    *("name", "part", "raw_text", "words", "sentence_starts"),
    *("tags", "heads", "relations", "speakers", "parser"),
)


def documents_table(records: Sequence[Record]) -> pa.Table:
    return pa.Table.from_pylist([_row(record) for record in records], DOCUMENTS)


def _row(record: Record) -> dict[str, Any]:
    document, heads = record.document, record.coreference.heads
    row = {name: getattr(document, name) for name in (*_PLAIN, "constituents", "names", "metadata")}
    row["chains"] = [[(*s, heads.get(s)) for s in chain] for chain in record.coreference.chains]
    row["is_corefud"] = record.coreference.is_corefud
    row["source_path"], row["source_format"], row["source_text"] = record.source[:3]
    return row


def records_in(table: pa.Table) -> Iterator[Record]:
    for index in range(table.num_rows):
        (row,) = table.slice(index, 1).to_pylist()
        document = Document(
            **{name: row[name] for name in _PLAIN},
            constituents=_phrases(row["constituents"]),
            names=_phrases(row["names"]),
            metadata=dict(row["metadata"]),
        )
        chains = [[_span(mention) for mention in chain] for chain in row["chains"]]
        heads = {_span(m): m["head"] for c in row["chains"] for m in c if m["head"] is not None}
        source = Source(row["source_path"], row["source_format"], row["source_text"])
        yield Record(document, Coreference(chains, heads, is_corefud=row["is_corefud"]), source)


def _span(mention: dict[str, Any]) -> Span:
    return Span(mention["start"], mention["end"], tuple(mention["nodes"]))


def _phrases(rows: list[dict[str, Any]] | None) -> list[Phrase] | None:
    return None if rows is None else [(row["label"], row["start"], row["end"]) for row in rows]
