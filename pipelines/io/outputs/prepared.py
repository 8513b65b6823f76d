"""What `coref prepare` writes: documents, and beside them their mentions and features."""

import json

import pyarrow as pa

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.features.feature_sets import feature_settings
from coref_lib.features.feature_table import features_in, features_table
from coref_lib.features.preparation import Evidence, Prepared, extract_mentions
from coref_lib.formats.document_table import documents_table
from coref_lib.learning.labels import count_mentions, label
from coref_lib.mentions.extraction import with_dependencies
from coref_lib.mentions.mention_table import mentions_in_table, mentions_table
from coref_schemas.records import FEATURES, MENTIONS
from coref_schemas.settings import ModelSettings

from ..files import storage
from ..files.tables import read_table, write_table

_MADE_WITH = b"coref_feature_settings"


def _made_with(settings: ModelSettings) -> bytes:
    return json.dumps(feature_settings(settings), sort_keys=True).encode()


def write_records(batch: Batch[Prepared], folder: str, settings: ModelSettings) -> Batch[Prepared]:
    if not batch.items:
        return batch
    records, evidence = zip(*batch.items, strict=True)
    documents, (_, mentions, features) = [r.document for r in records], zip(*evidence, strict=True)
    entities = [label(f, r.coreference.chains)[0] for r, f in zip(records, features, strict=True)]
    derived = {
        "mentions": mentions_table(zip(documents, mentions, entities, strict=True)),
        "features": features_table([document.id for document in documents], features),
    }
    tables = {"documents": documents_table(records)}
    for kind, table in derived.items():
        metadata = table.schema.metadata | {_MADE_WITH: _made_with(settings)}
        tables[kind] = table.replace_schema_metadata(metadata)
    for kind, table in tables.items():
        write_table(table, storage.join(folder, kind, f"{batch.name}.parquet"))
    return batch.noting(count_mentions(zip(records, entities, strict=True)))


def _beside(
    documents: str, kind: str, schema: pa.Schema, settings: ModelSettings
) -> pa.Table | None:
    path = f"/{kind}/".join(documents.rsplit("/documents/", 1))
    if not storage.is_file(path):
        return None
    table = read_table(path, schema)
    return table if table.schema.metadata.get(_MADE_WITH) == _made_with(settings) else None


def stored_or_extracted(
    batch: Batch[Record], settings: ModelSettings, list_mentions: bool = False
) -> Batch[Prepared]:
    """The mentions and features of prepared documents are read, if the same settings made them."""
    # A plug-in's features may have changed without its name.
    at = None if settings.mention_features or settings.pair_features else batch.stored_at
    if not at or (stored := _beside(at, "features", FEATURES, settings)) is None:
        return extract_mentions(batch, settings, list_mentions)
    features, documents = list(features_in(stored)), [record.document for record in batch.items]
    if not (list_mentions or settings.cost.function):
        evidence = map(Evidence, documents, ([] for _ in features), features)
    elif (listed := _beside(at, "mentions", MENTIONS, settings)) is not None:
        mentions = mentions_in_table(listed, (len(f.rows) for f in features))
        evidence = map(Evidence, map(with_dependencies, documents), mentions, features)
    else:
        return extract_mentions(batch, settings, list_mentions)
    return batch.holding([Prepared(*pair) for pair in zip(batch.items, evidence, strict=True)])
