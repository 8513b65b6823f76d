"""How likely each mention is to refer to what its entity's representative does."""

from typing import NamedTuple

import numpy as np

from coref_lib.documents.doubts import Doubts
from coref_lib.entities.members import Members
from coref_lib.entities.naming import Naming
from coref_lib.entities.signs import signs_of


class Certainty(NamedTuple):
    """With an entry for each member."""

    of_name: list[float]
    anchors: list[int]  # see `Signs`
    of_anchor: list[float]  # that it refers to what its anchor does


def certainty_of(members: Members, namings: list[Naming], doubts: Doubts) -> Certainty:
    calibration = doubts.calibration
    values, sorts, anchors = signs_of(members, namings, doubts, calibration.temperature)
    weights = calibration.weights[:, sorts]
    chances = (0.5 + 0.5 * np.tanh(0.5 * (weights * values).sum(2))).round(3).clip(0.001, 0.999)
    chances[0, [naming.representative for naming in namings]] = 1
    of_name, of_anchor = chances.tolist()
    return Certainty(of_name, anchors.tolist(), of_anchor)
