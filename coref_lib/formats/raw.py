"""A document's text before it is parsed, and what a file format must provide."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from coref_lib.documents import limits
from coref_lib.documents.document import Coreference, Document
from coref_lib.runtime.errors import InputError

GOLD_MENTIONS = "# coref-beam: resolved from gold mentions\n"
_WORD_LINE = re.compile(r"\n[ \t]*+[^#\s]")


class RawDocument(NamedTuple):
    text: str
    default_name: Callable[[], str]  # a function, since it may have to count earlier documents
    declarations: str = ""  # lines near the top of its file that hold for every document
    is_key: bool = False  # decides between gold and predicted chains where it has both
    needs_chains: bool = True  # otherwise they are not read, and may be broken
    needs_syntax: bool = True  # likewise, and nor need tags and speakers be
    may_use_kernels: bool = False  # loading them is worth it only for a job that has others


@dataclass(frozen=True)
class Format:
    """One file format. Its errors count lines from the start of the document's text."""

    name: str
    described: str  # for the user of a file in no known format
    recognise: Callable[[str], bool]
    document_start: re.Pattern[bytes]  # matches from the line feed before a document's first line
    identify: Callable[[RawDocument], tuple[str, int | None]]  # name and part, without parsing
    parse: Callable[[RawDocument], tuple[Document, Coreference]]
    declarations: Callable[[str], str] = lambda opening: ""
    stray_line: Callable[[bytes], int | None] = lambda data: None  # the first that is ignored


def column_lines(text: str) -> list[str]:
    """The lines of a document in a format that has a word on each."""
    if text.count("\n") > limits.DOCUMENT_WORDS:  # refuse before making an object of each line
        beyond = next(islice(_WORD_LINE.finditer(text), limits.DOCUMENT_WORDS, None), None)
        if beyond is not None:
            check_length(limits.DOCUMENT_WORDS + 1, text.count("\n", 0, beyond.end()) + 1)
    lines = text.split("\n")
    if len(text) > limits.COLUMN_LINE_CHARACTERS:
        longest = max(lines, key=len)
        if len(longest) > limits.COLUMN_LINE_CHARACTERS:
            cause = f"the line is longer than {limits.COLUMN_LINE_CHARACTERS:,} characters"
            raise InputError(cause, line=lines.index(longest) + 1)
    return lines


def check_length(words: int, line: int) -> None:
    if words > limits.DOCUMENT_WORDS:
        raise InputError(f"the document has more than {limits.DOCUMENT_WORDS:,} words", line=line)


def genre_in(name: str) -> dict[str, str]:
    """OntoNotes names begin with their genre, as in nw/wsj/01/wsj_0101."""
    genre, slash, _ = name.partition("/")
    return {"genre": genre} if slash and genre else {}
