"""Algorithm 4.1: an error is an edge of an entity's spanning tree that the other side lacks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from coref_lib.analysis.mention_types import Described
from coref_lib.documents.document import Span

Entities = Sequence[Sequence[Described]]  # each in text order
# Given an anaphor and earlier mentions of its entity in text order, it picks one of those.
Chooser = Callable[[Described, Sequence[Described]], Described]
# The system's score for the link from an anaphor to each of some mentions, where it has one.
PairScores = Callable[[Span, Sequence[Span]], Mapping[Span, float]]


class Edge(NamedTuple):
    anaphor: Described
    antecedent: Described
    is_error: bool


def by_distance(anaphor: Described, earlier: Sequence[Described]) -> Described:
    return earlier[-1]


def by_accessibility(anaphor: Described, earlier: Sequence[Described]) -> Described:
    """Algorithm 4.2."""
    if anaphor.is_pronoun:
        return earlier[-1]
    text = anaphor.text.lower()
    preferences: list[Callable[[Described], bool]] = [
        lambda mention: mention.text.lower() == text,
        lambda mention: mention.head == anaphor.head,
        lambda mention: mention.type == "name",
        lambda mention: mention.type == "noun",
    ]
    return next((m for holds in preferences for m in reversed(earlier) if holds(m)), earlier[-1])


def by_scores(scores: PairScores) -> Chooser:
    """Falls back on accessibility for a mention that the system never scored."""

    def choose(anaphor: Described, earlier: Sequence[Described]) -> Described:
        scored = scores(anaphor.span, [mention.span for mention in earlier])
        known = [mention for mention in reversed(earlier) if mention.span in scored]
        return (
            max(known, key=lambda m: scored[m.span])
            if known
            else by_accessibility(anaphor, earlier)
        )

    return choose


def by_links(links: Mapping[Span, set[Span]], fallback: Chooser) -> Chooser:
    """The system's own link. The fallback picks among several, or among all if there is none."""

    def choose(anaphor: Described, earlier: Sequence[Described]) -> Described:
        own = links.get(anaphor.span, set())
        linked = [mention for mention in earlier if mention.span in own]
        return linked[0] if len(linked) == 1 else fallback(anaphor, linked or earlier)

    return choose


def _edges(
    entities: Entities, other: Entities, choose: Chooser, subentities: bool
) -> Iterator[Edge]:
    entity_of = {mention.span: number for number, chain in enumerate(other) for mention in chain}
    for mentions in entities:
        subentity: dict[int, list[Described]] = {}
        for index, anaphor in enumerate(mentions):
            entity = entity_of.get(anaphor.span)
            own = [] if entity is None else subentity.setdefault(entity, [])
            if index:
                antecedent = choose(anaphor, own if subentities and own else mentions[:index])
                is_error = entity is None or entity_of.get(antecedent.span) != entity
                yield Edge(anaphor, antecedent, is_error)
            own.append(anaphor)


def recall_edges(key: Entities, response: Entities, choose: Chooser) -> list[Edge]:
    """A mention that the system did resolve correctly is joined within its subentity (§4.4.1)."""
    return list(_edges(key, response, choose, subentities=True))


def precision_edges(key: Entities, response: Entities, choose: Chooser) -> list[Edge]:
    return list(_edges(response, key, choose, subentities=False))
