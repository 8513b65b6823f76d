"""The mention pair model (§6.2).

The thesis has weights for each of two labels, which always move by opposite amounts. One vector
holds their difference, so a pair is coreferent where its score, with the bias, is positive.
"""

from functools import partial
from itertools import count
from math import gcd
from typing import Any, ClassVar, NamedTuple

import numpy as np

from coref_lib.approaches import decisions as d
from coref_lib.approaches.approach import Approach, Arcs, Example, Minibatch
from coref_lib.features.arcs import new_memo, score_arcs
from coref_lib.features.candidates import Candidates, antecedent_at, antecedents_of
from coref_lib.features.layout import Features
from coref_lib.features.weights import BIAS, Learner, move
from coref_lib.runtime.arrays import Floats, Integers, Mask, Weights
from coref_lib.runtime.kernels import kernel
from coref_schemas.model_settings import Cost, ModelSettings

# Pairs must be well shuffled: an anaphor's pairs in a row cost a point of F1. Without resampling
# nearly all are negative, and a few that share an anaphor are scored at once to save time.
_GROUP_WITHOUT_RESAMPLING = 8
_GROUPS_AT_ONCE = 128


class PairPlan(NamedTuple):
    per_document: bool
    instances: int
    transitive: bool
    shared: bool


class Pair(Approach):
    defaults: ClassVar = {
        "update": "pair",
        "instances": "modified-soon",
        "clusterer": "best-first",
        "transitive": False,
        "step": None,
    }

    def __init__(self, settings: ModelSettings, **preset: Any) -> None:
        super().__init__(settings, **preset)
        parts = self.parts
        if settings.cost != Cost():
            self.refuse("a pair model has no cost; resampling by 'instances' takes its place")
        if parts.transitive and (parts.update, parts.instances) != ("document", "all"):
            self.refuse("transitivity binds all pairs, so set update: document and instances: all")
        if parts.step and parts.update == "pair":
            self.refuse("only several pairs can share a step, so set update: anaphor or document")
        instances, shared = d.INSTANCES.index(str(parts.instances)), self._share_steps(True)
        self._plan = PairPlan(self.per_document, instances, bool(parts.transitive), shared)

    def minibatches(self, example: Example) -> list[Minibatch]:
        """Per pair, groups are numbered and visited in a scattered order, so none is stored."""
        if self.parts.update != "pair":
            return super().minibatches(example)
        pairs = _count_pairs(example, self._plan.instances)
        size = _GROUP_WITHOUT_RESAMPLING if self._plan.instances == d.ALL else 1
        starts = np.append(0, np.cumsum(-(-pairs // size)))
        total = int(starts[-1])
        stride = next(s for s in count(round(0.618 * total)) if gcd(s, total) == 1)
        return [
            partial(_learn_pairs, example, pairs, starts, stride, first)
            for first in range(0, total, _GROUPS_AT_ONCE)
        ]

    def learn(self, example: Example, start: int, end: int, learner: Learner) -> None:
        _learn(example, start, end, learner, self._plan)

    def decode(self, features: Features, candidates: Candidates, weights: Weights) -> Arcs:
        return Arcs.of(_decode(features, candidates, weights, self._plan.transitive))


@kernel
def _label(scores: Floats, anaphor: int, antecedents: Integers, entity_of: Integers) -> Mask:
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
        move(learner, len(learner.weights) + BIAS, step, 1.0)
    d.finish_substructure(features, learner, pending)


@kernel
def _count_pairs(example: Example, instances: int) -> Integers:
    """For each anaphor; resampling always keeps the closest ones."""
    anaphors = range(len(example.entities))
    return np.array(
        [max(len(d.training_antecedents(example, j, instances)) - 1, 0) for j in anaphors]
    )


@kernel
def _learn_pairs(
    example: Example, pairs: Integers, starts: Integers, stride: int, first: int, learner: Learner
) -> None:
    features = example.features
    entities = example.entities
    memo = new_memo(0)
    pending = d.no_pending()
    for turn in range(first, min(first + _GROUPS_AT_ONCE, starts[-1])):
        group = turn * stride % starts[-1]
        anaphor = int(np.searchsorted(starts, group, side="right")) - 1
        antecedents = np.arange(
            group - starts[anaphor], pairs[anaphor], starts[anaphor + 1] - starts[anaphor]
        )
        for index, rank in enumerate(antecedents):
            antecedents[index] = antecedent_at(example.candidates, anaphor, rank)
        scores = score_arcs(features, learner.weights, anaphor, antecedents, memo)
        for index, antecedent in enumerate(antecedents):
            coreferent = entities[antecedent] == entities[anaphor] >= 0
            if coreferent == (scores[index] + learner.weights[BIAS] > 0):
                learner.clock[0] += 1
            else:
                pending.append((anaphor, antecedent, d.WHOLE_ARC, 1.0 if coreferent else -1.0))
                _update(features, learner, pending)
                scores = score_arcs(features, learner.weights, anaphor, antecedents, memo)


@kernel
def _learn(example: Example, start: int, end: int, learner: Learner, plan: PairPlan) -> None:
    features, weights, pending = example.features, learner.weights, d.no_pending()
    memo = new_memo(end if plan.per_document else 0)
    entity_of = np.arange(end if plan.transitive else 0)
    for anaphor in range(start, end):
        alternatives = d.training_antecedents(example, anaphor, plan.instances)
        if len(alternatives) > 1:
            antecedents = alternatives[:-1]
            scores = score_arcs(features, weights, anaphor, antecedents, memo) + weights[BIAS]
            correct = d.find_correct(example.entities, anaphor, alternatives)[:-1]
            labels = _label(scores, anaphor, antecedents, entity_of)
            d.defer(pending, anaphor, antecedents, correct, labels, plan.shared)
        if anaphor == end - 1 if plan.per_document else len(alternatives) > 1:
            _update(features, learner, pending)


@kernel
def _decode(
    features: Features, candidates: Candidates, weights: Weights, transitive: bool
) -> list[tuple[int, int, float]]:
    mentions = len(features.rows)
    arcs = d.no_arcs()
    memo = new_memo(mentions)
    entity_of = np.arange(mentions if transitive else 0)
    for anaphor in range(mentions):
        antecedents = antecedents_of(candidates, anaphor)[:-1]
        scores = score_arcs(features, weights, anaphor, antecedents, memo) + weights[BIAS]
        labels = _label(scores, anaphor, antecedents, entity_of)
        d.note_arcs(arcs, anaphor, antecedents, scores, labels)
    return arcs
