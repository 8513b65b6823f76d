"""How a key's entities and a response's overlap: the one table from which every metric is read.

The two public scorers differ only where a span is repeated, and each has its class here.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property

Entities = Sequence[Sequence[Hashable]]
Membership = dict[Hashable, tuple[int, ...]]
Table = Counter[tuple[int, int]]  # by key entity and response entity


def _distinct(entities: Entities) -> Entities:
    return [list(dict.fromkeys(entity)) for entity in entities if entity]


def _membership(entities: Entities) -> Membership:
    found: Membership = {}
    for number, entity in enumerate(entities):
        for mention in entity:
            found[mention] = (*found.get(mention, ()), number)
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
