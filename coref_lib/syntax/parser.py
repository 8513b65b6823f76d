"""The seam for parsers: what one must do, how it is found, and the step that calls it."""

import os
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from typing import Protocol

import numpy as np

from coref_lib.documents.batches import Batch, Tally, first_messages
from coref_lib.documents.document import BUILTIN, SPACY, Document, Record, Span, syntax_made_by
from coref_lib.documents.offsets import OffsetMap
from coref_lib.formats.annotated.conllu import spacing_in
from coref_lib.formats.raw_text.transcripts import conversation_in
from coref_lib.mentions.tags import foreign_tags
from coref_lib.runtime.errors import InputError, quoted
from coref_lib.runtime.stored_files import ReadFile, read_local, read_required
from coref_lib.syntax.builtin.parser_file import BUNDLED_PARSER, TrainedParser, checksum_of
from coref_lib.syntax.builtin.parsing import parse
from coref_lib.syntax.segmentation import segmented
from coref_lib.syntax.spacy_parser import SpacyParser


class Parser(Protocol):
    """Threads share one. Making it costs nothing, since most corpora never need it loaded."""

    @property
    def name(self) -> str:
        """With its version, and known without loading it. An `InputError` if it is missing."""

    def load(self) -> None:
        """Called before each `parse`. A failure here is the job's, and no document's."""

    def parse(self, documents: Sequence[Document]) -> list[Document]:
        """Each with its syntax, and with `name` as its parser. Words that were given are kept."""


class BuiltinParser:
    def __init__(self, path: str, read: ReadFile = read_local) -> None:
        self._path, self._read = path, partial(read_required, path, "parser", read)
        self._trained: TrainedParser | None = None
        self._lock = threading.Lock()

    @cached_property
    def name(self) -> str:
        return f"{BUILTIN} {checksum_of(self._read(), self._path)}"

    def load(self) -> None:
        with self._lock:
            if self._trained is None:
                self._trained = TrainedParser.from_bytes(self._read(), self._path)

    def parse(self, documents: Sequence[Document]) -> list[Document]:
        assert self._trained is not None
        return [parse(document, self._trained, self.name) for document in documents]


class Tokeniser:
    """Words and sentences alone, for a model that needs no more."""

    name = "none"

    def load(self) -> None:
        """It has no weights."""

    def parse(self, documents: Sequence[Document]) -> list[Document]:
        return [document if document.words else segmented(document) for document in documents]


def find_parser(given: str | None, read: ReadFile = read_local) -> Parser:
    """The one that `--parser` names; the same one throughout a process."""
    if given is None or given == BUILTIN:
        given = str(BUNDLED_PARSER)
    if "://" in given:
        return _from_file(given, None, read)
    if given == SPACY or not os.path.isfile(given):
        return _spacy_parser(given)
    stamp = os.stat(given)
    return _from_file(given, (stamp.st_ino, stamp.st_size, stamp.st_mtime_ns), read_local)


@cache
def _spacy_parser(given: str) -> Parser:
    return SpacyParser(None if given == SPACY else given)


@lru_cache(maxsize=4)
def _from_file(path: str, stamp: object, read: ReadFile) -> Parser:
    return BuiltinParser(path, read)


def parser_to_use(given: str | None, used: Iterable[str | None]) -> str | None:
    """A model or stored work that knows only spaCy's parses goes on with them by default."""
    kinds = {syntax_made_by(name) for name in used if name}
    return given or (SPACY if kinds == {SPACY} else None)


def installed_name(parser: Parser) -> str | None:
    """None if it is missing, which matters only once a document needs it."""
    try:
        return parser.name
    except InputError:
        return None


def needs_parsing(document: Document) -> bool:
    has_text = bool(document.words or (document.raw_text or "").replace("\ufeff", "").strip())
    return has_text and document.syntax is None and document.words[:1] != ["[WORD]"]


def with_syntax(documents: Sequence[Document], parser: Parser) -> list[Document]:
    """Those that have syntax stay as they are."""
    wanted = list(filter(needs_parsing, documents))
    if wanted:
        parser.load()
    parsed = map(_with_speakers, parser.parse(wanted) if wanted else ())
    return [next(parsed) if needs_parsing(document) else document for document in documents]


def _as_given(document: Document) -> Document:
    """Words that were cut to fit gold spans would tell a model where those are."""
    if document.has_own_words:
        return document
    document = replace(document, words=[], sentence_starts=[], has_own_words=True)
    prose = conversation_in(document.raw_text or "")
    return replace(document, raw_text=prose.text, prose=prose) if prose else document


def _with_speakers(document: Document) -> Document:
    turns = document.prose.turns if document.prose else {}
    if not any(label.name for label in turns.values()):
        return document
    firsts = np.searchsorted(
        OffsetMap(document).plain_starts, [*turns, len(document.raw_text or "")]
    )
    names = np.array([label.name for label in turns.values()], object)
    return replace(document, speakers=np.repeat(names, np.diff(firsts)).tolist())


def _with_document(record: Record, parsed: Document) -> Record:
    """Where the words are new, a span grows to the whole words that it touches."""
    if record.document.has_own_words or not record.coreference.chains:
        return replace(record, document=parsed)
    before, after = OffsetMap(record.document), OffsetMap(parsed)

    def moved(span: Span) -> Span:
        start, end, _ = before.slice(span.start, span.end)
        return Span(bisect_right(after.ends, start), bisect_left(after.starts, end))

    # A speaker's label is no longer among the words.
    kept = (
        {s for s in map(moved, chain) if s.start < s.end} for chain in record.coreference.chains
    )
    chains = [sorted(chain) for chain in kept if chain]
    return replace(record, document=parsed, coreference=replace(record.coreference, chains=chains))


def _about_foreign_tags(records: list[Record]) -> Iterator[str]:
    for record in records:
        document = record.document
        if document.syntax and (tags := foreign_tags(document.tags or [])):
            yield (
                f"{quoted(document.id)} has unknown tags, such as {', '.join(map(quoted, tags))}, "
                "so few mentions or none will be found. The models need English with Penn Treebank "
                "tags, or CoNLL-U with UPOS; to have the text parsed, put - for its tags and trees"
            )


def add_syntax(batch: Batch[Record], parser: Parser) -> Batch[Record]:
    warnings = first_messages(_about_foreign_tags(batch.items))
    return _parsed(batch.noting(Tally(warnings=warnings)), parser)


def tokenise_only(batch: Batch[Record]) -> Batch[Record]:
    return _parsed(batch, Tokeniser()).map(with_spacing)


def with_spacing(record: Record) -> Record:
    """CoNLL-U has its own words, and says which of them follow a space."""
    if record.source.format != "conllu":
        return record
    return replace(record, document=replace(record.document, spaced=spacing_in(record.source.text)))


def _parsed(batch: Batch[Record], parser: Parser) -> Batch[Record]:
    if not any(needs_parsing(record.document) for record in batch.items):
        return batch
    parser.load()

    def parsed(records: list[Record]) -> list[Record]:
        documents = with_syntax([_as_given(record.document) for record in records], parser)
        return list(map(_with_document, records, documents))

    return replace(batch, stored=None).map_together(parsed)
