"""What users are given, and a text with its mentions marked. Offsets count characters."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from html import escape

from coref_schemas.stored import Json

_GOLDEN_ANGLE = 137.5  # hues this far apart stay distinct for longest


class _Result:
    def to_dict(self) -> Json:
        """As JSON Lines has it."""
        return dict(vars(self))


@dataclass(frozen=True)
class Mention(_Result):
    """Words that refer to an entity. `kind` is name, noun, verb, demonstrative or pronoun."""

    start: int
    end: int
    text: str
    kind: str
    confidence: float | None = None  # that it refers to what its entity's representative does

    def to_dict(self) -> Json:
        return {name: value for name, value in vars(self).items() if name != "kind"}


@dataclass(frozen=True)
class Entity(_Result):
    """A person or thing, with all of its mentions in one text."""

    name: str  # the words of the representative mention that name it
    representative: Mention
    mentions: tuple[Mention, ...]
    type: str | None = None
    corpus_entity: str | None = None  # the id of its `CorpusEntity`, or of its known name

    def to_dict(self) -> Json:
        return {
            "name": self.name,
            "type": self.type,
            "representative": self.representative.to_dict(),
            "mentions": [mention.to_dict() for mention in self.mentions],
        } | ({"corpus_entity": self.corpus_entity} if self.corpus_entity else {})


@dataclass(frozen=True)
class CorpusEntity(_Result):
    """A person or thing with a name, in all the documents that mention it."""

    id: str
    name: str
    type: str
    aliases: list[str]
    descriptions: list[str]
    documents: int
    mentions: int


@dataclass(frozen=True)
class Bounds(_Result):
    """The place in the text from which an edit took its name."""

    start: int
    end: int


@dataclass(frozen=True)
class Edit(_Result):
    """One change to the text: `replacement` takes the place of `text`."""

    start: int
    end: int
    text: str
    replacement: str
    source: Bounds  # where its words came from
    confidence: float | None

    def to_dict(self) -> Json:
        return vars(self) | {"source": self.source.to_dict()}


@dataclass(frozen=True)
class Quotation(_Result):
    """Quoted speech, and who says it."""

    start: int
    end: int
    text: str  # with its marks
    speaker: int | None  # an index into the entities; None for someone who is mentioned only once
    speaker_name: str | None  # None if nobody was found
    confidence: float | None


@dataclass(frozen=True)
class Chunk(_Result):
    """A passage that can be read alone."""

    start: int
    end: int
    text: str
    resolved_text: str
    entities: list[str]  # the names of those that it mentions
    id: str
    title: str | None  # of its document
    headings: list[str]  # above it, the outermost first
    edits: list[Edit]  # their offsets count in the document

    @property
    def metadata(self) -> dict[str, str]:
        """The title, headings and entities as strings, for stores that take no lists."""
        listed = {"headings": " > ".join(self.headings), "entities": "; ".join(self.entities)}
        return {name: text for name, text in ({"title": self.title} | listed).items() if text}

    def to_dict(self) -> Json:
        return vars(self) | {"edits": [edit.to_dict() for edit in self.edits]}


def _marked(
    text: str,
    entities: Sequence[Entity],
    marks_of: Callable[[int, Mention], tuple[str, str]],
    quote: Callable[[str], str],
) -> Iterator[str]:
    marks, done = [], 0
    for number, entity in enumerate(entities):
        for mention in entity.mentions:
            opening, closing = marks_of(number, mention)
            start, end = mention.start, mention.end
            marks += [(start, 1, -end, opening), (end, 0, -start, closing)]
    for at, _, _, mark in sorted(marks):
        yield quote(text[done:at]) + mark
        done = at
    yield quote(text[done:])


def with_tags(text: str, entities: Sequence[Entity]) -> str:
    """Each mention as [text]#N, where N numbers its entity from 1."""
    return "".join(_marked(text, entities, lambda number, _: ("[", f"]#{number + 1}"), str))


def in_colour(text: str, entities: Sequence[Entity]) -> str:
    """HTML with a colour and a number for each entity. A tooltip has its name and confidence."""

    def marks_of(number: int, mention: Mention) -> tuple[str, str]:
        about = f"{entities[number].name} ({entities[number].type})"
        if mention.confidence is not None:
            about += f", {mention.confidence:.0%} sure"
        style = f"background:hsl({number * _GOLDEN_ANGLE % 360:.0f} 80% 55% / .3);color:inherit"
        return f'<mark style="{style}" title="{escape(about)}">', f"<sub>{number + 1}</sub></mark>"

    # The classes keep a notebook from reading dollar signs as mathematics.
    opening = '<div class="tex2jax_ignore mathjax_ignore" style="white-space:pre-wrap">'
    return "".join([opening, *_marked(text, entities, marks_of, escape), "</div>"])
