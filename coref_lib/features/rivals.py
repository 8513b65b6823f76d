"""Keeping the best few of an anaphor's scored antecedents."""

from coref_lib.documents.doubts import MOST_RIVALS, Rivals
from coref_lib.features.arcs import new_memo, score_arcs
from coref_lib.features.candidates import Candidates, antecedents_of
from coref_lib.features.layout import Features
from coref_lib.runtime.arrays import Floats, Integers, Weights
from coref_lib.runtime.compiled import kernel, kernel_inner


@kernel_inner
def note_rivals(rivals: Rivals, anaphor: int, antecedents: Integers, scores: Floats) -> None:
    """The last antecedent is the dummy, which is no rival."""
    kept, best = rivals.antecedents, rivals.scores
    for index in range(len(antecedents) - 1):
        at = MOST_RIVALS - 1
        if scores[index] <= best[anaphor, at]:
            continue
        while at and scores[index] > best[anaphor, at - 1]:
            kept[anaphor, at], best[anaphor, at] = kept[anaphor, at - 1], best[anaphor, at - 1]
            at -= 1
        kept[anaphor, at], best[anaphor, at] = antecedents[index], scores[index]


@kernel
def score_rivals(
    features: Features, candidates: Candidates, weights: Weights, rivals: Rivals
) -> None:
    memo = new_memo(len(features.rows))
    for anaphor in range(len(features.rows)):
        antecedents = antecedents_of(candidates, anaphor)
        scores = score_arcs(features, weights, anaphor, antecedents, memo)
        note_rivals(rivals, anaphor, antecedents, scores)
