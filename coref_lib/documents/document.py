"""The one document type, and the chains that travel beside it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from operator import itemgetter, le
from typing import TYPE_CHECKING, NamedTuple

from coref_lib.markup.prose import Prose

if TYPE_CHECKING:  # scoring needs no NumPy, whose import would add a sixth to a small job
    from coref_lib.documents.antecedent_scores import AntecedentScores
    from coref_lib.runtime.arrays import Integers

# A word's node is its offset times this, which leaves room for empty nodes between words.
NODE_STEP = 1024
# The kinds of syntax that parsers make. Models hash these very strings into their features.
BUILTIN, SPACY = "builtin", "spacy"


class Span(NamedTuple):
    """Words `start` up to but not including `end`.

    `nodes` is empty unless the mention has gaps, or begins or ends on an empty node (CorefUD).
    Then it lists exactly what the mention covers.
    """

    start: int
    end: int
    nodes: tuple[int, ...] = ()


_START, _END = itemgetter(0), itemgetter(1)
Chains = list[list[Span]]
Phrase = tuple[str, int, int]  # label, start, end


class Link(NamedTuple):
    """A system's decision for one anaphor; no antecedent means that it starts an entity."""

    anaphor: Span
    antecedent: Span | None
    score: float | None = None


class Speech(NamedTuple):
    """A quotation, in words and with its marks."""

    start: int
    end: int
    speaker: Span | None  # a mention of them, which may be in no chain
    confidence: float | None


class KnownName(NamedTuple):
    """A row of the user's table of names."""

    id: str
    name: str
    aliases: tuple[str, ...] = ()
    type: str | None = None
    pronouns: tuple[str, ...] = ()  # of he, she, it and they


class WordAnalysis(NamedTuple):
    """A word's LEMMA, UPOS and FEATS, as CoNLL-U writes them."""

    lemma: str
    tag: str
    features: str


@dataclass(frozen=True)
class Document:
    """A text as columns of annotation, any of which may be absent. It holds no gold labels."""

    name: str
    words: list[str]
    sentence_starts: list[int]
    part: int | None = None
    tags: list[str] | None = None
    heads: list[int] | None = None  # -1 for the root of a sentence
    relations: list[str] | None = None
    constituents: Sequence[Phrase] | None = None  # children before their parent
    names: list[Phrase] | None = None
    speakers: list[str] | None = None
    metadata: dict[str, str] = field(default_factory=dict)
    raw_text: str | None = None  # before it was cut into words
    parser: str | None = None  # the name of the parser that made the syntax, if one did
    has_own_words: bool = True  # false where a reader cut `raw_text` only to place spans in it
    prose: Prose | None = field(default=None, compare=False)  # where markup gave `raw_text`
    # The number of each word's paragraph, where our parser made the words.
    paragraphs: Integers | None = field(default=None, compare=False)
    # Whether each word follows a space, for a network that reads any language.
    spaced: list[bool] | None = field(default=None, compare=False)
    # Made on demand, since only training, plug-ins and the universal features want it.
    morphology: Callable[[], list[WordAnalysis]] | None = field(
        default=None, compare=False, repr=False
    )

    @property
    def id(self) -> str:
        return document_id(self.name, self.part)

    @property
    def sentences(self) -> list[tuple[int, int]]:
        return list(pairwise([*self.sentence_starts, len(self.words)]))

    @cached_property
    def sentence_of(self) -> list[int]:
        """The number of each word's sentence."""
        numbers: list[int] = []
        for number, (start, end) in enumerate(self.sentences):
            numbers += [number] * (end - start)
        return numbers

    @cached_property
    def lowered(self) -> list[str]:
        return list(map(str.lower, self.words))

    @cached_property
    def lemmas(self) -> list[str]:
        """Where neither the input nor the parser gives one, the word in lower case."""
        if not self.morphology:
            return self.lowered
        given = zip(self.lowered, self.morphology(), strict=True)
        return [word if analysis.lemma == "_" else analysis.lemma for word, analysis in given]

    @property
    def syntax(self) -> str | None:
        """Which kind it has: constituents, dependencies, BUILTIN or SPACY."""
        if not (self.tags and (self.constituents or self.heads)):
            return None
        if self.parser:
            return syntax_made_by(self.parser)
        return "constituents" if self.constituents else "dependencies"

    def with_syntax_of(self, other: Document) -> Document:
        layers = "tags", "heads", "relations", "constituents", "names", "parser", "morphology"
        return self if other is self else replace(self, **{n: getattr(other, n) for n in layers})

    def text(self, span: Span) -> str:
        return " ".join(self.words[span.start : span.end])


@dataclass(frozen=True)
class Coreference:
    """The entities of a document, according to its annotation or to a system."""

    chains: Chains
    heads: dict[Span, int] = field(default_factory=dict)  # the head's node, where it is known
    links: list[Link] | None = None
    is_corefud: bool = False  # the CorefUD scorer treats repeated spans in its own way
    gold_mentions: bool = False  # the system was given them, which every result must say
    notes: tuple[str, ...] = ()  # what the reader had to leave out
    # Where a calibrated model made it.
    antecedent_scores: AntecedentScores | None = field(default=None, compare=False)
    speeches: list[Speech] | None = None  # None if they were not looked for
    speakers: dict[Span, str] = field(default_factory=dict)  # a mention of each in a transcript
    types: dict[Span, str] = field(default_factory=dict)  # by a mention of each, if a model says
    known: dict[Span, KnownName] = field(default_factory=dict)  # the mentions by such a name
    # A `PartOfSpeech` for each word, from a network for another language than English.
    parts_of_speech: Integers | None = field(default=None, compare=False)
    lone_names: dict[Span, Span] = field(default_factory=dict)  # the name in each such mention


class Source(NamedTuple):
    """A document as it was read, so that writing it back loses nothing."""

    path: str
    format: str
    text: str
    offset: int | None = None  # in bytes of text, for messages about the document
    element: object = None  # the row as a file or a user's own pipeline gave it, to hand back
    line: int | None = None  # where that is known without reading the file again


@dataclass(frozen=True)
class Record:
    """A document, with its chains and its source beside it."""

    document: Document
    coreference: Coreference
    source: Source

    @classmethod
    def unlabelled(cls, document: Document) -> Record:
        return cls(document, Coreference([]), Source("", "", ""))


def syntax_made_by(parser: str) -> str:
    return BUILTIN if parser.partition(" ")[0] == BUILTIN else SPACY


def document_id(name: str, part: int | None) -> str:
    """One string for a name and a part, as e2e-coref joins them."""
    return name if part is None else f"{name}_{part}"


def without_crossings(chain: list[Span]) -> list[Span]:
    """Brackets cannot show two mentions of one entity that overlap without nesting."""
    if all(map(le, map(_END, chain), map(_START, chain[1:]))):
        return chain
    kept: list[Span] = []
    reaching: list[Span] = []
    for span in chain:
        reaching = [other for other in reaching if other.end > span.start]
        if not any(other.start < span.start and other.end < span.end for other in reaching):
            kept.append(span)
            reaching.append(span)
    return kept
