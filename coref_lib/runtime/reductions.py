"""For kernels that resolve. With Numba's own versions of these, loading one imports SciPy."""

import numpy as np
from numpy.typing import NDArray

from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.compiled import kernel, kernel_inner


@kernel_inner
def argmax(values: NDArray) -> int:
    found = 0
    for place in range(1, len(values)):
        if values[place] > values[found]:
            found = place
    return found


@kernel
def bincount(places: Integers) -> Integers:
    """How often each place occurs, where all are places in this same array."""
    counts = np.zeros(len(places), np.int64)
    for place in places:
        counts[place] += 1
    return counts


@kernel_inner
def first_from(values: NDArray, least: int) -> int:
    """The place of the first of these sorted values that is at least so large."""
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if values[middle] < least else (low, middle)
    return low
