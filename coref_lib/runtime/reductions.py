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
