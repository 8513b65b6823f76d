"""What users are given. `Mention` and `Entity` unpack to the fields of their first release."""

from typing import NamedTuple, Self


class _MentionFields(NamedTuple):
    start: int
    end: int
    text: str
    kind: str  # name, noun, verb, demonstrative or pronoun


class Mention(_MentionFields):
    """`text` is the document's text from `start` up to but not including `end`."""

    confidence: float | None = None  # that it refers to what its entity's representative does

    def __new__(
        cls, start: int, end: int, text: str, kind: str, confidence: float | None = None
    ) -> Self:
        mention = tuple.__new__(cls, (start, end, text, kind))
        mention.confidence = confidence
        return mention

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, confidence={self.confidence})"


class _EntityFields(NamedTuple):
    name: str  # the words of the representative mention that name it
    representative: Mention
    mentions: tuple[Mention, ...]


class Entity(_EntityFields):
    type: str | None = None

    def __new__(
        cls,
        name: str,
        representative: Mention,
        mentions: tuple[Mention, ...],
        type: str | None = None,
    ) -> Self:
        entity = tuple.__new__(cls, (name, representative, mentions))
        entity.type = type
        return entity

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, type={self.type!r})"


class Bounds(NamedTuple):
    start: int
    end: int


class Edit(NamedTuple):
    """`replacement` takes the place of `text`, which is the document's from `start` to `end`."""

    start: int
    end: int
    text: str
    replacement: str
    source: Bounds  # where its words came from
    confidence: float | None


class Quotation(NamedTuple):
    start: int
    end: int
    text: str  # with its marks
    speaker: int | None  # an index into the entities; None for someone who is mentioned only once
    speaker_name: str | None  # None if nobody was found
    confidence: float | None


class Chunk(NamedTuple):
    start: int
    end: int
    text: str
    resolved_text: str
    entities: list[str]  # the names of those that it mentions
