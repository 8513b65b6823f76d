"""Which mentions one feature cannot tell apart, so that it is weighed once for them all."""

import numpy as np
from numpy.typing import NDArray

from coref_lib.features.layout import TYPES, Features, Likeness
from coref_lib.mentions.heads_first import numbered
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.compiled import kernel


def with_likeness(features: Features) -> Features:
    """It pays under the classic features, where an anaphor is compared with all before it."""
    if len(features.extension.masks):
        return features
    types = features.rows["type"].astype(np.int64)
    return features._replace(likeness=Likeness(*_groups(features.values, types)))


@kernel
def _groups(
    values: NDArray[np.uint32], types: Integers
) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    mentions, count = values.shape
    groups = np.empty((count, mentions), np.uint32)
    firsts = np.full((count, mentions), mentions, np.uint32)
    for feature in range(count):
        known = 0
        for mention, first in enumerate(numbered(values[:, feature] * TYPES + types)):
            if first == mention:
                groups[feature, mention], firsts[feature, known] = known, mention
                known += 1
            else:
                groups[feature, mention] = groups[feature, first]
    return groups, firsts
