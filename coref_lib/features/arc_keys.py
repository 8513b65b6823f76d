"""The keys of an arc's features, which are formed when they are used and never stored."""

import numpy as np

from coref_lib.features import classic_pairs
from coref_lib.features.layout import Extension, Features, Tables
from coref_lib.features.pair_features import contrasts
from coref_lib.features.weights import key_of
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.kernels import kernel, kernel_inner

# Template numbers. Those of mention feature f are MENTION + 3f + its role.
SENTENCE_DISTANCE, TOKEN_DISTANCE, RELATION, PLUGGED = range(4)
MENTION = 64
OF_ANAPHOR, OF_ANTECEDENT, OF_BOTH = range(3)
_TEMPLATE = 1024  # the number of the first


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
    found, others = contrasts(features, anaphor, antecedent), len(features.extension.rates)
    for template in range(len(masks)):
        digest = (found & masks[template]) * 0x2545F4914F6CDD1D >> 32
        own, other = values[anaphor, template], values[antecedent, others + template]
        keys[template] = key_of(_TEMPLATE + template, own, other ^ digest)
    return len(masks)
