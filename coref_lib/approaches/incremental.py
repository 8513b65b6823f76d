"""The entity-based models (§6.4): trees, graphs and hypergraphs that are built step by step."""

from typing import Any, ClassVar

import numpy as np

from coref_lib.approaches import decisions as d
from coref_lib.approaches import roll_outs
from coref_lib.approaches.approach import Approach, Arcs, Example
from coref_lib.approaches.search import SearchPlan, learn_to_search, search
from coref_lib.features import entity_features
from coref_lib.features.candidates import Candidates
from coref_lib.features.layout import Features
from coref_lib.features.slots import Learner
from coref_lib.runtime.arrays import Weights
from coref_schemas.settings import ModelSettings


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
    # An update sums a whole document, so it is large and there are few: see docs/models.md.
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
