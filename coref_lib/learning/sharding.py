"""Which documents train together. This follows from the corpus and the seed, never the machine."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import xxhash

MOST_SHARDS = 256


def default_shard_count(mentions: int, per_shard: int) -> int:
    return min(max(1, round(mentions / per_shard)), MOST_SHARDS)


def assign_shards(
    identities: Sequence[str], costs: Sequence[int], shards: int, seed: int
) -> list[list[int]]:
    """The documents of each shard, by their index here. Shards end up about equal in cost."""
    drawn = [xxhash.xxh3_64_intdigest(identity.encode(), seed) for identity in identities]
    members: list[list[int]] = [[] for _ in range(min(shards, len(identities)))]
    loads = [(0, shard) for shard in range(len(members))]
    # Costly documents go first, so that cheap ones even out the rest. Sorting by the order of
    # magnitude alone leaves the seed a say.
    for document in sorted(range(len(costs)), key=lambda d: (-costs[d].bit_length(), drawn[d])):
        load, shard = loads[0]
        members[shard].append(document)
        heapq.heapreplace(loads, (load + costs[document] + 1, shard))
    return members


class Fold(NamedTuple):
    number: int
    among: int

    def holds(self, document_id: str) -> bool:
        """One text in several formats is held out in all, though CoNLL adds a genre and a part."""
        name = document_id.rpartition("/")[2].removesuffix("_0")
        return xxhash.xxh3_64_intdigest(name.encode()) % self.among == self.number
