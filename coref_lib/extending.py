"""What a plug-in may import. This module is public; docs/reference/plug-ins.md describes it."""

from coref_lib.approaches.approach import Approach, Arcs, Example
from coref_lib.approaches.decisions import find_correct, link_costs
from coref_lib.features import arcs
from coref_lib.features.candidates import antecedents_of
from coref_lib.features.layout import DUMMY, Features
from coref_lib.features.pair_tables import PairTable
from coref_lib.features.weights import Learner, take_step
from coref_lib.runtime.arrays import Floats, Integers, Weights

__all__ = [
    "DUMMY",
    "Approach",
    "Arcs",
    "Example",
    "PairTable",
    "antecedents_of",
    "find_correct",
    "link_costs",
    "score_arcs",
    "update_arc",
]


def score_arcs(features: Features, weights: Weights, anaphor: int, antecedents: Integers) -> Floats:
    return arcs.score_arcs(features, weights, anaphor, antecedents, arcs.new_memo(0))


def update_arc(
    features: Features, learner: Learner, anaphor: int, antecedent: int, step: float
) -> None:
    arcs.update_arc(features, learner, anaphor, antecedent, float(step))
    take_step(learner)
