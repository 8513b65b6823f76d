"""Resolving text from Python. This module is public."""

import json
import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import InitVar, dataclass, replace
from functools import lru_cache, partial
from itertools import count, islice
from typing import Any, NamedTuple

from coref_lib.corpus.linking import linked
from coref_lib.corpus.profiles import corpus_entity, profiles_in
from coref_lib.documents.batches import Batch, run_steps
from coref_lib.documents.document import Coreference, KnownName, Record, Source, syntax_made_by
from coref_lib.entities.resolution import Resolution
from coref_lib.entities.results import (
    Bounds,
    Chunk,
    CorpusEntity,
    Edit,
    Entity,
    Mention,
    Quotation,
    in_colour,
    with_tags,
)
from coref_lib.formats.config import options_from
from coref_lib.formats.known_names import read_names
from coref_lib.formats.output.rows import as_fields
from coref_lib.formats.raw_text.rows import text_in, unparsed
from coref_lib.models.kinds import ModelFile, bundled_file
from coref_lib.runtime.errors import InputError
from coref_lib.runtime.kernels import working_on
from coref_lib.runtime.plugins import allow
from coref_lib.runtime.stored_files import read_local
from coref_lib.steps import cautions, is_parsed, resolving_steps
from coref_lib.syntax.parser import find_parser, parser_to_use
from coref_schemas.settings import Options
from coref_schemas.stored import Json

__all__ = [
    "Bounds",
    "Chunk",
    "Corpus",
    "CorpusEntity",
    "Edit",
    "Entity",
    "InputError",
    "Mention",
    "Quotation",
    "Resolved",
    "Resolver",
    "link_corpus",
]

_BATCH = 64


@dataclass(frozen=True, repr=False)
class Resolved:
    """A text and its entities, in order of first mention. Notebooks show it in colour."""

    text: str
    entities: list[Entity]
    # No field, so that `asdict` leaves it out. Given a default, `replace` carries it over.
    _resolution: InitVar[Any] = None

    def __post_init__(self, resolution: Resolution) -> None:
        object.__setattr__(self, "_resolution", resolution)

    @property
    def _parts(self) -> Resolution:
        return vars(self)["_resolution"]

    @property
    def resolved_text(self) -> str:
        """The text after its `edits`."""
        return self._parts.resolved_text if self.edits else self.text

    @property
    def edits(self) -> list[Edit]:
        """An `Edit` for each pronoun that was given a name."""
        return self._parts.edits if self._parts.options.replace_pronouns else []

    @property
    def quotations(self) -> list[Quotation]:
        """Each `Quotation` in the text."""
        return self._parts.entities.quotations or []

    @property
    def chunks(self) -> list[Chunk]:
        """The text cut into passages, each a `Chunk`."""
        return self._parts.chunks

    @property
    def tagged_text(self) -> str:
        """The text as `--show` prints it."""
        return with_tags(self.text, self.entities)

    def to_dict(self) -> Json:
        """The fields of a line of JSON Lines output, without an id."""
        fields = as_fields(self._parts)
        return {name: value for name, value in fields.items() if name not in ("id", "doc_key")}

    def _repr_html_(self) -> str:
        return in_colour(self.text, self.entities)

    def __repr__(self) -> str:
        return f"<Resolved: {[entity.name for entity in self.entities]}>"


class Resolver:
    """A loaded model. Make one with `load`. Threads may share it, and it can be pickled."""

    def __init__(
        self,
        name: str | None,
        content: bytes | None,
        allowed: tuple[str, ...],
        options: Options,
        names: tuple[KnownName, ...] | None,
    ) -> None:
        """The names travel with it, as does the content of a model's own file."""
        self._made_from = name, content, allowed, options, names
        self._is_bundled = content is None
        file = ModelFile(name, partial(_read, name, content), options)
        file.checked(allow(allowed))
        self._steps, self._markup, model = resolving_steps(file, names), options.markup, file.load()
        warned = list(cautions(model, options.replace_pronouns))
        if is_parsed(model):
            (parser := find_parser(parser_to_use(options.parser, model.parsers))).load()
            warned += filter(None, [model.unfamiliar(syntax_made_by(parser.name))])
        model.load()
        for warning in warned:
            warnings.warn(warning, stacklevel=3)

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] | None = None,
        *,
        plugins: Iterable[str] = (),
        **options: Any,
    ) -> "Resolver":
        """Load fast, balanced (the default), accurate, multilingual or a model's file."""
        name = None if model is None else os.fspath(model)
        chosen = options_from(options, replace_pronouns=True)
        if chosen.parser and os.path.exists(chosen.parser):  # wherever a copy may be unpickled
            chosen = chosen.model_copy(update={"parser": os.path.abspath(chosen.parser)})
        content = None if bundled_file(name) else ModelFile(name).content()
        return cls(name, content, allow(plugins), chosen, read_names(chosen.names, read_local))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, self._made_from

    def resolve(self, text: str | None) -> Resolved:
        """Return a `Resolved`. None or NaN gives an empty one."""
        return next(self.resolve_many([text]))

    def resolve_many(self, texts: Iterable[str | None]) -> Iterator[Resolved]:
        """Yield a `Resolved` for each text. This works in batches, so it is faster."""
        if isinstance(texts, str):
            raise InputError("resolve_many takes several texts; use resolve for one")
        for batch in self._batches(iter(texts)):
            characters = sum(len(record.document.raw_text or "") for record in batch.items)
            with working_on(characters, self._is_bundled):
                (done,) = run_steps(self._steps, [batch])
                found = [
                    Resolved(it.entities.offsets.text, it.entities.results, it) for it in done.items
                ]
            if done.tally.not_english:
                advice = 'for other languages, load the model "multilingual"'
                warnings.warn(f"a text does not look like English; {advice}", stacklevel=2)
            yield from found

    def _batches(self, texts: Iterator[str | None]) -> Iterator[Batch[Record]]:
        unread = map(self._unparsed, count(1), texts)
        while records := list(islice(unread, _BATCH)):
            yield Batch("", records, is_strict=True)

    def _unparsed(self, number: int, given: object) -> Record:
        text = text_in({(name := f"text {number}"): given}, name)
        source = Source("", "jsonl", json.dumps({"text": text}))
        return Record(unparsed("text", text or "", self._markup, {}), Coreference([]), source)


class Corpus(NamedTuple):
    """The results with each entity's `corpus_entity` filled in, and each `CorpusEntity`."""

    results: list[Resolved]
    entities: list[CorpusEntity]  # in the order of their ids


def link_corpus(results: Iterable[Resolved]) -> Corpus:
    """Join entities across texts, in memory, and return a `Corpus`.

    Resolve the texts with `with_names=True`, so that a name which occurs once is not missed.
    """
    given = list(results)
    if not all(isinstance(result, Resolved) for result in given):
        raise InputError("link_corpus takes results, such as those of Resolver.resolve_many")
    documents = [list(filter(None, result._parts.summaries)) for result in given]
    bearers = linked(summary for summaries in documents for summary in summaries)

    def with_ids(result: Resolved, summaries: list[Any]) -> Resolved:
        parts = replace(result._parts, bearers={it.id: bearers[it.id] for it in summaries})
        ids = (it and bearers[it.id] for it in result._parts.summaries)
        entities = zip(result._parts.entities.results, ids, strict=True)
        return Resolved(result.text, [replace(it, corpus_entity=id) for it, id in entities], parts)

    profiles = sorted(profiles_in(documents, bearers).items())
    return Corpus([*map(with_ids, given, documents)], [corpus_entity(*each) for each in profiles])


def _read(name: str | None, content: bytes | None, path: str) -> bytes | None:
    return content if content and path == name else read_local(path)


@lru_cache(maxsize=2)
def _unpickled(*made_from: Any) -> Resolver:
    """A pool sends a resolver with every chunk of work, and its workers should load it once."""
    return Resolver(*made_from)
