"""The type and head of any span, from syntax where there is some and otherwise from the words."""

from collections.abc import Iterable
from typing import NamedTuple

from coref_lib.documents.document import Document, Span
from coref_lib.mentions import lexicon
from coref_lib.mentions.attributes import Describer
from coref_lib.mentions.heads import governors_of, head_of
from coref_lib.mentions.mention import CandidateSpan

_AFTER_THE_HEAD = frozenset(
    """, ( -lrb- — -- 's ’s of in on at to for from with by about that who whom whose which
    where""".split()
)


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
    """The head is the last word before a preposition or a clause, and a capital marks a name."""
    words, lowered = document.words[span.start : span.end], document.lowered[span.start : span.end]
    if len(words) == 1 and lowered[0] in lexicon.PRONOUNS and words[0] != "US":
        return lowered[0], lexicon.PRONOUNS[lowered[0]]
    if len(words) == 1 and lowered[0] in lexicon.DEMONSTRATIVES:
        return lowered[0], "demonstrative"
    end = next((i for i in range(1, len(words)) if lowered[i] in _AFTER_THE_HEAD), len(words))
    head = max((i for i in range(end) if words[i][:1].isalnum()), default=end - 1)
    return lowered[head], "name" if words[head][:1].isupper() else "noun"
