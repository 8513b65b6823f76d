"""What users are given. Offsets count characters, and an end is excluded."""

from dataclasses import dataclass

from coref_schemas.stored import Json


class _Result:
    def to_dict(self) -> Json:
        """As JSON Lines has it."""
        return dict(vars(self))


@dataclass(frozen=True)
class Mention(_Result):
    start: int
    end: int
    text: str
    kind: str  # name, noun, verb, demonstrative or pronoun
    confidence: float | None = None  # that it refers to what its entity's representative does

    def to_dict(self) -> Json:
        return {name: value for name, value in vars(self).items() if name != "kind"}


@dataclass(frozen=True)
class Entity(_Result):
    name: str  # the words of the representative mention that name it
    representative: Mention
    mentions: tuple[Mention, ...]
    type: str | None = None

    def to_dict(self) -> Json:
        return {
            "name": self.name,
            "type": self.type,
            "representative": self.representative.to_dict(),
            "mentions": [mention.to_dict() for mention in self.mentions],
        }


@dataclass(frozen=True)
class Bounds(_Result):
    start: int
    end: int


@dataclass(frozen=True)
class Edit(_Result):
    """`replacement` takes the place of `text`."""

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
    start: int
    end: int
    text: str  # with its marks
    speaker: int | None  # an index into the entities; None for someone who is mentioned only once
    speaker_name: str | None  # None if nobody was found
    confidence: float | None


@dataclass(frozen=True)
class Chunk(_Result):
    start: int
    end: int
    text: str
    resolved_text: str
    entities: list[str]  # the names of those that it mentions
