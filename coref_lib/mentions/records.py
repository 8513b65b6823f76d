"""Mentions as Arrow records."""

from collections.abc import Iterable

import pyarrow as pa

from coref_lib.document import Chains, Document, Span
from coref_lib.mentions.mention import Mention
from schemas.records import MENTIONS


def gold_entities(spans: Iterable[Span], chains: Chains) -> list[int]:
    """For each mention, the gold chain that holds exactly its span, or -1."""
    entity_of = {span: entity for entity, chain in enumerate(chains) for span in chain}
    return [entity_of.get(span, -1) for span in spans]


def mentions_table(documents: Iterable[tuple[Document, list[Mention], Chains]]) -> pa.Table:
    rows = [
        (document.id, document.text(mention.span), *mention, None if entity < 0 else entity)
        for document, mentions, chains in documents
        for mention, entity in zip(
            mentions, gold_entities((m.span for m in mentions), chains), strict=True
        )
    ]
    if not rows:
        return MENTIONS.empty_table()
    return pa.Table.from_arrays(list(zip(*rows, strict=True)), schema=MENTIONS)
