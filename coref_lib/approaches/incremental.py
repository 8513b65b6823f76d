"""The entity-based models (§6.4): trees, graphs and hypergraphs that are built step by step.

One walk serves inference and learning to search (Algorithm 5.3). With gold entities it also
compares the alternatives of each step, and its updates are applied when the document ends.
"""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from coref_lib.approaches import decisions as d
from coref_lib.approaches import roll_outs
from coref_lib.approaches.approach import Approach, Arcs, Example
from coref_lib.features import entity_features
from coref_lib.features import entity_features as e
from coref_lib.features.arcs import new_memo, score_arcs
from coref_lib.features.candidates import Candidates, antecedents_of
from coref_lib.features.layout import DUMMY, Features
from coref_lib.features.weights import Learner, weigh
from coref_lib.runtime.arrays import Floats, Integers, Mask, Weights
from coref_lib.runtime.kernels import kernel
from coref_schemas.model_settings import ModelSettings

Alternatives = tuple[Integers, Floats]  # antecedents and their scores


class Incremental(Approach):
    defaults: ClassVar = {
        "order": "left-to-right",
        "edges": "one",
        "scope": "mention-entity",
        "roll_in": "gold",
        "roll_out": "none",
        "entity_features": ("cluster-size", "antecedent-has-antecedent"),
        "shortlist": 20,
        "hyper_cost": "pair",
        "step": None,
    }
    per_document = True
    # An update sums a whole document, so it is large and there are few. Costs must match that.
    default_cost = 1000.0, 300.0
    mentions_per_shard = 60_000

    def __init__(self, settings: ModelSettings, **preset: Any) -> None:
        super().__init__(settings, **preset)
        self._check(settings.parts.shortlist is not None)
        parts = self.parts
        wanted = sum(
            1 << entity_features.NAMES.index(name) for name in {*(parts.entity_features or ())}
        )
        self._plan = SearchPlan(
            shortlist=(parts.shortlist or 0) if parts.order == "easy-first" else 0,
            edges=d.EDGES.index(str(parts.edges)),
            wanted=wanted | entity_features.BOTH_ENTITIES * (parts.scope == "entity-entity"),
            gold_roll_in=parts.roll_in == "gold",
            summed_cost=parts.hyper_cost == "hyper",
            metric=roll_outs.METRICS.index(str(parts.roll_out)),
            metric_weight=float(settings.cost.metric),
            shared=self._share_steps(by_default=parts.edges in ("several", "hybrid")),
        )

    def _check(self, shortlist_given: bool) -> None:
        parts = self.parts
        easy_first, hyper = parts.order == "easy-first", parts.edges == "hyper"
        is_graph, rolls_out = parts.edges in ("several", "hybrid"), parts.roll_out != "none"
        faults = {
            "left to right, an anaphor has no entity yet; entity-entity needs order: easy-first": (
                parts.scope == "entity-entity" and not easy_first
            ),
            "only order: easy-first has a shortlist": shortlist_given and not easy_first,
            "easy-first ranks single decisions, so it cannot build a graph": easy_first
            and is_graph,
            "roll-outs need order: left-to-right and one edge or hyperedge for each mention": (
                rolls_out and (easy_first or is_graph)
            ),
            "a hyperedge is scored by its closest mention, which only roll_in: gold keeps right": (
                hyper and parts.roll_in != "gold"
            ),
            "a hypergraph has no antecedents inside an entity; drop antecedent-has-antecedent": (
                hyper and "antecedent-has-antecedent" in (parts.entity_features or ())
            ),
            "only several edges can share a step": parts.step and not is_graph,
            "hyper_cost is for edges: hyper without roll-outs": (
                parts.hyper_cost == "hyper" and (rolls_out or not hyper)
            ),
        }
        for reason, applies in faults.items():
            if applies:
                self.refuse(reason)

    def _seen(self, features: Features) -> Features:
        """A hyperedge has aggregates in place of one pair's relations. A shortlist needs both."""
        if self._plan.edges == d.HYPER and not self._plan.shortlist:
            return features._replace(relations=False)
        return features

    def learn(self, example: Example, start: int, end: int, learner: Learner) -> None:
        learn_to_search(
            example._replace(features=self._seen(example.features)), learner, self._plan
        )

    def decode(self, features: Features, candidates: Candidates, weights: Weights) -> Arcs:
        unlabelled = Example(
            self._seen(features), candidates, np.zeros(0, np.int64), np.zeros((0, 3))
        )
        return Arcs.of(search(unlabelled, weights, self._plan)[0])


class SearchPlan(NamedTuple):
    shortlist: int  # 0 goes left to right; otherwise easy-first, over so many antecedents
    edges: int
    wanted: int  # the entity features
    gold_roll_in: bool
    summed_cost: bool
    metric: int
    metric_weight: float
    shared: bool


class _Walk(NamedTuple):
    example: Example
    plan: SearchPlan
    forest: e.Forest
    weights: Weights
    shortlists: list[Alternatives]
    memo: Floats


@kernel
def _kept(antecedents: Integers, scores: Floats, keep: Mask) -> Alternatives:
    kept = np.flatnonzero(keep)
    return antecedents[kept], scores[kept]


@kernel
def _shortlist(
    example: Example, weights: Weights, anaphor: int, size: int, memo: Floats
) -> Alternatives:
    """The best antecedents by local score and the dummy; in training, the best correct one too."""
    antecedents = antecedents_of(example.candidates, anaphor)
    scores = score_arcs(example.features, weights, anaphor, antecedents, memo)
    left = np.ones(len(scores), np.bool_)
    left[-1] = False
    for _ in range(min(size, len(scores) - 1)):
        left[d.best_of(scores, left)] = False
    if len(example.entities):
        left[d.best_of(scores, d.find_correct(example.entities, anaphor, antecedents))] = False
    return _kept(antecedents, scores, ~left)


@kernel
def _one_for_each_entity(forest: e.Forest, antecedents: Integers) -> Mask:
    """A hyperedge goes to a whole entity, for which its closest mention stands."""
    keep, seen = np.ones(len(antecedents), np.bool_), np.zeros(len(forest.entity), np.bool_)
    for index in range(len(antecedents) - 1):
        entity = forest.entity[antecedents[index]]
        keep[index], seen[entity] = not seen[entity], True
    return keep


@kernel
def _alternatives(walk: _Walk, anaphor: int) -> Alternatives:
    """An anaphor's alternatives now, scored with the features of the entities so far."""
    example, plan, forest, weights, shortlists, memo = walk
    features = example.features
    if plan.shortlist:
        antecedents, scores = shortlists[anaphor][0], shortlists[anaphor][1].copy()
    else:
        antecedents = antecedents_of(example.candidates, anaphor)
        scores = np.zeros(len(antecedents))
    if plan.edges == d.HYPER:
        antecedents, scores = _kept(antecedents, scores, _one_for_each_entity(forest, antecedents))
    if not plan.shortlist:
        scores = score_arcs(features, weights, anaphor, antecedents, memo)
    keys, rows = np.empty(e.MOST_KEYS, np.int64), features.rows
    for index in range(len(antecedents) - 1):
        antecedent = antecedents[index]
        for key in range(e.entity_keys(features, forest, anaphor, antecedent, plan.wanted, keys)):
            scores[index] += weigh(weights, keys[key], rows[anaphor].type, rows[antecedent].type)
    return antecedents, scores


@kernel
def _costs(
    walk: _Walk, roll_out: roll_outs.RollOut, anaphor: int, antecedents: Integers
) -> tuple[Floats, Mask]:
    """The cost of each alternative, and which of them are right."""
    example, plan, forest = walk[:3]
    if plan.metric != roll_outs.NONE:
        f1 = roll_outs.metric_scores(roll_out, anaphor, antecedents, forest.entity)
        loss = f1.max() - f1
        loss *= loss > 1e-9
        # One link moves F1 less in a longer document, so the cost grows with the key's size.
        correct, of_metric = loss == 0, loss * plan.metric_weight * roll_out.totals[1]
        return of_metric + d.link_costs(example.costs, anaphor, correct), correct
    correct = d.find_correct(example.entities, anaphor, antecedents)
    costs = d.link_costs(example.costs, anaphor, correct)
    if plan.summed_cost:
        own = forest.size[anaphor] if plan.wanted & e.BOTH_ENTITIES else 1
        for index in range(len(antecedents) - 1):
            costs[index] *= own * forest.size[forest.entity[antecedents[index]]]
    return costs, correct


@kernel
def _defer_step(
    pending: d.Pending, walk: _Walk, anaphor: int, antecedents: Integers, gold: Mask, chosen: Mask
) -> None:
    """The keys of entity features are noted now, since the entities will have changed."""
    example, plan, forest = walk[:3]
    first, keys = len(pending), np.empty(e.MOST_KEYS, np.int64)
    d.defer(pending, anaphor, antecedents, gold, chosen, plan.shared)
    for _, antecedent, _, step in pending[first:]:
        count = e.entity_keys(example.features, forest, anaphor, antecedent, plan.wanted, keys)
        for key in range(count):
            pending.append((anaphor, antecedent, keys[key], step))


@kernel
def _easiest(walk: _Walk, ease: Floats) -> int:
    """The unattached mention with the best decision. `ease` is NaN where that may have changed."""
    example, plan = walk[:2]
    for anaphor in range(len(ease)):
        if np.isnan(ease[anaphor]):
            antecedents, scores = _alternatives(walk, anaphor)
            if len(example.entities) and plan.gold_roll_in:
                correct = d.find_correct(example.entities, anaphor, antecedents)
                ease[anaphor] = scores[d.best_of(scores, correct)]
            else:
                ease[anaphor] = scores.max()
    return int(np.argmax(ease))


@kernel
def _forget_ease(
    forest: e.Forest, entity: int, shortlists: list[Alternatives], ease: Floats
) -> None:
    for anaphor in range(len(ease)):
        if ease[anaphor] != -np.inf:
            touched = forest.entity[anaphor] == entity
            for antecedent in shortlists[anaphor][0][:-1]:
                touched |= forest.entity[antecedent] == entity
            if touched:
                ease[anaphor] = np.nan


@kernel
def search(example: Example, weights: Weights, plan: SearchPlan) -> tuple[Any, d.Pending]:
    """The arcs in the order that they were made, and the updates if there are gold entities."""
    features, count = example.features, len(example.features.rows)
    arcs, pending, forest, memo = d.no_arcs(), d.no_pending(), e.new_forest(count), new_memo(count)
    listed = count if plan.shortlist else 0
    shortlists = [_shortlist(example, weights, j, plan.shortlist, memo) for j in range(listed)]
    ease, roll_out = np.full(listed, np.nan), roll_outs.new_roll_out(example.entities, plan.metric)
    walk = _Walk(example, plan, forest, weights, shortlists, memo)
    for step in range(count):
        anaphor = _easiest(walk, ease) if listed else step
        antecedents, scores = _alternatives(walk, anaphor)
        several = d.takes_several(features, anaphor, plan.edges)
        taken = d.choose(scores, several)
        if len(example.entities):
            costs, correct = _costs(walk, roll_out, anaphor, antecedents)
            chosen = d.choose(scores + costs, several)
            rule = d.EVERY if several else d.BEST
            gold = d.choose_gold(features, anaphor, antecedents, scores, correct, rule)
            if d.is_wrong(chosen, correct):
                _defer_step(pending, walk, anaphor, antecedents, gold, chosen)
            taken = gold if plan.gold_roll_in else taken
        d.note_arcs(arcs, anaphor, antecedents, scores, taken)
        for index in np.flatnonzero(taken):
            if antecedents[index] != DUMMY:
                e.attach(forest, anaphor, antecedents[index])
        if len(roll_out.chain):
            roll_outs.settle(roll_out, anaphor, forest.entity[anaphor])
        if listed:
            ease[anaphor] = -np.inf
            if not taken[-1]:
                _forget_ease(forest, forest.entity[anaphor], shortlists, ease)
    return arcs, pending


@kernel
def learn_to_search(example: Example, learner: Learner, plan: SearchPlan) -> None:
    d.finish_substructure(example.features, learner, search(example, learner.weights, plan)[1])
