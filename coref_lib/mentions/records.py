"""Mentions as Arrow records."""

from collections.abc import Iterable

import pyarrow as pa

from coref_lib.document import Document
from coref_lib.features.layout import Integers
from coref_lib.mentions.mention import Mention
from schemas.records import MENTIONS


def mentions_table(documents: Iterable[tuple[Document, list[Mention], Integers]]) -> pa.Table:
    """From each document's mentions and their gold chains."""
    rows = [
        (document.id, document.text(mention.span), *mention, None if entity < 0 else entity)
        for document, mentions, entities in documents
        for mention, entity in zip(mentions, entities.tolist(), strict=True)
    ]
    if not rows:
        return MENTIONS.empty_table()
    return pa.Table.from_arrays(list(zip(*rows, strict=True)), schema=MENTIONS)
