"""The types of the arrays that kernels take."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Weights = NDArray[np.float32]


def dtype_of(struct: pa.StructType) -> np.dtype:
    return np.dtype([(field.name, str(field.type)) for field in struct])
