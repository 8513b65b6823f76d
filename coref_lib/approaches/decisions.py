"""What all structures share: an anaphor's alternatives, their costs, and the choice among them.

Alternatives are parallel arrays, closest antecedent first and the dummy last. A choice is a mask.
"""

from typing import Any

import numpy as np

from coref_lib.approaches.approach import FALSE_ANAPHOR, FALSE_NEW, WRONG_LINK, Example
from coref_lib.features.arcs import update_arc
from coref_lib.features.candidates import antecedents_of
from coref_lib.features.layout import DUMMY, FIRST_PRONOUN, Features
from coref_lib.features.weights import SOFTNESS, Learner, nudge, take_step
from coref_lib.runtime.arrays import Floats, Integers, Mask
from coref_lib.runtime.kernels import argmax, kernel

Pending = list[tuple[int, int, int, float]]  # anaphor, antecedent, a key or WHOLE_ARC, step

INSTANCES = ("all", "in-chains", "modified-soon", "soon")
ALL, IN_CHAINS, MODIFIED_SOON, SOON = range(4)
EDGES = ("one", "several", "hybrid", "hyper")
ONE, SEVERAL, HYBRID, HYPER = range(4)
GOLD = ("best", "closest", "all", "informative", "nearby")
BEST, CLOSEST, EVERY, INFORMATIVE, NEARBY = range(5)

NEARBY_SENTENCES = 2
WHOLE_ARC = -1
STEP_PARTS = 4096  # a share is a whole number of these, so that rounding breaks no tie
_SLIGHT = 0.02  # a step that is not worth taking


@kernel
def find_correct(entities: Integers, anaphor: int, antecedents: Integers) -> Mask:
    """The dummy is correct exactly when no other alternative is."""
    correct = np.zeros(len(antecedents), np.bool_)
    correct[-1] = True
    if entities[anaphor] >= 0:
        for index in range(len(antecedents) - 1):
            if entities[antecedents[index]] == entities[anaphor]:
                correct[index], correct[-1] = True, False
    return correct


@kernel
def training_antecedents(example: Example, anaphor: int, instances: int) -> Integers:
    """The alternatives that resampling leaves (§8.2.3); none where it drops the anaphor."""
    antecedents = antecedents_of(example.candidates, anaphor)
    if instances == ALL:
        return antecedents
    closest = argmax(find_correct(example.entities, anaphor, antecedents))
    is_anaphoric = antecedents[closest] != DUMMY
    if example.entities[anaphor] < 0 or (instances == SOON and not is_anaphoric):
        return antecedents[:0]
    if instances == IN_CHAINS or not is_anaphoric:
        return antecedents
    antecedents[closest + 1] = DUMMY
    return antecedents[: closest + 2]


@kernel
def link_costs(costs: Floats, anaphor: int, correct: Mask) -> Floats:
    """Equation 8.2, with a false anaphor told apart from a wrong link as in §6.3.1.1."""
    found = np.zeros(len(correct))
    for index in range(len(correct)):
        if not correct[index]:
            found[index] = costs[anaphor, FALSE_ANAPHOR if correct[-1] else WRONG_LINK]
    found[-1] = 0 if correct[-1] else costs[anaphor, FALSE_NEW]
    return found


@kernel
def takes_several(features: Features, anaphor: int, edges: int) -> bool:
    return edges == SEVERAL or (edges == HYBRID and features.rows[anaphor].type < FIRST_PRONOUN)


@kernel
def choose(scores: Floats, several: bool) -> Mask:
    """The best alternative or, in a graph (§6.3.3), all positive ones unless the dummy is best."""
    chosen, best = np.zeros(len(scores), np.bool_), argmax(scores)
    if not several or best == len(scores) - 1:
        chosen[best] = True
        return chosen
    for index in range(len(scores) - 1):
        chosen[index] = scores[index] > 0
    chosen[-1] = not chosen[best]
    return chosen


@kernel
def best_of(scores: Floats, allowed: Mask) -> int:
    best = -1
    for index in range(len(scores)):
        if allowed[index] and (best < 0 or scores[index] > scores[best]):
            best = index
    return best


@kernel
def choose_gold(
    features: Features,
    anaphor: int,
    antecedents: Integers,
    scores: Floats,
    correct: Mask,
    gold: int,
) -> Mask:
    """The correct alternatives to learn from. If a constraint leaves none, the closest."""
    chosen, own = np.zeros(len(scores), np.bool_), features.rows[anaphor]
    if gold == BEST:
        chosen[best_of(scores, correct)] = True
        return chosen
    for index in range(len(scores) - 1):
        other = features.rows[antecedents[index]]
        chosen[index] = correct[index] and (
            gold == EVERY
            or (gold == INFORMATIVE and not own.type < FIRST_PRONOUN <= other.type)
            or (gold == NEARBY and own.sentence - other.sentence <= NEARBY_SENTENCES)
        )
    if not chosen.any():
        chosen[argmax(correct)] = True
    return chosen


@kernel
def is_wrong(chosen: Mask, correct: Mask) -> bool:
    for index in range(len(chosen)):  # noqa: SIM110
        if chosen[index] and not correct[index]:
            return True
    return False


@kernel
def no_pending() -> Pending:
    return [(0, 0, 0, 0.0) for _ in range(0)]  # the element tells Numba the type


@kernel
def no_arcs() -> list[tuple[int, int, float]]:
    return [(0, 0, 0.0) for _ in range(0)]


@kernel
def note_arcs(arcs: Any, anaphor: int, antecedents: Integers, scores: Floats, chosen: Mask) -> None:
    for index in range(len(chosen)):
        if chosen[index]:
            arcs.append((anaphor, antecedents[index], scores[index]))


@kernel
def defer(
    pending: Pending, anaphor: int, antecedents: Integers, gold: Mask, chosen: Mask, shared: bool
) -> None:
    """Note an update toward the gold alternatives and away from the chosen ones.

    Each arc takes a whole step, or all share one: see docs/reference/training.md.
    """
    count = 0
    for index in range(len(gold) if shared else 0):
        count += gold[index] != chosen[index] and antecedents[index] != DUMMY
    step = max(STEP_PARTS // max(count, 1), 1) / STEP_PARTS
    for index in range(len(gold)):
        if gold[index] != chosen[index] and antecedents[index] != DUMMY:
            pending.append((anaphor, antecedents[index], WHOLE_ARC, step if gold[index] else -step))


@kernel
def defer_softly(
    pending: Pending, anaphor: int, antecedents: Integers, scores: Floats, costs: Floats, gold: Mask
) -> None:
    """The softmax-margin loss (Gimpel and Smith 2010): every alternative counts by its odds."""
    odds, gold_odds = np.empty(len(scores)), np.zeros(len(scores))
    best_gold, highest = scores[best_of(scores, gold)], scores.max()
    for index in range(len(scores)):
        odds[index] = np.exp(min((scores[index] + costs[index] - highest) / SOFTNESS, 50.0))
        if gold[index]:
            gold_odds[index] = np.exp((scores[index] - best_gold) / SOFTNESS)
    total, gold_total = odds.sum(), gold_odds.sum()
    for index in range(len(scores) - 1):
        step = gold_odds[index] / gold_total - odds[index] / total
        if abs(step) > _SLIGHT:
            pending.append((anaphor, antecedents[index], WHOLE_ARC, step))


@kernel
def finish_substructure(features: Features, learner: Learner, pending: Pending) -> None:
    for anaphor, antecedent, key, step in pending:
        if key == WHOLE_ARC:
            update_arc(features, learner, anaphor, antecedent, step)
        else:
            nudge(learner, key, features.rows[anaphor].type, features.rows[antecedent].type, step)
    take_step(learner)
    pending.clear()
    learner.clock[0] += 1
