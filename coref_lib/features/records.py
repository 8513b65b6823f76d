"""Features as Arrow records."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from coref_lib.features.extended import extension_of
from coref_lib.features.layout import BOUNDARY, NO_EXTENSION, ROW, TRAITS, Features
from schemas.records import FEATURES


def _lists(lengths: Sequence[int] | NDArray, values: pa.Array) -> pa.ListArray:
    return pa.ListArray.from_arrays(np.append(0, np.cumsum(lengths)).astype(np.int32), values)


def _structs(arrays: Sequence[NDArray]) -> pa.ListArray:
    joined = np.concatenate(arrays)
    names = list(joined.dtype.names or ())
    columns = pa.StructArray.from_arrays([joined[name] for name in names], names)
    return _lists(list(map(len, arrays)), columns)


def features_table(documents: Sequence[str], features: Sequence[Features]) -> pa.Table:
    """A row for each of at least one document."""
    values, words, can_modify = map(np.concatenate, zip(*(f[1:4] for f in features), strict=True))
    word_counts = [len(f.words) for f in features]
    value_lists = _lists(np.full(len(values), values.shape[1]), pa.array(values.ravel()))
    columns = [
        pa.array(documents),
        _structs([f.rows for f in features]),
        _lists([len(f.rows) for f in features], value_lists),
        _lists(word_counts, pa.array(words)),
        _lists(word_counts, pa.array(can_modify)),
        _structs([f.extension.traits for f in features]),
        _structs([f.extension.boundaries for f in features]),
    ]
    return pa.Table.from_arrays(columns, schema=FEATURES)


def _split(lists: pa.ListArray, flat: NDArray) -> list[NDArray]:
    return np.split(flat, np.cumsum(lists.value_lengths().to_numpy())[:-1])


def _records(lists: pa.ListArray, dtype: np.dtype) -> list[NDArray]:
    stored = lists.flatten()
    records = np.empty(len(stored), dtype)
    for name in dtype.names or ():
        records[name] = stored.field(name).to_numpy()
    return _split(lists, records)


def _plain(lists: pa.ListArray) -> list[NDArray]:
    # A copy, since a read-only array would make Numba compile every kernel a second time.
    return _split(lists, lists.flatten().to_numpy(zero_copy_only=False, writable=True))


def features_in(table: pa.Table) -> Iterator[Features]:
    for batch in table.to_batches():
        flat = np.array(batch["values"].flatten().flatten().to_numpy())
        count = len(batch["values"].flatten())
        for rows, values, words, can_modify, traits, boundaries in zip(
            _records(batch["rows"], ROW),
            _split(batch["values"], flat.reshape(count, len(flat) // max(count, 1))),
            _plain(batch["words"]),
            _plain(batch["can_modify"]),
            _records(batch["traits"], TRAITS),
            _records(batch["boundaries"], BOUNDARY),
            strict=True,
        ):
            extension = extension_of(traits, boundaries) if len(traits) else NO_EXTENSION
            yield Features(rows, values, words, can_modify, extension=extension)
