"""From documents to mention and feature records."""

import json
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from coref_lib.document import Document, Record
from coref_lib.features.layout import Features
from coref_lib.features.records import features_in, features_table
from coref_lib.formats.arrow import documents_table
from coref_lib.learning.model import feature_settings
from coref_lib.mentions.labels import label
from coref_lib.mentions.mention import Mention
from coref_lib.mentions.records import mentions_table
from coref_lib.resolution import prepare
from pipelines import storage
from pipelines.steps.batches import Batch, each_document
from pipelines.steps.parsing import add_syntax
from pipelines.tables import read_table, write_table
from pipelines.tally import Tally
from schemas.records import FEATURES
from schemas.settings import ModelSettings

_FINGERPRINT = b"coref_feature_settings"


class Prepared(NamedTuple):
    record: Record
    document: Document  # with dependencies, unless stored features were reused
    mentions: list[Mention]  # then left empty
    features: Features


def _fingerprint(settings: ModelSettings) -> bytes:
    return json.dumps(feature_settings(settings), sort_keys=True).encode()


def _stored_features(documents: str, settings: ModelSettings) -> list[Features] | None:
    """The features beside prepared documents, if the same settings made them."""
    path = "/features/".join(documents.rsplit("/documents/", 1))
    if not storage.is_file(path):
        return None
    table = read_table(path, FEATURES)
    is_current = table.schema.metadata.get(_FINGERPRINT) == _fingerprint(settings)
    return list(features_in(table)) if is_current else None


def extract_mentions(batch: Batch, settings: ModelSettings, for_records: bool = False) -> Batch:
    # A plug-in may have changed since, and a cost needs the mentions.
    reuse = not (for_records or settings.plugin_names())
    if reuse and batch.stored_at and (stored := _stored_features(batch.stored_at, settings)):
        pairs = zip(batch.items, stored, strict=True)
        return batch._replace(
            items=[Prepared(r, r.document, [], features) for r, features in pairs]
        )

    def prepared(record: Record) -> Prepared:
        gold = record.coreference.chains
        return Prepared(record, *prepare(record.document, settings, gold, for_records))

    return each_document(batch, prepared)


def preparing(
    settings: ModelSettings, parser: str | None, for_records: bool = False
) -> dict[str, Callable[[Batch], Batch]]:
    """The steps from documents, parsed or not, to their mentions and features."""
    return {
        "AddSyntax": partial(add_syntax, parser=parser),
        "ExtractMentions": partial(extract_mentions, settings=settings, for_records=for_records),
    }


def count_prepared(items: list[Prepared]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for record, _, _, features in items:
        chains = record.coreference.chains
        if record.document.syntax:
            counts[f"with_{record.document.syntax}"] += 1
        counts.update(
            documents=1,
            words=len(record.document.words),
            mentions=len(features.rows),
            gold_mentions=len({span for chain in chains for span in chain}),
            gold_mentions_found=int((label(features, chains)[0] >= 0).sum()),
        )
    return counts


def write_records(batch: Batch, folder: str, settings: ModelSettings) -> Tally:
    records, _, mentions, features = zip(*batch.items, strict=True)
    documents = [record.document for record in records]
    entities = [label(p.features, p.record.coreference.chains)[0] for p in batch.items]
    derived = {
        "mentions": mentions_table(zip(documents, mentions, entities, strict=True)),
        "features": features_table([document.id for document in documents], features),
    }
    tables = {"documents": documents_table(records)}
    for kind, table in derived.items():
        metadata = table.schema.metadata | {_FINGERPRINT: _fingerprint(settings)}
        tables[kind] = table.replace_schema_metadata(metadata)
    for kind, table in tables.items():
        write_table(table, storage.join(folder, kind, f"{batch.name}.parquet"))
    return Tally(count_prepared(batch.items))
