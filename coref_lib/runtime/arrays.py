"""The types of the arrays that kernels take."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pyarrow as pa

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Weights = NDArray[np.float32]


def dtype_of(struct: "pa.StructType") -> np.dtype:
    return np.dtype([(field.name, str(field.type)) for field in struct])
