"""Resolving text from Python. This module is public."""

import os
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Coreference, Record, Source, syntax_made_by
from coref_lib.entities.entity import Chunk, Edit, Entity, Mention, Quotation
from coref_lib.entities.resolution import Resolution
from coref_lib.entities.rewriting.edits import UNCALIBRATED, Rewriting
from coref_lib.entities.tagging import in_colour, with_tags
from coref_lib.features.preparation import extract_mentions
from coref_lib.formats.rows import checked_text, unparsed
from coref_lib.markup.languages import checked_markup
from coref_lib.models.kinds import bundled_file, read_model, require_usable
from coref_lib.models.model import Machine, Model
from coref_lib.models.prediction import resolve
from coref_lib.runtime import plugins as allowed_plugins
from coref_lib.runtime.errors import InputError
from coref_lib.syntax.parser import Parser, add_syntax, find_parser, parser_to_use
from coref_schemas.settings import CHUNK_WORDS

__all__ = ["Chunk", "Edit", "Entity", "InputError", "Mention", "Quotation", "Resolved", "Resolver"]

_BATCH = 64


class Resolved:
    """A text and its entities, in order of their first mention."""

    def __init__(self, resolution: Resolution) -> None:
        self._resolution = resolution
        self.text: str = resolution.cast.placed.text
        self.entities: list[Entity] = resolution.cast.entities

    @property
    def resolved_text(self) -> str:
        """The text after its `edits`."""
        return self._resolution.resolved_text

    @property
    def edits(self) -> list[Edit]:
        """One for each pronoun that can safely be given its entity's name, in order."""
        return self._resolution.edits

    @property
    def quotations(self) -> list[Quotation]:
        """What people are quoted as saying, in order."""
        return self._resolution.cast.quotations or []

    @property
    def chunks(self) -> list[Chunk]:
        """The text in parts that can be read alone."""
        return self._resolution.chunks

    @property
    def tagged_text(self) -> str:
        """The text with each mention as [mention]#N."""
        return with_tags(self.text, self.entities)

    def _repr_html_(self) -> str:
        return in_colour(self.text, self.entities)

    def __repr__(self) -> str:
        return f"<Resolved: {[entity.name for entity in self.entities]}>"


class Resolver:
    """Make one with `load`."""

    def __init__(
        self, model: Model, parser: Parser, rewriting: Rewriting, markup: str | None
    ) -> None:
        self._model, self._parser, self._rewriting, self._markup = model, parser, rewriting, markup

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] | None = None,
        *,
        parser: str | None = None,
        plugins: Iterable[str] = (),
        encoder: str | None = None,
        device: str = "auto",
        markup: str | None = None,
        min_confidence: float | None = None,
        style: str = "replace",
        chunk_words: int = CHUNK_WORDS,
    ) -> "Resolver":
        """By default `fast` and the built-in parser. `encoder` and `device` are for `accurate`."""
        given = None if model is None else os.fspath(model)
        path = bundled_file(given) or Path(given or "")
        if not path.is_file():
            raise InputError("no such model file", str(path))
        machine = Machine(device, encoder=encoder and os.fspath(encoder))
        loaded = read_model(path.read_bytes(), str(path)).used_on(machine)
        found = find_parser(parser_to_use(parser and os.fspath(parser), loaded.parsers))
        allowed_plugins.allow(list(plugins))
        require_usable(loaded, str(path), on_raw_text=True)
        rewriting = Rewriting(True, min_confidence, style, chunk_words)
        resolver = cls(
            loaded, found, rewriting.checked(bool(loaded.calibration)), checked_markup(markup)
        )
        found.load()
        loaded.load()
        if warning := loaded.unfamiliar(syntax_made_by(found.name)):
            warnings.warn(warning, stacklevel=2)
        if not loaded.calibration:
            warnings.warn(UNCALIBRATED, stacklevel=2)
        return resolver

    def resolve(self, text: str) -> Resolved:
        return next(self.resolve_many([text]))

    def resolve_many(self, texts: Iterable[str]) -> Iterator[Resolved]:
        """In order, and quicker than one at a time."""
        if isinstance(texts, str):
            raise InputError("resolve_many takes several texts; use resolve for one")
        remaining = iter(texts)
        while records := list(map(self._unparsed, islice(remaining, _BATCH))):
            parsed = add_syntax(Batch("", records, is_strict=True), self._parser)
            resolved = resolve(extract_mentions(parsed, self._model.settings), self._model)
            if resolved.tally.not_english:
                warnings.warn("a text does not look like English", stacklevel=2)
            yield from (Resolved(Resolution(record, self._rewriting)) for record in resolved.items)

    def _unparsed(self, text: str) -> Record:
        if not isinstance(text, str):
            raise InputError(f"a text should be a string, not {type(text).__name__}")
        document = unparsed("text", checked_text(text), self._markup, {})
        return Record(document, Coreference([]), Source("", "text", text))
