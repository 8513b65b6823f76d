"""Algorithm 4.1: an error is an edge of an entity's spanning tree that the other side lacks."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from coref_lib.document import Chains, Span

# Given an anaphor and the earlier mentions of its entity in text order, pick one of those.
Chooser = Callable[[Span, Sequence[Span]], Span]


class Edge(NamedTuple):
    anaphor: Span
    antecedent: Span
    is_error: bool


def by_distance(anaphor: Span, earlier: Sequence[Span]) -> Span:
    return earlier[-1]


def _edges(entities: Chains, other: Chains, choose: Chooser, subentities: bool) -> Iterator[Edge]:
    entity_of = {span: number for number, chain in enumerate(other) for span in chain}
    for chain in entities:
        mentions = sorted(set(chain))
        found_so_far: dict[int | None, list[Span]] = {}
        for index, anaphor in enumerate(mentions):
            entity = entity_of.get(anaphor)
            own = found_so_far.setdefault(entity, []) if entity is not None else []
            if index:
                antecedent = choose(anaphor, own if subentities and own else mentions[:index])
                yield Edge(
                    anaphor, antecedent, entity is None or entity_of.get(antecedent) != entity
                )
            own.append(anaphor)


def recall_edges(key: Chains, response: Chains, choose: Chooser) -> list[Edge]:
    """A mention that the system did resolve correctly is joined within its subentity (§4.4.1)."""
    return list(_edges(key, response, choose, subentities=True))


def precision_edges(key: Chains, response: Chains, choose: Chooser) -> list[Edge]:
    return list(_edges(response, key, choose, subentities=False))
