"""Algorithm 4.1: an error is an edge of an entity's spanning tree that the other side lacks."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from coref_lib.documents.document import Document, Span
from coref_lib.mentions import lexicon
from coref_lib.mentions.attributes import CandidateSpan, Describer, kind_of
from coref_lib.mentions.constituents import governors_of, head_of

_AFTER_THE_HEAD = frozenset(
    """, ( -lrb- — -- 's ’s of in on at to for from with by about that who whom whose which
    where""".split()
)
MOST_SCORED = 200  # of an anaphor's earlier mentions, so that time is linear in an entity's size
# The system's score for the link from an anaphor to each of some mentions, where it has one.
PairScores = Callable[[Span, Sequence[Span]], Mapping[Span, float]]


class Described(NamedTuple):
    """A mention, as a spanning tree sees it."""

    span: Span
    text: str
    head: str  # in lower case
    type: str  # name, noun, demonstrative, verb, other, or a pronoun's canonical form

    @property
    def is_pronoun(self) -> bool:
        return self.type in lexicon.PRONOUNS


def describe_spans(document: Document, spans: Iterable[Span]) -> dict[Span, Described]:
    governors = governors_of(document) if document.syntax else None
    describer = Describer(document) if governors else None

    def describe(span: Span) -> tuple[str, str]:
        if span.start == span.end:
            return "∅", "other"
        if governors is None or describer is None:
            return _from_words(document, span)
        head = head_of(span, governors, document.tags)
        found = describer.describe(CandidateSpan(span.start, span.end, head))
        words = " ".join(document.lowered[found.head_start : found.head_end])
        return words, found.fine_type if found.kind == "pronoun" else found.kind

    return {
        span: Described(span, document.text(span) or "∅", *describe(span)) for span in set(spans)
    }


def _from_words(document: Document, span: Span) -> tuple[str, str]:
    """The head is the last word before a preposition or a clause."""
    words, later = document.lowered, range(span.start + 1, span.end)
    end = next((word for word in later if words[word] in _AFTER_THE_HEAD), span.end)
    head = max((w for w in range(span.start, end) if words[w][:1].isalnum()), default=end - 1)
    kind = kind_of(document, span, head)
    return words[head], lexicon.PRONOUNS[words[head]] if kind == "pronoun" else kind


class Earlier:
    """The mentions of an entity so far. No question to it takes longer as they grow."""

    def __init__(self, mentions: Iterable[Described] = ()) -> None:
        self.mentions: list[Described] = []  # in text order
        self.at: dict[Span, Described] = {}
        self.latest: dict[tuple[str, str], Described] = {}  # with some text, head or type
        for mention in mentions:
            self.add(mention)

    def add(self, mention: Described) -> None:
        self.mentions.append(mention)
        self.at[mention.span] = self.latest["text", mention.text.lower()] = mention
        self.latest["head", mention.head] = self.latest["type", mention.type] = mention


Entities = Sequence[Sequence[Described]]  # each in text order
Chooser = Callable[[Described, Earlier], Described]  # picks an anaphor's antecedent


class Edge(NamedTuple):
    anaphor: Described
    antecedent: Described
    is_error: bool


def by_distance(anaphor: Described, earlier: Earlier) -> Described:
    return earlier.mentions[-1]


def by_accessibility(anaphor: Described, earlier: Earlier) -> Described:
    """Algorithm 4.2."""
    if not anaphor.is_pronoun:
        likenesses = ("text", anaphor.text.lower()), ("head", anaphor.head)
        for preference in (*likenesses, ("type", "name"), ("type", "noun")):
            if preference in earlier.latest:
                return earlier.latest[preference]
    return earlier.mentions[-1]


def by_scores(scores: PairScores) -> Chooser:
    """Falls back on accessibility for a mention that the system never scored."""

    def choose(anaphor: Described, earlier: Earlier) -> Described:
        accessible = by_accessibility(anaphor, earlier)
        spans = [
            mention.span for mention in (*earlier.mentions[: -MOST_SCORED - 1 : -1], accessible)
        ]
        scored = scores(anaphor.span, spans)
        known = filter(scored.__contains__, spans)
        return earlier.at[max(known, key=scored.__getitem__, default=accessible.span)]

    return choose


def by_links(links: Mapping[Span, set[Span]], fallback: Chooser) -> Chooser:
    """The system's own link. The fallback picks among several, or among all if there is none."""

    def choose(anaphor: Described, earlier: Earlier) -> Described:
        linked = [earlier.at[s] for s in sorted(links.get(anaphor.span, ())) if s in earlier.at]
        if len(linked) == 1:
            return linked[0]
        return fallback(anaphor, Earlier(linked) if linked else earlier)

    return choose


def _edges(
    entities: Entities, other: Entities, choose: Chooser, subentities: bool
) -> Iterator[Edge]:
    entity_of = {mention.span: number for number, chain in enumerate(other) for mention in chain}
    for mentions in entities:
        earlier, subentity = Earlier(), defaultdict[int | None, Earlier](Earlier)
        for anaphor in mentions:
            entity = entity_of.get(anaphor.span)
            if earlier.mentions:
                antecedent = choose(anaphor, subentity.get(entity, earlier))
                is_error = entity is None or entity_of.get(antecedent.span) != entity
                yield Edge(anaphor, antecedent, is_error)
            earlier.add(anaphor)
            if subentities and entity is not None:
                subentity[entity].add(anaphor)


def recall_edges(key: Entities, response: Entities, choose: Chooser) -> list[Edge]:
    """A mention that the system did resolve correctly is joined within its subentity (§4.4.1)."""
    return list(_edges(key, response, choose, subentities=True))


def precision_edges(key: Entities, response: Entities, choose: Chooser) -> list[Edge]:
    return list(_edges(response, key, choose, subentities=False))
