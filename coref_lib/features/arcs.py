"""Scoring and updating arcs, whose features' keys are formed on use and never stored."""

import numpy as np

from coref_lib.features import classic_pairs
from coref_lib.features.layout import DUMMY, TYPES, Extension, Features, Tables
from coref_lib.features.pair_features import pair_features
from coref_lib.features.weights import Learner, key_of, nudge, send_for, weigh
from coref_lib.runtime.arrays import Floats, Integers, Weights
from coref_lib.runtime.kernels import argmax, kernel, kernel_inner

# Template numbers. Those of mention feature f are MENTION + 3f + its role.
SENTENCE_DISTANCE, TOKEN_DISTANCE, RELATION, PLUGGED = range(4)
MENTION = 64
OF_ANAPHOR, OF_ANTECEDENT, OF_BOTH = range(3)
_TEMPLATE = 1024  # the number of the first
_FEW = 4  # earlier mentions, for which groups save nothing


@kernel_inner
def own_key(features: Features, mention: int, feature: int, role: int) -> int:
    return key_of(MENTION + 3 * feature + role, features.values[mention, feature], 0)


@kernel_inner
def joint_key(features: Features, anaphor: int, antecedent: int, feature: int) -> int:
    values = features.values
    return key_of(
        MENTION + 3 * feature + OF_BOTH, values[anaphor, feature], values[antecedent, feature]
    )


@kernel_inner
def pair_keys(features: Features, anaphor: int, antecedent: int, keys: Integers) -> int:
    """Write the keys of the features that look at both mentions, and return how many."""
    count = features.values.shape[1]
    for feature in range(count):
        keys[feature] = joint_key(features, anaphor, antecedent, feature)
    if len(features.extension.masks):
        return count + _template_keys(features, anaphor, antecedent, keys[count:])
    return count + standing_keys(standing_of(features, anaphor, antecedent), keys[count:])


@kernel_inner
def standing_of(features: Features, anaphor: int, antecedent: int) -> tuple[int, int, int]:
    """The classic pairwise features: sentences between, words between, and relations as bits."""
    a, b = features.rows[anaphor], features.rows[antecedent]
    found = classic_pairs.relations(features, anaphor, antecedent) if features.relations else 0
    return min(a.sentence - b.sentence, 5), min(a.start - (b.end - 1), 10), found


@kernel_inner
def standing_keys(standing: tuple[int, int, int], keys: Integers) -> int:
    sentences, words, found = standing
    keys[0], keys[1] = key_of(SENTENCE_DISTANCE, 0, sentences), key_of(TOKEN_DISTANCE, 0, words)
    count = 2
    for relation in range(classic_pairs.COUNT):
        if found >> relation & 1:
            keys[count] = key_of(RELATION, 0, relation)
            count += 1
    return count


@kernel_inner
def plugged_feature(
    tables: Tables, number: int, anaphor: int, antecedent: int
) -> tuple[int, float]:
    """The key and the value of one of the user's pairwise features."""
    cell = tables.cells[tables.places[anaphor, number, 0] + tables.places[antecedent, number, 1]]
    if tables.is_numeric[number]:
        return key_of(PLUGGED, number, 0), cell
    return key_of(PLUGGED, number, int(cell)), 1.0


@kernel_inner
def most_keys(features: Features) -> int:
    return features.values.shape[1] + 2 + classic_pairs.COUNT + len(features.extension.masks)


@kernel
def key_buffer(features: Features) -> Integers:
    return np.empty(most_keys(features), np.int64)


@kernel_inner
def template_key(extension: Extension, mention: int, template: int) -> int:
    """Of a template that looks at one mention."""
    column = template + len(extension.rates) * (template < extension.shared)
    return key_of(_TEMPLATE + template, extension.values[mention, column], 0)


@kernel_inner
def _template_keys(features: Features, anaphor: int, antecedent: int, keys: Integers) -> int:
    """Write the key of each template that looks at both, and return how many."""
    values, masks = features.extension.values, features.extension.masks
    found, others = pair_features(features, anaphor, antecedent), len(features.extension.rates)
    own, other = values[anaphor], values[antecedent, others:]
    for template in range(len(masks)):
        digest = (found & masks[template]) * 0x2545F4914F6CDD1D >> 32
        keys[template] = key_of(_TEMPLATE + template, own[template], other[template] ^ digest)
    return len(masks)


@kernel_inner
def _own_score(
    features: Features, weights: Weights, mention: int, role: int, types: tuple[int, int]
) -> float:
    score = 0.0
    for feature in range(features.values.shape[1]):
        score += weigh(weights, own_key(features, mention, feature, role), types[0], types[1])
    if role == OF_ANTECEDENT:
        extension = features.extension
        for template in range(len(extension.masks), extension.shared):
            score += weigh(weights, template_key(extension, mention, template), *types)
    return score


@kernel_inner
def _anaphoricity(features: Features, weights: Weights, anaphor: int) -> float:
    """What every link gains over the dummy, whatever its antecedent."""
    score, extension, own_type = 0.0, features.extension, features.rows[anaphor].type
    for template in range(extension.shared, len(extension.rates)):
        score += weigh(weights, template_key(extension, anaphor, template), own_type, 0)
    return score


@kernel
def new_memo(mentions: int) -> Floats:
    """Room for each antecedent's own terms, by anaphor type. It holds while the weights stand.

    A memo for no mentions remembers nothing, and serves while they change.
    """
    return np.full((mentions, TYPES), np.nan)


@kernel
def score_arcs(
    features: Features, weights: Weights, anaphor: int, antecedents: Integers, memo: Floats
) -> Floats:
    """The score of the arc from an anaphor to each of these antecedents; the dummy's is 0."""
    scores = np.zeros(len(antecedents))
    are_most = len(features.likeness.groups) and 2 * len(antecedents) > anaphor > _FEW
    if are_most and antecedents[argmax(antecedents)] < anaphor:  # a plug-in may ask for later ones
        totals, standings = np.zeros(anaphor), np.full((TYPES, 3), np.nan)
        room = np.empty((anaphor, 2), np.int64)
        _add_by_group(features, weights, anaphor, room, np.empty(anaphor), totals)
        keys = key_buffer(features)
        _score_most(features, weights, anaphor, antecedents, totals, standings, keys, scores)
    else:
        anaphor_terms = np.full(TYPES, np.nan)
        rows = np.empty((len(antecedents), 1 + most_keys(features)), np.int64)
        _score(features, weights, anaphor, antecedents, memo, anaphor_terms, rows, scores)
    if len(features.tables.is_numeric):
        _add_plugged(features, weights, anaphor, antecedents, scores)
    return scores


@kernel_inner
def _add_by_group(
    features: Features,
    weights: Weights,
    anaphor: int,
    keys: Integers,
    terms: Floats,
    totals: Floats,
) -> None:
    """For every earlier mention, all that its mention features add, alone and jointly."""
    own_type = features.rows[anaphor].type
    groups, firsts = features.likeness.groups, features.likeness.firsts
    for feature in range(len(groups)):
        count = 0
        for group in range(anaphor):  # most weights are far from the cache, so all are sent for
            mention = firsts[feature, group]
            if mention >= anaphor:
                break
            count += 1
            keys[group, 0] = own_key(features, mention, feature, OF_ANTECEDENT)
            keys[group, 1] = joint_key(features, anaphor, mention, feature)
            for key in keys[group]:
                send_for(weights, key, own_type, features.rows[mention].type)
        for group in range(count):
            types = own_type, features.rows[firsts[feature, group]].type
            terms[group] = weigh(weights, keys[group, 0], *types)
            terms[group] += weigh(weights, keys[group, 1], *types)
        for earlier in range(anaphor):
            totals[earlier] += terms[groups[feature, earlier]]


@kernel_inner
def _score_most(
    features: Features,
    weights: Weights,
    anaphor: int,
    antecedents: Integers,
    totals: Floats,
    latest: Floats,
    keys: Integers,
    scores: Floats,
) -> None:
    """Far antecedents mostly stand alike, so each type remembers its `latest` standing's score."""
    own_type = features.rows[anaphor].type
    for index, antecedent in enumerate(antecedents):
        if antecedent == DUMMY:
            continue
        type, standing = features.rows[antecedent].type, standing_of(features, anaphor, antecedent)
        packed = (standing[1] * 8 + standing[0] << classic_pairs.COUNT) + standing[2]
        if np.isnan(latest[type, 0]):
            latest[type, 0] = _own_score(features, weights, anaphor, OF_ANAPHOR, (own_type, type))
        if latest[type, 1] != packed:
            latest[type, 1], latest[type, 2] = packed, latest[type, 0]
            for key in range(standing_keys(standing, keys)):
                latest[type, 2] += weigh(weights, keys[key], own_type, type)
        scores[index] = totals[antecedent] + latest[type, 2]


@kernel_inner
def _add_plugged(
    features: Features, weights: Weights, anaphor: int, antecedents: Integers, scores: Floats
) -> None:
    for index, antecedent in enumerate(antecedents):
        types = features.rows[anaphor].type, features.rows[antecedent].type
        for number in range(len(features.tables.is_numeric) * (antecedent != DUMMY)):
            key, value = plugged_feature(features.tables, number, anaphor, antecedent)
            scores[index] += value * weigh(weights, key, *types)


@kernel_inner
def _score(
    features: Features,
    weights: Weights,
    anaphor: int,
    antecedents: Integers,
    memo: Floats,
    anaphor_terms: Floats,
    keys: Integers,
    scores: Floats,
) -> None:
    """`keys` has a row for each antecedent: how many it has, and then they."""
    own_type = features.rows[anaphor].type
    for index, antecedent in enumerate(antecedents):  # their weights arrive meanwhile
        if antecedent != DUMMY:
            keys[index, 0] = pair_keys(features, anaphor, antecedent, keys[index, 1:])
            other_type = features.rows[antecedent].type
            for key in keys[index, 1 : keys[index, 0] + 1]:
                send_for(weights, key, own_type, other_type)
    anaphoricity = _anaphoricity(features, weights, anaphor)
    for index, antecedent in enumerate(antecedents):
        if antecedent == DUMMY:
            continue
        other_type = features.rows[antecedent].type
        types = own_type, other_type
        if np.isnan(anaphor_terms[other_type]):
            anaphor_terms[other_type] = _own_score(features, weights, anaphor, OF_ANAPHOR, types)
        score = memo[antecedent, own_type] if len(memo) else np.nan
        if np.isnan(score):
            score = _own_score(features, weights, antecedent, OF_ANTECEDENT, types)
            if len(memo):
                memo[antecedent, own_type] = score
        for key in keys[index, 1 : keys[index, 0] + 1]:
            score += weigh(weights, key, own_type, other_type)
        scores[index] = score + anaphor_terms[other_type] + anaphoricity


@kernel
def update_arc(
    features: Features, learner: Learner, anaphor: int, antecedent: int, step: float
) -> None:
    """Add `step` to the weight of every feature of one arc."""
    if antecedent == DUMMY:
        return
    own_type, other_type = features.rows[anaphor].type, features.rows[antecedent].type
    for feature in range(features.values.shape[1]):
        for mention, role in ((anaphor, OF_ANAPHOR), (antecedent, OF_ANTECEDENT)):
            nudge(learner, own_key(features, mention, feature, role), own_type, other_type, step)
    keys, extension = key_buffer(features), features.extension
    for key in range(pair_keys(features, anaphor, antecedent, keys)):
        template = key - features.values.shape[1]
        rate = extension.rates[template] if 0 <= template < len(extension.masks) else 1.0
        nudge(learner, keys[key], own_type, other_type, step, rate)
    for template in range(len(extension.masks), len(extension.rates)):
        mention, type = (antecedent, other_type) if template < extension.shared else (anaphor, 0)
        key = template_key(extension, mention, template)
        nudge(learner, key, own_type, type, step, extension.rates[template])
    for number in range(len(features.tables.is_numeric)):
        key, value = plugged_feature(features.tables, number, anaphor, antecedent)
        nudge(learner, key, own_type, other_type, step * value)
