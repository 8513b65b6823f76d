"""The seam for parsers: what one must do, how it is found, and the stage that calls it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Protocol

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Document, Record
from coref_lib.documents.tally import Tally
from coref_lib.runtime.errors import InputError
from coref_lib.syntax.language import is_plainly_not_english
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


@cache
def find_parser(given: str | None) -> Parser:
    """The one that `--parser` names; the same one throughout a process."""
    return SpacyParser(given)


def installed_name(given: str | None) -> str | None:
    """The name of the parser that would be used, or None if there is none to use."""
    try:
        return find_parser(given).name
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
    parsed = iter(parser.parse(wanted) if wanted else ())
    return [next(parsed) if needs_parsing(document) else document for document in documents]


def add_syntax(batch: Batch[Record], parser: Parser) -> Batch[Record]:
    if not any(needs_parsing(record.document) for record in batch.items):
        return batch
    parser.load()

    def parsed(records: list[Record]) -> list[Record]:
        documents = with_syntax([record.document for record in records], parser)
        return [replace(r, document=d) for r, d in zip(records, documents, strict=True)]

    batch = batch.map_together(parsed)
    foreign = [r.document.id for r in batch.items if is_plainly_not_english(r.document)]
    if not foreign:
        return batch
    return batch.noting(Tally(Counter(not_english=len(foreign)), not_english=foreign[:1]))
