"""What a model thought of each mention's likeliest antecedents, from which confidence follows."""

from typing import NamedTuple

import numpy as np

from coref_lib.documents.rules import Ruled
from coref_lib.runtime.arrays import Floats, Integers
from coref_schemas.stored import Calibration

TOP_CANDIDATES = 8


class TopCandidates(NamedTuple):
    """A row for each of a model's mentions: its likeliest antecedents, the best first."""

    antecedents: Integers
    scores: Floats  # against 0 for starting an entity


def no_top_candidates(mentions: int) -> TopCandidates:
    shape = mentions, TOP_CANDIDATES
    return TopCandidates(np.zeros(shape, np.int64), np.full(shape, -np.inf))


class Rulings(NamedTuple):
    """Links that follow from names or speakers, whatever the model thought of them."""

    mentions: Integers
    antecedents: Integers  # -1 for the first of an entity
    strengths: Floats  # as a model's own probabilities, for the paths that lead through them
    grounds: Ruled


class AntecedentScores(NamedTuple):
    top: TopCandidates
    rows: list[int]  # of the chains' mentions, one chain after another
    calibration: Calibration
    rulings: Rulings | None = None

    def top_at(self, temperature: float) -> TopCandidates:
        """With each ruling as its mention's only candidate, scored to give its strength."""
        if self.rulings is None or not (has_one := self.rulings.antecedents >= 0).any():
            return self.top
        mentions, strengths = self.rulings.mentions[has_one], self.rulings.strengths[has_one]
        antecedents, scores = self.top.antecedents.copy(), self.top.scores.copy()
        scores[mentions, 1:], antecedents[mentions, 0] = -np.inf, self.rulings.antecedents[has_one]
        scores[mentions, 0] = temperature * np.log(strengths / (1 - strengths))
        return TopCandidates(antecedents, scores)

    def ruled_chances(self) -> Floats | None:
        """For each of the `rows`; NaN where the model decided."""
        if self.rulings is None or not len(self.rulings.mentions):
            return None
        chances = np.full(len(self.top.scores), np.nan)
        chances[self.rulings.mentions] = self.rulings.grounds.chances()
        return chances[self.rows]
