"""The part of a file that one worker reads, and what a file's name says."""

import os
import re
from typing import Literal, NamedTuple

from coref_lib.documents.batches import PassedOver, Rejection
from coref_lib.formats.rows import Columns
from coref_lib.markup.languages import MARKUP_OF_ENDING
from coref_lib.runtime.errors import STANDARD_INPUT, as_text, on_one_line

COMPRESSED = re.compile(r"(?i)\.(gz|bz2|xz|zst)$")
TEXT, SHEET, JSON, JSON_LINES, COLUMNS, PARQUET, UNREADABLE = range(1, 8)
_ENDINGS = {
    TEXT: " ".join(
        [".txt .text .rst .adoc .asciidoc .org .textile .wiki .vtt .srt", *MARKUP_OF_ENDING]
    ),
    SHEET: ".csv .tsv .tab",
    JSON: ".json",
    JSON_LINES: ".jsonl .jsonlines .ndjson",
    COLUMNS: ".conll .conllu .conllua",
    PARQUET: ".parquet",
    UNREADABLE: """.pdf .doc .docx .docm .odt .rtf .pages .wpd .tex .ppt .pptx .odp .xls .xlsx .xlsm
        .ods .epub .mobi .azw3 .djvu .eml .msg .mbox .mht .mhtml .ass .ssa .sbv .ttml""",
}
_KIND_OF_ENDING = {name: kind for kind, names in _ENDINGS.items() for name in names.split()}


class Piece(NamedTuple):
    """The documents of one file that begin from byte `start` up to `end`; in Parquet, from row."""

    path: str
    kind: Literal["named", "found", "other", "records"]  # a found file may be passed over
    start: int = 0
    end: int | None = None
    columns: Columns | None = None  # set where the job takes raw text
    name: str = ""  # of the document, in a file that is one text
    needs_chains: bool = True
    may_use_kernels: bool = False
    encoding: str | None = None  # as the user named it

    def holds(self, offset: int) -> bool:
        return self.start <= offset and (self.end is None or offset < self.end)

    def unusable(self, cause: str) -> PassedOver | Rejection:
        if self.kind != "named":
            return PassedOver(f"{on_one_line(self.path)}: {cause}")
        return Rejection(self.path, None, cause)

    def default_name(self, number: int) -> str:
        """For a document without an id, by its number in the file."""
        name = as_text(stem(os.path.basename(self.path)))
        return name if number == 1 else f"{name}-{number}"


def stem(path: str) -> str:
    return os.path.splitext(COMPRESSED.sub("", path))[0]


def ending(path: str) -> str:
    """Before any of compression."""
    return os.path.splitext(COMPRESSED.sub("", path))[1]


def named_as(path: str) -> int | None:
    """The kind of file that its ending says it is, which its content never overrules."""
    own = ending(path).lower()
    return COLUMNS if own.endswith("_conll") else _KIND_OF_ENDING.get(own)


def is_named_as_text(path: str) -> bool:
    return named_as(path) == TEXT


def may_be_parquet(path: str) -> bool:
    return named_as(path) in (PARQUET, None)


def markup_named_by(path: str) -> str | None:
    return MARKUP_OF_ENDING.get(ending(path).lower())


def is_piped(path: str) -> bool:
    return path.endswith(STANDARD_INPUT)
