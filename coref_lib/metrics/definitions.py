"""MUC, B³, CEAF and BLANC (§2.4) for one document."""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from math import comb, fsum

from coref_lib.metrics.alignment import align
from coref_lib.metrics.counts import Counts, Statistics
from coref_lib.metrics.overlap import Entities, Overlap


def mentions(overlap: Overlap) -> Counts:
    found = len(overlap.response_entity)
    return Counts.of(found, len(overlap.key_entities), found, overlap.response_mentions)


def muc(overlap: Overlap) -> Counts:
    correct = sum(shared - 1 for shared in overlap.assigned.values())
    key, response = (sum(s) - len(s) for s in (overlap.key_sizes, overlap.response_sizes))
    return Counts.of(correct, key, correct, response)


def bcub(overlap: Overlap) -> Counts:
    credit = {pair: count * overlap.shared[pair] for pair, count in overlap.assigned.items()}
    return Counts.of(
        fsum(value / overlap.key_sizes[key] for (key, _), value in credit.items()),
        sum(overlap.key_sizes),
        fsum(value / overlap.response_sizes[response] for (_, response), value in credit.items()),
        sum(overlap.response_sizes),
    )


def ceafm(overlap: Overlap) -> Counts:
    best = sum(overlap.shared[pair] for pair in align(overlap.shared))
    return Counts.of(best, sum(overlap.key_sizes), best, sum(overlap.response_sizes))


def ceafe(overlap: Overlap) -> Counts:
    similarity = {
        (key, response): 2 * shared / (overlap.key_sizes[key] + overlap.response_sizes[response])
        for (key, response), shared in overlap.shared.items()
    }
    best = fsum(similarity[pair] for pair in align(similarity))
    return Counts.of(best, len(overlap.key_sizes), best, len(overlap.response_sizes))


def _pairs(sizes: Iterable[int]) -> int:
    return sum(comb(size, 2) for size in sizes)


def _key_links(memberships: Iterable[tuple[int, ...]]) -> int:
    """How many pairs of these mentions share a key entity."""
    groups = Counter(memberships)
    sizes: Counter[int] = Counter()
    for entities, count in groups.items():
        sizes.update(dict.fromkeys(entities, count))
    # Mentions that share several entities are still one pair.
    doubled = {entities: count for entities, count in groups.items() if len(entities) > 1}
    repeats = sum(comb(count, 2) * (len(entities) - 1) for entities, count in doubled.items())
    for first, second in combinations(doubled, 2):
        repeats += doubled[first] * doubled[second] * max(len({*first} & {*second}) - 1, 0)
    return _pairs(sizes.values()) - repeats


def _key_non_links(memberships: Iterable[tuple[int, ...]]) -> int:
    """How many pairs of these mentions lie in two different key entities."""
    groups = Counter(memberships)
    within = _pairs(count for entities, count in groups.items() if len(entities) == 1)
    return comb(groups.total(), 2) - within


def _found_by_response_entity(overlap: Overlap) -> list[list[tuple[int, ...]]]:
    found: dict[int, list[tuple[int, ...]]] = {}
    for mention, entity in overlap.response_entity.items():
        found.setdefault(entity, []).append(overlap.key_entities[mention])
    return list(found.values())


def blanc_links(overlap: Overlap) -> Counts:
    correct = sum(map(_key_links, _found_by_response_entity(overlap)))
    key = _key_links(overlap.key_entities.values())
    return Counts.of(correct, key, correct, _pairs(overlap.response_sizes))


def blanc_non_links(overlap: Overlap) -> Counts:
    correct = _key_non_links(overlap.key_entities[m] for m in overlap.response_entity)
    correct -= sum(map(_key_non_links, _found_by_response_entity(overlap)))
    # To the reference scorer, a mention in two entities is a non-link with itself.
    memberships = overlap.key_entities.values()
    key = _key_non_links(memberships) + sum(len(entities) > 1 for entities in memberships)
    response = comb(sum(overlap.response_sizes), 2) - _pairs(overlap.response_sizes)
    return Counts.of(correct, key, correct, response)


METRICS = (mentions, muc, bcub, ceafm, ceafe, blanc_links, blanc_non_links)


def count_document(key: Entities, response: Entities) -> Statistics:
    overlap = Overlap.of(key, response)
    return Statistics({metric.__name__: metric(overlap) for metric in METRICS}, documents=1)
