"""The seam for parsers: what one must do, how it is found, and the stage that calls it."""

import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Protocol

import numpy as np

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import BUILTIN, SPACY, Document, Record, Span, syntax_made_by
from coref_lib.documents.tally import Tally, first_messages
from coref_lib.entities.placing import Placed
from coref_lib.formats.tags import foreign_tags
from coref_lib.formats.transcripts import conversation_in
from coref_lib.runtime.errors import InputError, quoted
from coref_lib.syntax.builtin.parser_file import BUNDLED_PARSER
from coref_lib.syntax.builtin_parser import BuiltinParser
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


def find_parser(given: str | None) -> Parser:
    """The one that `--parser` names; the same one throughout a process."""
    if given is None or given == BUILTIN:
        given = str(BUNDLED_PARSER)
    if given == SPACY or not os.path.isfile(given):
        return _spacy_parser(given)
    stamp = os.stat(given)
    return _from_file(given, (stamp.st_ino, stamp.st_size, stamp.st_mtime_ns))


@cache
def _spacy_parser(given: str) -> Parser:
    return SpacyParser(None if given == SPACY else given)


@lru_cache(maxsize=4)
def _from_file(path: str, stamp: object) -> Parser:
    return BuiltinParser(path)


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
    firsts = np.searchsorted(Placed(document).plain_starts, [*turns, len(document.raw_text or "")])
    names = np.array([label.name for label in turns.values()], object)
    return replace(document, speakers=np.repeat(names, np.diff(firsts)).tolist())


def _with_document(record: Record, parsed: Document) -> Record:
    """Where the words are new, a span grows to the whole words that it touches."""
    if record.document.has_own_words or not record.coreference.chains:
        return replace(record, document=parsed)
    before, after = Placed(record.document), Placed(parsed)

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
    batch = batch.noting(Tally(warnings=first_messages(_about_foreign_tags(batch.items))))
    if not any(needs_parsing(record.document) for record in batch.items):
        return batch
    parser.load()

    def parsed(records: list[Record]) -> list[Record]:
        documents = with_syntax([_as_given(record.document) for record in records], parser)
        return list(map(_with_document, records, documents))

    return replace(batch, stored_at=None).map_together(parsed)
