"""Features as Arrow records."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from coref_lib.features.extended import extension_of
from coref_lib.features.layout import NO_EXTENSION, ROW, TRAITS, Features
from coref_lib.features.likeness import with_likeness
from coref_lib.mentions.boundaries import BOUNDARY
from coref_lib.runtime.arrow_lists import (
    lists_of,
    split_rows,
    split_structs,
    split_values,
    struct_lists,
    value_lists,
)
from coref_schemas.records import FEATURES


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
        struct_lists([f.extension.traits for f in features]),
        struct_lists([f.extension.boundaries for f in features]),
    ]
    return pa.Table.from_arrays(columns, schema=FEATURES)


def features_in(table: pa.Table, name: str) -> Iterator[Features]:
    for batch in table.to_batches():
        flat = np.array(batch["values"].flatten().flatten().to_numpy())
        count = len(batch["values"].flatten())
        for rows, values, words, can_modify, traits, boundaries in zip(
            split_structs(batch["rows"], ROW),
            split_rows(batch["values"], flat.reshape(count, len(flat) // max(count, 1))),
            split_values(batch["words"]),
            split_values(batch["can_modify"]),
            split_structs(batch["traits"], TRAITS),
            split_structs(batch["boundaries"], BOUNDARY),
            strict=True,
        ):
            extension = extension_of(traits, boundaries, name) if len(traits) else NO_EXTENSION
            yield with_likeness(Features(rows, values, words, can_modify, extension=extension))
