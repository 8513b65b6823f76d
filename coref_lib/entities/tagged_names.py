"""Kinds of mention and names by a network's parts of speech alone, with no word list."""

from collections.abc import Iterator
from itertools import groupby

from coref_lib.documents.document import Document, Span
from coref_lib.entities.name_spans import Name
from coref_lib.mentions.parts_of_speech import PartOfSpeech
from coref_lib.runtime.arrays import Integers

KINDS = {
    PartOfSpeech.OTHER: "noun",
    PartOfSpeech.NAME: "name",
    PartOfSpeech.NOUN: "noun",
    PartOfSpeech.VERB: "verb",
    PartOfSpeech.THIRD_PERSON: "pronoun",
    PartOfSpeech.I_OR_YOU: "pronoun",
    PartOfSpeech.OTHER_PRONOUN: "pronoun",
    PartOfSpeech.DEMONSTRATIVE: "demonstrative",
}
_JOINTS = frozenset("-.&'’·・")
_ENDS_A_PHRASE = frozenset(",;:(—―–،，、（")


def head_in(words: list[str], parts: Integers, span: Span, given: int) -> int:
    """The network's own choice, unless that is a mark or a possessive beside a noun."""
    inside = range(span.start, span.end)
    for wanted in ("name", "noun"), ("pronoun", "demonstrative"):
        found = [
            w for w in inside if parts[w] and KINDS[parts[w]] in wanted and words[w][0].isalnum()
        ]
        if found:
            return given if given in found else found[0]
    return given


def names_among(document: Document, parts: Integers, start: int, end: int) -> Iterator[Span]:
    """Runs of proper nouns, with the marks inside them."""
    words = document.words

    def is_part(word: int) -> bool:
        return words[word] in _JOINTS or (
            parts[word] == PartOfSpeech.NAME and words[word][0].isalnum()
        )

    runs = groupby(range(start, end), lambda w: is_part(w) and 1 + document.sentence_of[w])
    for is_a_name, run in runs:
        if is_a_name and (own := [word for word in run if words[word] not in _JOINTS]):
            yield Span(own[0], own[-1] + 1)


def tagged_name_in(document: Document, parts: Integers, span: Span, head: int, kind: str) -> Name:
    """From a mention's first proper name to its last, or else its words before any clause."""
    words, after = document.words, range(head + 1, span.end)
    stops = PartOfSpeech.OTHER_PRONOUN, PartOfSpeech.VERB
    end = next((w for w in after if words[w] in _ENDS_A_PHRASE or parts[w] in stops), span.end)
    names = list(names_among(document, parts, span.start, end)) if kind == "name" else []
    if names:
        return Name(names[0].start, names[-1].end, head, kind)
    nouns = (w for w in after if w < end and parts[w] in (PartOfSpeech.NAME, PartOfSpeech.NOUN))
    return Name(span.start, max(nouns, default=head) + 1 if end < span.end else end, head, kind)
