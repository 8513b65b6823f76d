"""The arrays that the kernels read for one document."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.mentions.mention import FINE_TYPES
from schemas.records import MENTION_ROW

ROW = np.dtype([(field.name, str(field.type)) for field in MENTION_ROW])
TYPES = len(FINE_TYPES)
DUMMY = -1  # the antecedent of a mention that starts an entity

# Two names can be aliases only within one class.
NO_ALIAS, PERSON, ORGANISATION, PLACE, UNTYPED = range(5)

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Weights = NDArray[np.float32]


class Features(NamedTuple):
    rows: NDArray[Any]  # a ROW per mention
    values: NDArray[np.uint32]  # per mention, the hashed value of each mention feature
    words: NDArray[np.int32]  # per word, a number for its lower-case form
    can_modify: NDArray[np.bool_]  # per word; false for determiners, prepositions and 's
