"""Mention ranking with latent antecedents (§6.3.1), under the cost of equation 8.2."""

from dataclasses import dataclass

import numpy as np

from coref_lib.approaches.approach import Arcs, Example
from coref_lib.compiled import kernel
from coref_lib.features.arcs import new_memo, score_arcs, update_arc
from coref_lib.features.candidates import Candidates, antecedents_of
from coref_lib.features.layout import DUMMY, Features, Weights
from coref_lib.features.slots import Learner
from schemas.settings import ModelSettings


@dataclass(frozen=True)
class Ranking:
    settings: ModelSettings
    per_document = False

    def learn(self, example: Example, start: int, end: int, learner: Learner) -> None:
        cost = self.settings.cost
        _learn(example, start, end, learner, cost.false_new, cost.wrong_link)

    def decode(self, features: Features, candidates: Candidates, weights: Weights) -> Arcs:
        return _decode(features, candidates, weights)


@kernel
def _learn(
    example: Example, start: int, end: int, learner: Learner, false_new: float, wrong_link: float
) -> None:
    features, entities, memo = example.features, example.entities, new_memo(0)
    for anaphor in range(start, end):
        antecedents = antecedents_of(example.candidates, anaphor)
        scores = score_arcs(features, learner.weights, anaphor, antecedents, memo)
        gold = dummy = len(antecedents) - 1
        for index in range(dummy):
            if entities[anaphor] < 0 or entities[antecedents[index]] != entities[anaphor]:
                scores[index] += wrong_link
            elif gold == dummy or scores[index] > scores[gold]:
                gold = index
        if gold != dummy:
            scores[dummy] += false_new
        predicted = np.argmax(scores)
        if predicted != gold:
            update_arc(features, learner, anaphor, antecedents[gold], 1.0)
            update_arc(features, learner, anaphor, antecedents[predicted], -1.0)
        learner.clock[0] += 1


@kernel
def _decode(features: Features, candidates: Candidates, weights: Weights) -> Arcs:
    count = len(features.rows)
    arcs, memo = Arcs(np.arange(count), np.full(count, DUMMY), np.zeros(count)), new_memo(count)
    for anaphor in range(count):
        antecedents = antecedents_of(candidates, anaphor)
        scores = score_arcs(features, weights, anaphor, antecedents, memo)
        best = np.argmax(scores)
        arcs.antecedents[anaphor], arcs.scores[anaphor] = antecedents[best], scores[best]
    return arcs
