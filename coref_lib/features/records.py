"""Features as Arrow records."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from coref_lib.features.layout import ROW, Features
from schemas.records import FEATURES


def _lists(lengths: Sequence[int] | NDArray, values: pa.Array) -> pa.ListArray:
    return pa.ListArray.from_arrays(np.append(0, np.cumsum(lengths)).astype(np.int32), values)


def features_table(documents: Sequence[str], features: Sequence[Features]) -> pa.Table:
    """A row for each of at least one document."""
    rows, values, words, can_modify = map(
        np.concatenate, zip(*(f[:4] for f in features), strict=True)
    )
    mention_counts = [len(f.rows) for f in features]
    word_counts = [len(f.words) for f in features]
    names = list(ROW.names or ())
    value_lists = _lists(np.full(len(values), values.shape[1]), pa.array(values.ravel()))
    columns = [
        pa.array(documents),
        _lists(mention_counts, pa.StructArray.from_arrays([rows[name] for name in names], names)),
        _lists(mention_counts, value_lists),
        _lists(word_counts, pa.array(words)),
        _lists(word_counts, pa.array(can_modify)),
    ]
    return pa.Table.from_arrays(columns, schema=FEATURES)


def features_in(table: pa.Table) -> Iterator[Features]:
    for batch in table.to_batches():
        for index in range(batch.num_rows):
            stored, values, words, can_modify = (
                batch[name][index].values for name in FEATURES.names[1:]
            )
            rows = np.empty(len(stored), ROW)
            for name in ROW.names or ():
                rows[name] = stored.field(name).to_numpy()
            # Copies, since a read-only array would make Numba compile every kernel a second time.
            flat = np.array(values.flatten().to_numpy())
            yield Features(
                rows,
                flat.reshape(len(rows), len(flat) // max(len(rows), 1)),
                np.array(words.to_numpy()),
                can_modify.to_numpy(zero_copy_only=False, writable=True),
            )
