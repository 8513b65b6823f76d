"""Mention ranking, antecedent trees and graphs (§6.3).

They differ in two things: whether a substructure is an anaphor or a document, and whether an
anaphor takes one antecedent or several.
"""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from coref_lib.approaches import decisions as d
from coref_lib.approaches.approach import Approach, Arcs, Example
from coref_lib.documents.antecedent_scores import TopCandidates, no_top_candidates
from coref_lib.features.arcs import new_memo, score_arcs
from coref_lib.features.candidates import Candidates, antecedents_of, keep_top_candidates
from coref_lib.features.layout import Features
from coref_lib.features.weights import Learner
from coref_lib.runtime.arrays import Floats, Weights
from coref_lib.runtime.kernels import borrowed, kernel
from coref_schemas.model_settings import ModelSettings


class RankingPlan(NamedTuple):
    per_document: bool
    instances: int
    edges: int
    gold: int
    is_soft: bool
    shared: bool


class Antecedents(Approach):
    defaults: ClassVar = {
        "update": "anaphor",
        "instances": "all",
        "edges": "one",
        "gold": "best",
        "loss": None,
        "step": None,
    }

    def __init__(self, settings: ModelSettings, **preset: Any) -> None:
        super().__init__(settings, **preset)
        parts = self.parts
        if parts.update == "pair":
            self.refuse("it compares an anaphor's antecedents, so it cannot update per pair")
        if parts.edges == "hyper":
            self.refuse("hyperedges join entities, which only the incremental approaches build")
        if (parts.edges == "one") != (parts.gold in ("best", "closest")):
            self.refuse("gold is best or closest with one edge, and otherwise with several")
        if parts.loss == "softmax" and parts.edges != "one":
            self.refuse("the softmax loss chooses one edge")
        if parts.step and parts.edges == "one":
            self.refuse("only several edges can share a step")
        is_soft = settings.is_extended and parts.edges == "one" and parts.loss != "hinge"
        self._plan = RankingPlan(
            self.per_document,
            d.INSTANCES.index(str(parts.instances)),
            d.EDGES.index(str(parts.edges)),
            d.GOLD.index(str(parts.gold)),
            is_soft or parts.loss == "softmax",
            self._share_steps(by_default=self.per_document and parts.edges != "one"),
        )

    def learn(self, example: Example, start: int, end: int, learner: Learner) -> None:
        _learn(example, start, end, learner, self._plan)

    def decode(self, features: Features, candidates: Candidates, weights: Weights) -> Arcs:
        return self._decode_keeping_top(features, candidates, weights, no_top_candidates(0))

    def _decode_keeping_top(
        self, features: Features, candidates: Candidates, weights: Weights, top: TopCandidates
    ) -> Arcs:
        return Arcs.of(_decode(features, candidates, weights, self._plan.edges, top))


@kernel
def _learn(example: Example, start: int, end: int, learner: Learner, plan: RankingPlan) -> None:
    example, learner = borrowed((example, learner))
    features, pending, inconsistent = example.features, d.no_pending(), False
    memo = new_memo(end if plan.per_document else 0)
    for anaphor in range(start, end):
        antecedents = d.training_antecedents(example, anaphor, plan.instances)
        if len(antecedents):
            scores = score_arcs(features, learner.weights, anaphor, antecedents, memo)
            correct = d.find_correct(example.entities, anaphor, antecedents)
            several = d.takes_several(features, anaphor, plan.edges)
            costs = d.link_costs(example.costs, anaphor, correct)
            chosen = d.choose(scores + costs, several)
            rule = plan.gold if several or plan.edges == d.ONE else d.BEST
            gold = d.choose_gold(features, anaphor, antecedents, scores, correct, rule)
            if plan.is_soft:
                gold = correct if rule == d.BEST else gold
                d.defer_softly(pending, anaphor, antecedents, scores, costs, gold)
            else:
                d.defer(pending, anaphor, antecedents, gold, chosen, plan.shared)
            inconsistent |= plan.is_soft or d.is_wrong(chosen, correct)
        if anaphor == end - 1 if plan.per_document else len(antecedents) > 0:
            if not inconsistent:
                pending.clear()
            d.finish_substructure(features, learner, pending)
            inconsistent = False


@kernel
def _decode(
    features: Features, candidates: Candidates, weights: Weights, edges: int, top: TopCandidates
) -> Floats:
    features, candidates, weights, top = borrowed((features, candidates, weights, top))
    arcs, memo = d.no_arcs(), new_memo(len(features.rows))
    for anaphor in range(len(features.rows)):
        antecedents = antecedents_of(candidates, anaphor)
        scores = score_arcs(features, weights, anaphor, antecedents, memo)
        chosen = d.choose(scores, d.takes_several(features, anaphor, edges))
        d.note_arcs(arcs, anaphor, antecedents, scores, chosen)
        if len(top.scores):
            keep_top_candidates(top, anaphor, antecedents, scores)
    # A list would become Python's numbers first.
    return np.array(arcs, np.float64) if len(arcs) else np.zeros((0, 3))
