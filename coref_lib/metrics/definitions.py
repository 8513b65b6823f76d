"""MUC, B³, CEAF and BLANC (§2.4), and LEA (Moosavi and Strube 2016), for one document.

Each is read from one table of how entities overlap. The two public scorers differ only where a span
is repeated, and each has its class for that table.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import combinations
from math import comb, fsum

from coref_lib.metrics.counts import Counts, Statistics
from coref_lib.metrics.entity_alignment import best_total

Entities = Sequence[Sequence[Hashable]]
Membership = dict[Hashable, tuple[int, ...]]
Table = Counter[tuple[int, int]]  # by key entity and response entity
# What one overlap earns, from its table, its pair, and the sizes of its own and the other entity.
Credit = Callable[[Table, tuple[int, int], int, int], float]


def _distinct(entities: Entities) -> Entities:
    return [list(dict.fromkeys(entity)) for entity in entities if entity]


def _membership(entities: Entities) -> Membership:
    found: Membership = {}
    for number, entity in enumerate(entities):
        own = (number,)
        for mention in entity:
            found[mention] = found[mention] + own if mention in found else own
    return found


class Overlap:
    """As the reference scorer (v8.01) has it."""

    def __init__(self, key: Entities, response: Entities) -> None:
        key = _distinct(key)
        self.key_entities = _membership(key)
        response = self._without_repeats(response)
        self.response_entities = _membership(response)
        self.key_sizes, self.response_sizes = list(map(len, key)), list(map(len, response))
        # For each mention on both sides, its key entities and its response entities.
        self.found = [
            (self.key_entities[mention], entities)
            for mention, entities in self.response_entities.items()
            if mention in self.key_entities
        ]

    def _without_repeats(self, response: Entities) -> Entities:
        """A key mention stays in its first chain; a spurious one counts each time."""
        seen: set[Hashable] = set()
        kept: list[list[Hashable]] = [[] for _ in response]
        for entity, mentions in zip(response, kept, strict=True):
            for mention in entity:
                if mention not in seen:
                    mentions.append(mention)
                    if mention in self.key_entities:
                        seen.add(mention)
        return [mentions for mentions in kept if mentions]

    @cached_property
    def shared(self) -> Table:
        """By how many mentions each two entities overlap."""
        return Counter((k, r) for keys, responses in self.found for k in keys for r in responses)

    @cached_property
    def for_precision(self) -> Table:
        """Like `shared`, but a mention in several key entities counts for the last alone."""
        if len(self.key_entities) == sum(self.key_sizes):
            return self.shared
        return Counter((keys[-1], r) for keys, responses in self.found for r in responses)

    @cached_property
    def for_recall(self) -> Table:
        return self.for_precision

    def bcub_credit(self, table: Table, pair: tuple[int, int]) -> int:
        return table[pair] * self.shared[pair]


class CorefUDOverlap(Overlap):
    """As the CorefUD scorer has it: a span is in each of its chains, and looked up in the last."""

    def _without_repeats(self, response: Entities) -> Entities:
        return _distinct(response)

    @cached_property
    def for_recall(self) -> Table:
        return Counter((k, responses[-1]) for keys, responses in self.found for k in keys)

    def bcub_credit(self, table: Table, pair: tuple[int, int]) -> int:
        return table[pair] ** 2


def _both_ways(overlap: Overlap, credit: Credit, key_total: int, response_total: int) -> Counts:
    """Precision is recall with the roles of key and response exchanged."""
    key, response = overlap.key_sizes, overlap.response_sizes
    recall, precision = overlap.for_recall, overlap.for_precision
    return Counts.of(
        fsum(credit(recall, (k, r), key[k], response[r]) for k, r in recall),
        key_total,
        fsum(credit(precision, (k, r), response[r], key[k]) for k, r in precision),
        response_total,
    )


def mentions(overlap: Overlap) -> Counts:
    found = len(overlap.found)
    return Counts.of(found, len(overlap.key_entities), found, len(overlap.response_entities))


def muc(overlap: Overlap) -> Counts:
    links = (sum(sizes) - len(sizes) for sizes in (overlap.key_sizes, overlap.response_sizes))
    return _both_ways(overlap, lambda table, pair, size, other: table[pair] - 1, *links)


def bcub(overlap: Overlap) -> Counts:
    def credit(table: Table, pair: tuple[int, int], size: int, other: int) -> float:
        return overlap.bcub_credit(table, pair) / size

    return _both_ways(overlap, credit, sum(overlap.key_sizes), sum(overlap.response_sizes))


def lea(overlap: Overlap) -> Counts:
    def credit(table: Table, pair: tuple[int, int], size: int, other: int) -> float:
        # A singleton's one link is to itself, which only another singleton has.
        return other == 1 if size == 1 else size * comb(table[pair], 2) / comb(size, 2)

    return _both_ways(overlap, credit, sum(overlap.key_sizes), sum(overlap.response_sizes))


def ceafm(overlap: Overlap) -> Counts:
    best = best_total(overlap.shared)
    return Counts.of(best, sum(overlap.key_sizes), best, sum(overlap.response_sizes))


def ceafe(overlap: Overlap) -> Counts:
    similarity = {
        (key, response): 2 * shared / (overlap.key_sizes[key] + overlap.response_sizes[response])
        for (key, response), shared in overlap.shared.items()
    }
    best = best_total(similarity)
    return Counts.of(best, len(overlap.key_sizes), best, len(overlap.response_sizes))


def _pairs(sizes: Iterable[int]) -> int:
    return sum(comb(size, 2) for size in sizes)


def _key_links(memberships: Iterable[tuple[int, ...]]) -> int:
    """How many pairs of these mentions share a key entity."""
    groups = Counter(memberships)
    sizes: Counter[int] = Counter()
    for entities, count in groups.items():
        for entity in entities:
            sizes[entity] += count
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
    for keys, (response,) in overlap.found:
        found.setdefault(response, []).append(keys)
    return list(found.values())


def blanc_links(overlap: Overlap) -> Counts:
    correct = sum(map(_key_links, _found_by_response_entity(overlap)))
    key = _key_links(overlap.key_entities.values())
    return Counts.of(correct, key, correct, _pairs(overlap.response_sizes))


def blanc_non_links(overlap: Overlap) -> Counts:
    correct = _key_non_links(keys for keys, _ in overlap.found)
    correct -= sum(map(_key_non_links, _found_by_response_entity(overlap)))
    # To the reference scorer, a mention in two entities is a non-link with itself.
    memberships = overlap.key_entities.values()
    key = _key_non_links(memberships) + sum(len(entities) > 1 for entities in memberships)
    response = comb(sum(overlap.response_sizes), 2) - _pairs(overlap.response_sizes)
    return Counts.of(correct, key, correct, response)


def _blanc_as_corefud(overlap: Overlap) -> dict[str, Counts]:
    """There, a span in two chains is two mentions, and both are looked up in the last."""
    table = overlap.for_recall
    of_key, of_response = Counter[int](), Counter[int]()
    for (key, response), count in table.items():
        of_key[key] += count
        of_response[response] += count
    links = _pairs(table.values())
    apart = comb(table.total(), 2) - _pairs(of_key.values()) - _pairs(of_response.values()) + links
    sides = overlap.key_sizes, overlap.response_sizes
    key_apart, response_apart = (comb(sum(sizes), 2) - _pairs(sizes) for sizes in sides)
    return {
        "blanc_links": Counts.of(links, _pairs(sides[0]), links, _pairs(sides[1])),
        "blanc_non_links": Counts.of(apart, key_apart, apart, response_apart),
    }


def count_for_conll(key: Entities, response: Entities, as_corefud: bool) -> Statistics:
    overlap = (CorefUDOverlap if as_corefud else Overlap)(key, response)
    return Statistics({m.__name__: m(overlap) for m in (muc, bcub, ceafe)}, documents=1)


def count_document(key: Entities, response: Entities, as_corefud: bool = False) -> Statistics:
    overlap = (CorefUDOverlap if as_corefud else Overlap)(key, response)
    counts = {m.__name__: m(overlap) for m in (mentions, muc, bcub, ceafm, ceafe, lea)}
    if as_corefud:
        return Statistics(counts | _blanc_as_corefud(overlap), documents=1)
    counts |= {m.__name__: m(overlap) for m in (blanc_links, blanc_non_links)}
    return Statistics(counts, documents=1)
