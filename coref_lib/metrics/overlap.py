"""How a key's entities and a response's overlap: the one table from which every metric is read."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

Entities = Sequence[Sequence[Hashable]]


def entities_by_mention(entities: Entities) -> dict[Hashable, tuple[int, ...]]:
    found: dict[Hashable, tuple[int, ...]] = {}
    for number, entity in enumerate(entities):
        for mention in entity:
            found[mention] = (*found.get(mention, ()), number)
    return found


@dataclass(frozen=True)
class Overlap:
    """Repeated mentions are treated as the reference scorer (v8.01) treats them."""

    key_sizes: list[int]
    response_sizes: list[int]
    key_entities: dict[Hashable, tuple[int, ...]]  # a faulty key has a mention in several
    response_entity: dict[Hashable, int]  # for the mentions that the key has too
    response_mentions: int  # distinct ones

    @classmethod
    def of(cls, key: Entities, response: Entities) -> "Overlap":
        key = [list(dict.fromkeys(entity)) for entity in key if entity]
        key_entities = entities_by_mention(key)
        response_entity: dict[Hashable, int] = {}
        sizes: list[int] = []
        for entity in response:
            # A key mention stays in its first chain; a spurious one counts each time.
            size = 0
            for mention in entity:
                if mention not in response_entity:
                    size += 1
                    if mention in key_entities:
                        response_entity[mention] = len(sizes)
            if size:
                sizes.append(size)
        distinct = len({mention for entity in response for mention in entity})
        return cls(list(map(len, key)), sizes, key_entities, response_entity, distinct)

    @cached_property
    def shared(self) -> Counter[tuple[int, int]]:
        """For each key entity and response entity that overlap, by how many mentions."""
        return Counter(
            (key, response)
            for mention, response in self.response_entity.items()
            for key in self.key_entities[mention]
        )

    @cached_property
    def assigned(self) -> Counter[tuple[int, int]]:
        """Like `shared`, but a mention in several key entities counts for the last alone."""
        return Counter((self.key_entities[m][-1], r) for m, r in self.response_entity.items())
