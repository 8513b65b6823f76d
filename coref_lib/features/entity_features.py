"""Partial entities, and the features of §7.3 that look at them."""

from typing import NamedTuple

import numpy as np

from coref_lib.features import classic_pairs
from coref_lib.features.layout import DUMMY, Features
from coref_lib.features.weights import key_of
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.kernels import kernel, kernel_inner

NAMES = ("cluster-size", "antecedent-has-antecedent", "agreement", "pair-aggregates")
CLUSTER_SIZE, HAS_ANTECEDENT, AGREEMENT, AGGREGATES, BOTH_ENTITIES = (1 << n for n in range(5))
MOST_KEYS = 6 + classic_pairs.COUNT
_TEMPLATE = 16
_LAST = -1


class Forest(NamedTuple):
    """The entities so far. Each is named by its first mention, and is a linked list."""

    entity: Integers
    size: Integers  # by entity
    next_member: Integers
    antecedent: Integers  # the closest one that a mention took, or DUMMY


@kernel
def new_forest(count: int) -> Forest:
    alone = np.arange(count), np.ones(count, np.int64), np.full(count, _LAST)
    return Forest(alone[0], alone[1], alone[2], np.full(count, DUMMY))


@kernel_inner
def attach(forest: Forest, anaphor: int, antecedent: int) -> None:
    forest.antecedent[anaphor] = max(forest.antecedent[anaphor], antecedent)
    a, b = forest.entity[anaphor], forest.entity[antecedent]
    if a == b:
        return
    kept, joining = min(a, b), max(a, b)
    member = joining
    while True:
        forest.entity[member] = kept
        if forest.next_member[member] == _LAST:
            break
        member = forest.next_member[member]
    forest.next_member[member], forest.next_member[kept] = forest.next_member[kept], joining
    forest.size[kept] += forest.size[joining]


@kernel_inner
def _binned(size: int) -> int:
    """1 to 5, then 6-10, 11-15, 16-20 and more."""
    return size if size <= 5 else min(5 + (size - 1) // 5, 9)


@kernel_inner
def _quantifier(holding: int, total: int) -> int:
    """None, some, most or all."""
    return (holding > 0) + (2 * holding > total) + (holding == total)


@kernel_inner
def _count_pairs(
    features: Features, forest: Forest, anaphor: int, antecedent: int, wanted: int, counts: Integers
) -> int:
    """Count the pairs between two entities that agree (last) and that are in each relation."""
    counts[:] = 0
    total, own = 0, anaphor
    while own != _LAST:
        other = forest.entity[antecedent]
        while other != _LAST:
            later, earlier = max(own, other), min(own, other)
            counts[-1] += classic_pairs.agree(features, later, earlier)
            if wanted & AGGREGATES:
                found = classic_pairs.relations(features, later, earlier)
                for relation in range(classic_pairs.COUNT):
                    counts[relation] += found >> relation & 1
            total, other = total + 1, forest.next_member[other]
        own = forest.next_member[own] if wanted & BOTH_ENTITIES else _LAST
    return total


@kernel_inner
def entity_keys(
    features: Features, forest: Forest, anaphor: int, antecedent: int, wanted: int, keys: Integers
) -> int:
    """Write the keys of the wanted features, and return how many. The anaphor is unattached."""
    count = 0
    if wanted & (AGREEMENT | AGGREGATES):
        counts = keys[: classic_pairs.COUNT + 1]  # each count is then replaced by its key
        total = _count_pairs(features, forest, anaphor, antecedent, wanted, counts)
        for kind in range(classic_pairs.COUNT + 1):
            if wanted & (AGREEMENT if kind == classic_pairs.COUNT else AGGREGATES):
                keys[count] = key_of(_TEMPLATE, kind, _quantifier(counts[kind], total))
                count += 1
    if wanted & CLUSTER_SIZE:
        own, other = _binned(forest.size[anaphor]), _binned(forest.size[forest.entity[antecedent]])
        keys[count] = key_of(_TEMPLATE + 1, 0, other)
        count += 1
        if wanted & BOTH_ENTITIES:
            keys[count] = key_of(_TEMPLATE + 1, own, 0)
            keys[count + 1] = key_of(_TEMPLATE + 1, own, other)
            count += 2
    if wanted & HAS_ANTECEDENT and forest.antecedent[antecedent] != DUMMY:
        keys[count] = key_of(_TEMPLATE + 2, 0, 0)
        keys[count + 1] = key_of(
            _TEMPLATE + 2, 1, features.rows[forest.antecedent[antecedent]].type
        )
        count += 2
    return count
