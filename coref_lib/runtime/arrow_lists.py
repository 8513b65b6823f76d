"""Between an array for each document and one Arrow column of lists."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def lists_of(lengths: Sequence[int] | NDArray, values: pa.Array) -> pa.ListArray:
    return pa.ListArray.from_arrays(np.append(0, np.cumsum(lengths)).astype(np.int32), values)


def struct_lists(arrays: Sequence[NDArray]) -> pa.ListArray:
    joined = np.concatenate(arrays)
    names = list(joined.dtype.names or ())
    columns = pa.StructArray.from_arrays([joined[name] for name in names], names)
    return lists_of(list(map(len, arrays)), columns)


def value_lists(arrays: Sequence[NDArray]) -> pa.ListArray:
    return lists_of(list(map(len, arrays)), pa.array(np.concatenate(arrays)))


def split_rows(lists: pa.ListArray, flat: NDArray) -> list[NDArray]:
    return np.split(flat, np.cumsum(lists.value_lengths().to_numpy())[:-1])


def split_structs(lists: pa.ListArray, dtype: np.dtype) -> list[NDArray]:
    stored = lists.flatten()
    records = np.empty(len(stored), dtype)
    for name in dtype.names or ():
        records[name] = stored.field(name).to_numpy()
    return split_rows(lists, records)


def split_values(lists: pa.ListArray) -> list[NDArray]:
    # A copy, since a read-only array would make Numba compile every kernel a second time.
    return split_rows(lists, lists.flatten().to_numpy(zero_copy_only=False, writable=True))


def values_of(array: pa.Array) -> list[Any]:
    """As `to_pylist`, with structs as tuples, but a column at a time, which is far quicker."""
    if pa.types.is_struct(array.type):
        return list(zip(*map(values_of, array.flatten()), strict=True))
    if (array.null_count and not pa.types.is_list(array.type)) or pa.types.is_map(array.type):
        return array.to_pylist()
    if not pa.types.is_list(array.type):
        return array.to_numpy(zero_copy_only=False).tolist()
    flat, lengths = values_of(array.flatten()), array.value_lengths().to_pylist()
    ends = accumulate(length or 0 for length in lengths)
    return [
        None if n is None else flat[end - n : end] for n, end in zip(lengths, ends, strict=True)
    ]
