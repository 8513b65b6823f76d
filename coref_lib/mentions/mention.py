"""What is known of a mention."""

from typing import NamedTuple

from coref_lib.documents.document import Span

FINE_TYPES = (
    *("name", "definite", "indefinite", "demonstrative", "other"),
    *("i", "you", "he", "she", "it", "we", "they"),
)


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
