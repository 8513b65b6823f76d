"""What a format must provide, and the brackets that CoNLL-2012 and CoNLL-U write chains in."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from coref_lib.documents import limits
from coref_lib.documents.document import Coreference, Document
from coref_lib.runtime.errors import InputError, quoted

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


class Opening(NamedTuple):
    position: int
    line: int
    label: str = ""


class OpenBrackets:
    """Matches each closing bracket with the latest open one of its entity."""

    def __init__(self) -> None:
        self._open: dict[str, list[Opening]] = defaultdict(list)

    def open(self, entity: str, opening: Opening) -> None:
        self._open[entity].append(opening)

    def is_open(self, entity: str) -> bool:
        return bool(self._open[entity])

    def close(self, entity: str, line: int) -> Opening:
        if not self._open[entity]:
            raise InputError(f"a mention of {quoted(entity)} closes but never opened", line=line)
        return self._open[entity].pop()

    def finish(self) -> None:
        for entity, openings in self._open.items():
            if openings:
                cause = f"a mention of {quoted(entity)} opens but never closes"
                raise InputError(cause, line=openings[0].line)


class Bracketed(NamedTuple):
    """A mention to write, from position `first` to `last` inclusive."""

    first: int
    last: int
    entity: str
    attributes: str = ""


def bracket_cells(mentions: Iterable[Bracketed], separator: str) -> dict[int, str]:
    """The brackets at each position that has any, properly nested."""
    opened: dict[int, str] = {}  # those that open at a position, or are that position alone
    closed: dict[int, str] = {}
    open_at = set()
    for first, last, entity, attributes in sorted(mentions, key=lambda m: (m[0], -m[1])):
        bracket = f"({entity}{attributes}" + ")" * (first == last)
        opened[first] = opened[first] + separator + bracket if first in opened else bracket
        if first != last:
            open_at.add(first)
            closed[last] = f"{entity}){separator}{closed[last]}" if last in closed else f"{entity})"
    cells = opened | closed
    for at in opened.keys() & closed.keys():
        # Without a separator, "(1" before "2)" would read as "(12)".
        both = (closed[at], opened[at]) if at in open_at else (opened[at], closed[at])
        cells[at] = separator.join(both)
    return cells
