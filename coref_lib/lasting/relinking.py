"""Arcs for entities that were changed: the model's where they still hold, and others between."""

import numpy as np

from coref_lib.approaches.approach import Arcs
from coref_lib.documents.doubts import Rivals, Rulings
from coref_lib.mentions.columns import NONE
from coref_lib.runtime.arrays import Floats, Integers, Mask
from coref_lib.runtime.compiled import kernel

_FIXED = 0.99  # the strength of a link that follows from a name
_UNSURE = 0.5  # of a mention that stays where an antecedent, since moved, had put it


def relinked(
    entities: Integers, arcs: Arcs, rivals: Rivals, chances: Floats, are_fixed: Mask, left_out: Mask
) -> tuple[Arcs, Rulings]:
    """An arc that the model did not make has no score. `chances` are NaN where it decided."""
    own, scores = np.full(len(entities), NONE), np.full(len(entities), np.nan)
    own[arcs.anaphors], scores[arcs.anaphors] = arcs.antecedents, arcs.scores
    ruled_to = _relink(entities, own, scores, *rivals, chances, are_fixed, left_out)
    ruled = np.flatnonzero(~np.isnan(chances))
    strengths = np.where(are_fixed, _FIXED, chances)
    rulings = Rulings(ruled, ruled_to[ruled], strengths[ruled], chances[ruled])
    return Arcs(np.arange(len(own)), own, scores), rulings


@kernel
def _relink(
    entities: Integers,
    antecedents: Integers,
    scores: Floats,
    rivals: Integers,
    rival_scores: Floats,
    chances: Floats,
    are_fixed: Mask,
    left_out: Mask,
) -> Integers:
    """A ruling goes to the entity's first name, so that doubt does not pile up along a book."""
    count = len(entities)
    latest, first_fixed, ruled_to = np.full(count, NONE), np.full(count, NONE), np.full(count, NONE)
    for mention, entity in enumerate(entities):
        own, before = antecedents[mention], latest[entity]
        if left_out[mention]:
            antecedents[mention], scores[mention] = NONE, np.nan
            continue
        if own != NONE and left_out[own] and entities[own] == entity:  # a part of a name
            antecedents[mention], rivals[mention, 0] = before, max(before, 0)
        elif (entities[own] != entity) if own != NONE else before != NONE:
            antecedents[mention], scores[mention] = before, np.nan
            for rank in range(rivals.shape[1] - 1, -1, -1):
                rival, score = rivals[mention, rank], rival_scores[mention, rank]
                if score > 0 and entities[rival] == entity and not left_out[rival]:
                    antecedents[mention], scores[mention] = rival, score
            if np.isnan(scores[mention]) and np.isnan(chances[mention]):
                chances[mention] = _UNSURE
        if not np.isnan(chances[mention]):
            ruled_to[mention] = before if first_fixed[entity] == NONE else first_fixed[entity]
        if are_fixed[mention] and first_fixed[entity] == NONE:
            first_fixed[entity] = mention
        latest[entity] = mention
    return ruled_to
