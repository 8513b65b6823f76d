"""Mentions and features as Arrow records, marked with the feature set that made them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypedDict

import numpy as np
import pyarrow as pa

from coref_lib.documents.document import Document
from coref_lib.features import templates
from coref_lib.features.classic import CLASSIC_VERSION, with_likeness
from coref_lib.features.extended import extension_of
from coref_lib.features.layout import MENTION_FEATURES, NO_EXTENSION, ROW, Features
from coref_lib.mentions.attributes import ExtractedMention
from coref_lib.mentions.boundaries import BOUNDARY
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.arrow_lists import (
    lists_of,
    split_rows,
    split_structs,
    split_values,
    struct_lists,
    value_lists,
)
from coref_schemas.model_settings import ModelSettings
from coref_schemas.records import FEATURES, MENTIONS, from_rows

_MADE_WITH = b"coref_feature_settings"


class FeatureSet(TypedDict):
    features: str
    version: int
    mention_rules: str
    plugins: list[str]


def feature_settings(settings: ModelSettings) -> FeatureSet:
    """The settings on which mention and feature records depend."""
    rules = "heads first" if settings.is_extended else "thesis"
    return {
        "features": settings.features,
        "version": templates.VERSION if settings.is_extended else CLASSIC_VERSION,
        "mention_rules": "gold mentions" if settings.gold_mentions else rules,
        "plugins": [*settings.mention_features, *settings.pair_features],
    }


def _made_with(settings: ModelSettings) -> bytes:
    return json.dumps(feature_settings(settings), sort_keys=True).encode()


def marked_as_made_with(table: pa.Table, settings: ModelSettings) -> pa.Table:
    return table.replace_schema_metadata(table.schema.metadata | {_MADE_WITH: _made_with(settings)})


def is_made_with(table: pa.Table, settings: ModelSettings) -> bool:
    return table.schema.metadata.get(_MADE_WITH) == _made_with(settings)


def features_table(documents: Sequence[str], features: Sequence[Features]) -> pa.Table:
    """A row for each of at least one document."""
    values = np.concatenate([f.values for f in features])
    of_mentions = lists_of(np.full(len(values), values.shape[1]), pa.array(values.ravel()))
    columns = [
        pa.array(documents),
        struct_lists([f.rows for f in features]),
        lists_of([len(f.rows) for f in features], of_mentions),
        value_lists([f.words for f in features]),
        value_lists([f.can_modify for f in features]),
        struct_lists([f.extension.attributes for f in features]),
        struct_lists([f.extension.boundaries for f in features]),
    ]
    return pa.Table.from_arrays(columns, schema=FEATURES)


def features_in(table: pa.Table, name: str) -> Iterator[Features]:
    for batch in table.to_batches():
        flat = np.array(batch["values"].flatten().flatten().to_numpy())
        count = len(batch["values"].flatten())
        for rows, values, words, can_modify, attributes, boundaries in zip(
            split_structs(batch["rows"], ROW),
            split_rows(batch["values"], flat.reshape(count, len(flat) // max(count, 1))),
            split_values(batch["words"]),
            split_values(batch["can_modify"]),
            split_structs(batch["traits"], MENTION_FEATURES),
            split_structs(batch["boundaries"], BOUNDARY),
            strict=True,
        ):
            extension = (
                extension_of(attributes, boundaries, name) if len(attributes) else NO_EXTENSION
            )
            yield with_likeness(Features(rows, values, words, can_modify, extension=extension))


def mentions_table(
    documents: Iterable[tuple[Document, list[ExtractedMention], Integers]],
) -> pa.Table:
    """From each document's mentions and their gold chains."""
    rows = [
        (document.id, document.text(mention.span), *mention, None if entity < 0 else entity)
        for document, mentions, entities in documents
        for mention, entity in zip(mentions, entities.tolist(), strict=True)
    ]
    return from_rows(rows, MENTIONS)


def mentions_in_table(table: pa.Table, counts: Iterable[int]) -> list[list[ExtractedMention]]:
    """Those of each document, given how many each has."""
    columns = (table[name].to_pylist() for name in ExtractedMention._fields)
    mentions = map(ExtractedMention, *columns)
    return [list(islice(mentions, count)) for count in counts]
