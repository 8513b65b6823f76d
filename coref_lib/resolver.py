"""Resolving text from Python. This module is public."""

import os
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from coref_lib import plugins as allowed_plugins
from coref_lib.document import Coreference, Document
from coref_lib.entities import Entity, Mention, Placed
from coref_lib.errors import InputError
from coref_lib.formats.rows import checked_text
from coref_lib.learning.model import Model
from coref_lib.models import BUNDLED
from coref_lib.parsing import loading
from coref_lib.parsing.annotation import annotate, is_plainly_not_english
from coref_lib.resolution import resolve_document
from coref_lib.rewriting import with_names, with_tags

__all__ = ["Entity", "InputError", "Mention", "Resolved", "Resolver"]

_BATCH = 64


class Resolved:
    """A text and its entities, in order of their first mention."""

    def __init__(self, document: Document, coreference: Coreference) -> None:
        self._placed, self._coreference = Placed(document), coreference
        self.text: str = self._placed.text
        self.entities: list[Entity] = self._placed.entities(coreference)

    @property
    def resolved_text(self) -> str:
        """The text with pronouns replaced by their entity's name."""
        return with_names(self._placed, self._coreference)

    @property
    def tagged_text(self) -> str:
        """The text with each mention as [mention]#N."""
        return with_tags(self.text, self.entities)

    def __repr__(self) -> str:
        return f"<Resolved: {[entity.name for entity in self.entities]}>"


class Resolver:
    """Make one with `load`."""

    def __init__(self, model: Model, parser: str | None) -> None:
        self._model, self._parser = model, parser

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] | None = None,
        *,
        parser: str | None = None,
        plugins: Iterable[str] = (),
    ) -> "Resolver":
        """By default the bundled model, and the best English spaCy pipeline installed."""
        path = Path(BUNDLED if model is None else model)
        if not path.is_file():
            raise InputError("no such model file", str(path))
        loaded = Model.from_bytes(path.read_bytes(), str(path))
        if loaded.settings.gold_mentions:
            raise InputError("this model needs gold mentions, which raw text lacks", str(path))
        allowed_plugins.allow(list(plugins))
        allowed_plugins.require_allowed(loaded.settings.plugin_names())
        loading.load(parser)
        if warning := loaded.unfamiliar("spacy"):
            warnings.warn(warning, stacklevel=2)
        return cls(loaded, parser)

    def resolve(self, text: str) -> Resolved:
        return next(self.resolve_many([text]))

    def resolve_many(self, texts: Iterable[str]) -> Iterator[Resolved]:
        """In order, and quicker than one at a time."""
        if isinstance(texts, str):
            raise InputError("resolve_many takes several texts; use resolve for one")
        remaining = iter(texts)
        while batch := list(islice(remaining, _BATCH)):
            for document in annotate(list(map(_unparsed, batch)), self._parser):
                if isinstance(document, InputError):
                    raise document
                if is_plainly_not_english(document):
                    warnings.warn("a text does not look like English", stacklevel=2)
                yield Resolved(document, resolve_document(self._model, document))


def _unparsed(text: str) -> Document:
    if not isinstance(text, str):
        raise InputError(f"a text should be a string, not {type(text).__name__}")
    return Document("text", [], [], raw_text=checked_text(text))
