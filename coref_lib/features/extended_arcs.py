"""The keys of an arc's extended features. arcs.py scores and updates with them."""

from coref_lib.features.contrasts import contrasts
from coref_lib.features.layout import Extension, Features
from coref_lib.features.slots import key_of
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.compiled import kernel_inner

TEMPLATE = 1024  # the number of the first


@kernel_inner
def own_key(extension: Extension, mention: int, template: int) -> int:
    """Of a template that looks at one mention."""
    column = template + len(extension.rates) * (template < extension.shared)
    return key_of(TEMPLATE + template, extension.values[mention, column], 0)


@kernel_inner
def pair_keys(features: Features, anaphor: int, antecedent: int, keys: Integers) -> int:
    """Write the key of each template that looks at both, and return how many."""
    values, masks = features.extension.values, features.extension.masks
    found, others = contrasts(features, anaphor, antecedent), len(features.extension.rates)
    for template in range(len(masks)):
        digest = (found & masks[template]) * 0x2545F4914F6CDD1D >> 32
        own, other = values[anaphor, template], values[antecedent, others + template]
        keys[template] = key_of(TEMPLATE + template, own, other ^ digest)
    return len(masks)
