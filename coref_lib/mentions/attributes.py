"""A mention, with its head, type, gender, number and semantic class (§7.2.1)."""

from typing import NamedTuple

from coref_lib.documents.document import Document, Span
from coref_lib.mentions import lexicon
from coref_lib.mentions.tags import PUNCTUATION

FINE_TYPES = (
    *("name", "definite", "indefinite", "demonstrative", "other"),
    *("i", "you", "he", "she", "it", "we", "they"),
)
Agreement = tuple[str, str, str]  # gender, number, semantic class
_OF_PRONOUN: dict[str, Agreement] = {
    "i": ("unknown", "singular", "person"),
    "you": ("unknown", "unknown", "person"),
    "he": ("male", "singular", "person"),
    "she": ("female", "singular", "person"),
    "it": ("neuter", "singular", "object"),
    "we": ("plural", "plural", "person"),
    "they": ("plural", "plural", "unknown"),
}
_UNKNOWN: Agreement = ("unknown", "unknown", "unknown")
_GENDER_AND_CLASS = {
    "male": ("male", "person"),
    "female": ("female", "person"),
    "person": ("unknown", "person"),
    "numeric": ("neuter", "numeric"),
    "object": ("neuter", "object"),
    None: ("unknown", "unknown"),
}
NUMERIC_NAMES = frozenset(["QUANTITY", "CARDINAL", "ORDINAL", "MONEY", "PERCENT"])
_ENDS_A_NAME = (PUNCTUATION - {"HYPH"}) | {"IN", "TO", "POS", "CC", "WDT", "WP", "WP$", "WRB"}


class CandidateSpan(NamedTuple):
    """A span that may be a mention, with its syntactic head word."""

    start: int
    end: int
    head: int
    in_apposition: bool = False  # a member of one, which is a mention only as a whole


class ExtractedMention(NamedTuple):
    start: int
    end: int
    head: int
    head_start: int  # the head of a name may be several words
    head_end: int
    kind: str  # name, noun, pronoun, demonstrative or verb
    fine_type: str  # one of FINE_TYPES
    name_type: str  # as the corpus labels it, or empty
    gender: str  # male, female, neuter, plural or unknown
    number: str  # singular, plural or unknown
    semantic_class: str  # person, object, numeric or unknown

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


class Describer:
    """Describes the mentions of one tagged document."""

    def __init__(self, document: Document) -> None:
        assert document.tags is not None
        self._tags, self._words = document.tags, document.lowered
        self._name_at = {
            word: name for name in document.names or () for word in range(name[1], name[2])
        }

    def describe(self, candidate: CandidateSpan) -> ExtractedMention:
        start, end, head, _ = candidate
        tag, word = self._tags[head], self._words[head]
        head_span, name_type = (head, head + 1), ""
        if tag.startswith("PRP"):
            kind, fine_type = "pronoun", lexicon.PRONOUNS.get(word, "other")
            agreement = _OF_PRONOUN.get(fine_type, _UNKNOWN)
        elif tag == "DT" and word in lexicon.DEMONSTRATIVES:
            kind = fine_type = "demonstrative"
            agreement = _OF_PRONOUN["they" if word in ("these", "those") else "it"]
        elif tag.startswith("NNP") or head in self._name_at:
            kind = fine_type = "name"
            name_type = self._name_at[head][0] if head in self._name_at else ""
            head_span = self._head_of_name(start, end, head)
            agreement = self._of_name(head_span, name_type, tag)
        elif tag.startswith("VB"):
            kind, fine_type, agreement = "verb", "other", _UNKNOWN
        else:
            kind, fine_type = "noun", "definite" if self._is_definite(start) else "indefinite"
            agreement = _agreement(lexicon.noun_class(word, tag == "NNS"), tag)
        return ExtractedMention(
            start, end, head, *head_span, kind, fine_type, name_type, *agreement
        )

    def _is_definite(self, start: int) -> bool:
        word = self._words[start]
        opens_definite = word == "the" or word in lexicon.DEMONSTRATIVES
        return opens_definite or self._tags[start].startswith(("PRP$", "NNP"))

    def _head_of_name(self, start: int, end: int, head: int) -> tuple[int, int]:
        """The nouns around the head word, up to punctuation, a preposition or a clause."""
        tags, first, last = self._tags, head, head
        while first > start and tags[first - 1] not in _ENDS_A_NAME:
            first -= 1
        while first < head and not tags[first].startswith("NN"):
            first += 1
        while last + 1 < end and tags[last + 1].startswith(("NNP", "CD")):
            last += 1
        return first, last + 1

    def _of_name(self, head_span: tuple[int, int], name_type: str, tag: str) -> Agreement:
        if name_type in NUMERIC_NAMES or name_type in ("DATE", "TIME"):
            return _agreement("numeric", tag)
        if name_type not in ("PERSON", ""):
            return _agreement("object", tag)
        gender = lexicon.name_gender(self._words[slice(*head_span)])
        return _agreement(gender or ("person" if name_type else None), tag)


def _agreement(word_class: str | None, tag: str) -> Agreement:
    gender, semantic_class = _GENDER_AND_CLASS[word_class]
    if tag in ("NNS", "NNPS", "CC"):
        return "plural", "plural", semantic_class
    return gender, "singular" if tag in ("NN", "NNP") else "unknown", semantic_class


def kind_of(document: Document, span: Span, head: int) -> str:
    """Of any span, with or without tags. The features of stored models keep their own rules."""
    word, tags = document.words[head], document.tags
    if span.end - span.start == 1 and word != "US":
        if word.lower() in lexicon.PRONOUNS:
            return "pronoun"
        if word.lower() in lexicon.DEMONSTRATIVES:
            return "demonstrative"
    if tags is None:
        return "name" if word[:1].isupper() else "noun"
    return "name" if tags[head][:3] == "NNP" else "verb" if tags[head][:2] == "VB" else "noun"
