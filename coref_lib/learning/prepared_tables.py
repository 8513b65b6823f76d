"""A batch as the three tables of `coref prepare`, and back."""

import json
from collections.abc import Callable

import pyarrow as pa

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.documents.tally import Tally
from coref_lib.features.feature_sets import feature_settings
from coref_lib.features.feature_table import features_in, features_table
from coref_lib.features.preparation import Evidence, Prepared
from coref_lib.formats.document_table import documents_table
from coref_lib.learning.labels import count_mentions, label
from coref_lib.mentions.extraction import with_dependencies
from coref_lib.mentions.mention_table import mentions_in_table, mentions_table
from coref_schemas.settings import ModelSettings

_MADE_WITH = b"coref_feature_settings"


def _made_with(settings: ModelSettings) -> bytes:
    return json.dumps(feature_settings(settings), sort_keys=True).encode()


def prepared_tables(
    items: list[Prepared], settings: ModelSettings
) -> tuple[dict[str, pa.Table], Tally]:
    """By the name of their folder, for at least one document."""
    records, evidence = zip(*items, strict=True)
    documents, (_, mentions, features, _) = (
        [r.document for r in records],
        zip(*evidence, strict=True),
    )
    entities = [label(f, r.coreference.chains)[0] for r, f in zip(records, features, strict=True)]
    derived = {
        "mentions": mentions_table(zip(documents, mentions, entities, strict=True)),
        "features": features_table([document.id for document in documents], features),
    }
    tables = {"documents": documents_table(records)}
    for kind, table in derived.items():
        metadata = table.schema.metadata | {_MADE_WITH: _made_with(settings)}
        tables[kind] = table.replace_schema_metadata(metadata)
    return tables, count_mentions(zip(records, entities, strict=True))


def prepared_from_tables(
    batch: Batch[Record],
    read: Callable[[str], pa.Table | None],
    settings: ModelSettings,
    list_mentions: bool,
) -> Batch[Prepared] | None:
    """None unless these very settings made the tables."""

    def current(kind: str) -> pa.Table | None:
        table = read(kind)
        made_with = None if table is None else table.schema.metadata.get(_MADE_WITH)
        return table if made_with == _made_with(settings) else None

    # A plug-in's features may have changed without its name.
    if (
        settings.mention_features
        or settings.pair_features
        or (stored := current("features")) is None
    ):
        return None
    features = list(features_in(stored, settings.features))
    documents = [record.document for record in batch.items]
    if not (list_mentions or settings.cost.function):
        evidence = map(Evidence, documents, ([] for _ in features), features)
    elif (listed := current("mentions")) is not None:
        mentions = mentions_in_table(listed, (len(f.rows) for f in features))
        evidence = map(Evidence, map(with_dependencies, documents), mentions, features)
    else:
        return None
    return batch.holding([Prepared(*pair) for pair in zip(batch.items, evidence, strict=True)])
