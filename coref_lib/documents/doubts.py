"""What a model thought of the links that it did not make, which confidence is worked out from."""

from typing import NamedTuple

import numpy as np

from coref_lib.runtime.arrays import Floats, Integers
from coref_schemas.stored import Calibration

MOST_RIVALS = 8


class Rivals(NamedTuple):
    """A row for each of a model's mentions: its likeliest antecedents, the best first."""

    antecedents: Integers
    scores: Floats  # against 0 for starting an entity


def no_rivals(mentions: int) -> Rivals:
    shape = mentions, MOST_RIVALS
    return Rivals(np.zeros(shape, np.int64), np.full(shape, -np.inf))


class Doubts(NamedTuple):
    rivals: Rivals
    rows: list[int]  # of the chains' mentions, one chain after another
    calibration: Calibration
