"""The mention pair model (§6.2).

The thesis has weights for each of two labels, which always move by opposite amounts. One vector
holds their difference, so a pair is coreferent where its score, with the bias, is positive.
"""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from coref_lib.approaches import decisions as d
from coref_lib.approaches.approach import Approach, Arcs, Example
from coref_lib.compiled import kernel
from coref_lib.features.arcs import new_memo, score_arcs
from coref_lib.features.candidates import Candidates, antecedents_of
from coref_lib.features.layout import Features, Floats, Integers, Weights
from coref_lib.features.slots import BIAS, Learner
from schemas.settings import Cost, ModelSettings

PER_PAIR, PER_ANAPHOR, PER_DOCUMENT = range(3)
_PAIRS_AHEAD = 32  # scored at once when updating per pair; an update discards the rest


class Plan(NamedTuple):
    update: int
    instances: int
    transitive: bool


class Pair(Approach):
    defaults: ClassVar = {
        "update": "pair",
        "instances": "modified-soon",
        "clusterer": "best-first",
        "transitive": False,
    }

    def __init__(self, settings: ModelSettings, **preset: Any) -> None:
        super().__init__(settings, **preset)
        parts = self.parts
        if settings.cost != Cost():
            self.refuse("a pair model has no cost; resampling by 'instances' takes its place")
        if parts.transitive and (parts.update, parts.instances) != ("document", "all"):
            self.refuse("transitivity binds all pairs, so set update: document and instances: all")
        update = ("pair", "anaphor", "document").index(str(parts.update))
        self._plan = Plan(update, d.INSTANCES.index(str(parts.instances)), bool(parts.transitive))

    def learn(self, example: Example, start: int, end: int, learner: Learner) -> None:
        _learn(example, start, end, learner, self._plan)

    def decode(self, features: Features, candidates: Candidates, weights: Weights) -> Arcs:
        return Arcs.of(_decode(features, candidates, weights, self._plan.transitive))


@kernel
def _label(scores: Floats, anaphor: int, antecedents: Integers, entity_of: Integers) -> d.Mask:
    """Which pairs are coreferent. With `entity_of`, the labels stay transitive (equation 6.6).

    The best transitive labelling is NP-hard to find, so each mention greedily joins the entity with
    the highest total, if that is positive.
    """
    if not len(entity_of):
        return scores > 0
    totals = np.zeros(anaphor + 1)
    for index, antecedent in enumerate(antecedents):
        totals[entity_of[antecedent]] += scores[index]
    if totals.max() > 0:
        entity_of[anaphor] = np.argmax(totals)
    return entity_of[antecedents] == entity_of[anaphor]


@kernel
def _update(features: Features, learner: Learner, pending: d.Pending) -> None:
    for _, _, _, step in pending:
        learner.weights[BIAS] += step
        learner.timed_changes[BIAS] += step * learner.clock[0]
    d.finish_substructure(features, learner, pending)


@kernel
def _learn(example: Example, start: int, end: int, learner: Learner, plan: Plan) -> None:
    features, weights, pending = example.features, learner.weights, d.no_pending()
    memo = new_memo(end if plan.update == PER_DOCUMENT else 0)
    entity_of = np.arange(end if plan.transitive else 0)
    for anaphor in range(start, end):
        alternatives = d.training_antecedents(example, anaphor, plan.instances)
        if len(alternatives) < 2:
            continue
        antecedents = alternatives[:-1]
        correct = d.find_correct(example.entities, anaphor, alternatives)[:-1]
        while len(antecedents):
            count = min(_PAIRS_AHEAD, len(correct)) if plan.update == PER_PAIR else len(correct)
            scores = score_arcs(features, weights, anaphor, antecedents[:count], memo)
            labels = _label(scores + weights[BIAS], anaphor, antecedents[:count], entity_of)
            if plan.update == PER_PAIR:
                mistakes = np.flatnonzero(labels != correct[:count])
                count = mistakes[0] + 1 if len(mistakes) else count
                learner.clock[0] += count - 1
            d.defer(pending, anaphor, antecedents, correct[:count], labels)
            if plan.update != PER_DOCUMENT:
                _update(features, learner, pending)
            antecedents, correct = antecedents[count:], correct[count:]
    if plan.update == PER_DOCUMENT:
        _update(features, learner, pending)


@kernel
def _decode(
    features: Features, candidates: Candidates, weights: Weights, transitive: bool
) -> list[tuple[int, int, float]]:
    count = len(features.rows)
    arcs, memo, entity_of = d.no_arcs(), new_memo(count), np.arange(count if transitive else 0)
    for anaphor in range(count):
        antecedents = antecedents_of(candidates, anaphor)[:-1]
        scores = score_arcs(features, weights, anaphor, antecedents, memo) + weights[BIAS]
        labels = _label(scores, anaphor, antecedents, entity_of)
        d.note_arcs(arcs, anaphor, antecedents, scores, labels)
    return arcs
