"""What a plug-in may import. This module is public; docs/extending.md describes it."""

from coref_lib.features import arcs
from coref_lib.features.layout import Features, Floats, Integers, Weights

__all__ = [
    *("DUMMY", "Approach", "Arcs", "Example", "PairTable"),
    *("antecedents_of", "find_correct", "link_costs", "score_arcs", "update_arc"),
]


def score_arcs(features: Features, weights: Weights, anaphor: int, antecedents: Integers) -> Floats:
    return arcs.score_arcs(features, weights, anaphor, antecedents, arcs.new_memo(0))
