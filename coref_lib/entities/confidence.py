"""How likely each mention is to refer to what its entity's representative does."""

from typing import NamedTuple

import numpy as np

from coref_lib.documents.doubts import Doubts
from coref_lib.entities.members import Members
from coref_lib.entities.naming import Naming
from coref_lib.entities.signs import NAME, NOUN, SPEAKING, signs_of
from coref_lib.runtime.arrays import Integers, Mask


class Certainty(NamedTuple):
    """With an entry for each member."""

    of_name: list[float]
    anchors: list[int]  # see `Signs`
    of_anchor: list[float]  # that it refers to what its anchor does


def could_be_replaced(sorts: Integers, anchors: Integers) -> Mask:
    """Third-person pronouns with words to take. The odds of an anchor are fitted on these."""
    return (sorts < SPEAKING) & ((sorts == NAME) | (sorts == NOUN))[anchors]


def certainty_of(members: Members, namings: list[Naming], doubts: Doubts) -> Certainty:
    calibration = doubts.calibration
    values, sorts, anchors = signs_of(members, namings, doubts, calibration.temperature)
    weights = calibration.weights[:, sorts]
    chances = (0.5 + 0.5 * np.tanh(0.5 * (weights * values).sum(2))).round(3).clip(0.001, 0.999)
    representatives = np.array([naming.representative for naming in namings])
    # A name or a speaker places a mention with its like, however far off they are.
    if (ruled := doubts.ruled_chances()) is not None:
        by_rule = np.minimum(ruled, ruled[representatives][members.entities]).round(3)
        chances[0] = np.where(np.isnan(by_rule), chances[0], by_rule)
    # Where both answer one question, an edit and its mention must give one figure.
    is_one = could_be_replaced(sorts, anchors) & (anchors == representatives[members.entities])
    chances[0, is_one], chances[0, representatives] = chances[1, is_one], 1
    of_name, of_anchor = chances.tolist()
    return Certainty(of_name, anchors.tolist(), of_anchor)
