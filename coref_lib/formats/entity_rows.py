"""Resolved entities as a table with a row per mention."""

from collections.abc import Iterable, Iterator

from coref_lib.documents.document import Record
from coref_lib.entities.naming import Placed
from coref_schemas.stored import Json


def mention_rows(records: Iterable[Record]) -> Iterator[Json]:
    """With the columns of `schemas.records.ENTITY_MENTIONS`."""
    for record in records:
        document, placed = record.document, Placed(record.document)
        entities = zip(record.coreference.chains, placed.entities(record.coreference), strict=True)
        for number, (chain, entity) in enumerate(entities):
            for span, mention in zip(chain, entity.mentions, strict=True):
                yield {
                    "document": document.id,
                    "entity": number,
                    "entity_name": entity.name,
                    "text": mention.text,
                    "kind": mention.kind,
                    "is_representative": mention is entity.representative,
                    "start": mention.start if placed.is_exact else None,
                    "end": mention.end if placed.is_exact else None,
                    "word_start": span.start,
                    "word_end": span.end,
                    "sentence": document.sentence_of[span.start],
                }
