"""The seam for models: each says what it needs, and gives mentions with scored arcs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import IntEnum
from typing import ClassVar, NamedTuple, Self

from coref_lib.approaches.approach import LinkedMentions
from coref_lib.documents.document import BUILTIN, SPACY, Chains, Document
from coref_lib.features.preparation import Evidence, prepare, words_alone
from coref_schemas.model_settings import ModelSettings
from coref_schemas.settings import ENGLISH
from coref_schemas.stored import Calibration, Provenance

SYNTAX = {
    "constituents": "constituent trees",
    "dependencies": "given dependencies",
    SPACY: "spaCy's parses",
    BUILTIN: "the parses of coref-beam's own parsers",
}


class Needs(IntEnum):
    """What a model is given of a document. Each includes those before it."""

    WORDS = 1
    SYNTAX = 2
    FEATURES = 3  # of the mentions that rules find


class Machine(NamedTuple):
    """Where a network runs."""

    device: str = "auto"
    threads: int | None = None  # for each call; by default, all cores
    encoder: str | None = None  # in place of the one that the model names


@dataclass
class Model(ABC):
    """Threads share one. To add a kind, subclass this and list it in kinds.py."""

    kind: ClassVar[str]
    effort: ClassVar[int] = 1  # its splits are this many times smaller than a sparse model's

    settings: ModelSettings
    _: KW_ONLY
    training: Provenance = field(default_factory=Provenance)
    calibration: Calibration | None = None  # without one, its mentions have no confidence
    knows_singletons: bool = True  # false where they are asked of a model trained without them
    machine: Machine = field(default_factory=Machine)

    @staticmethod
    @abstractmethod
    def recognises(data: bytes) -> bool:
        """Whether a file is of this kind."""

    @classmethod
    @abstractmethod
    def from_bytes(cls, data: bytes, path: str) -> Self:
        """It must run no code from the file. The path is for messages."""

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """Of its weights, so that work is never resumed with others."""

    @abstractmethod
    def link(self, documents: Sequence[Evidence]) -> list[LinkedMentions]:
        """Each document's mentions and arcs."""

    @property
    def needs(self) -> Needs:
        return Needs.WORDS

    @property
    def language(self) -> str:
        return self.training.language

    @property
    def knows_parts_of_speech(self) -> bool:
        """Which words are pronouns and names. For English, the parser and word lists tell."""
        return self.language == ENGLISH

    @property
    def known_syntax(self) -> list[str]:
        """The kinds that it was trained on; none if any will do."""
        return []

    @property
    def parsers(self) -> list[str]:
        return [kind for kind in (BUILTIN, SPACY) if kind in self.known_syntax]

    def unfamiliar(self, syntax: str | None) -> str | None:
        """A warning, if it was not trained on this kind of syntax."""
        if syntax is None or syntax in (known := self.known_syntax) or not known:
            return None
        trained_on = " and ".join(SYNTAX[kind] for kind in known)
        return f"the model was trained on {trained_on}, and will do worse on {SYNTAX[syntax]}"

    def cores_for_a_worker(self) -> int:
        """How many of this machine's cores one copy of it keeps busy."""
        return 1

    def load(self) -> None:  # noqa: B027
        """Called before each `link`. A failure here is the job's, and no document's."""

    def used_with(self, gold_mentions: bool, with_singletons: bool = False) -> Self:
        known = self.settings.with_singletons
        update = {"gold_mentions": gold_mentions, "with_singletons": with_singletons or known}
        settings = self.settings.model_copy(update=update)
        return replace(self, settings=settings, knows_singletons=known)


def evidence_for(model: Model, document: Document, gold: Chains) -> Evidence:
    """With a list of any mentions that rules find."""
    if model.needs == Needs.FEATURES:
        return prepare(document, model.settings, gold)
    return words_alone(document, gold if model.settings.gold_mentions else [])
