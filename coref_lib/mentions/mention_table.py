"""Mentions as Arrow records."""

from collections.abc import Iterable
from itertools import islice

import pyarrow as pa

from coref_lib.documents.document import Document
from coref_lib.mentions.mention import ExtractedMention
from coref_lib.runtime.arrays import Integers
from coref_schemas.records import MENTIONS


def mentions_table(
    documents: Iterable[tuple[Document, list[ExtractedMention], Integers]],
) -> pa.Table:
    """From each document's mentions and their gold chains."""
    rows = [
        (document.id, document.text(mention.span), *mention, None if entity < 0 else entity)
        for document, mentions, entities in documents
        for mention, entity in zip(mentions, entities.tolist(), strict=True)
    ]
    if not rows:
        return MENTIONS.empty_table()
    return pa.Table.from_arrays(list(zip(*rows, strict=True)), schema=MENTIONS)


def mentions_in_table(table: pa.Table, counts: Iterable[int]) -> list[list[ExtractedMention]]:
    """Those of each document, given how many each has."""
    columns = (table[name].to_pylist() for name in ExtractedMention._fields)
    mentions = map(ExtractedMention, *columns)
    return [list(islice(mentions, count)) for count in counts]
