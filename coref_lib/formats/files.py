"""What a file's name says, the piece of it that one worker reads, and its text as UTF-8."""

import os
import re
from bisect import bisect, insort
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple

from coref_lib.documents import limits
from coref_lib.documents.batches import PassedOver, Rejection
from coref_lib.markup.languages import MARKUP_OF_ENDING
from coref_lib.runtime.errors import STANDARD_INPUT, InputError, as_text, on_one_line

COMPRESSED = re.compile(r"(?i)\.(gz|bz2|xz|zst)$")
TEXT, SPREADSHEET, JSON, JSON_LINES, COLUMNS, PARQUET, CONVERTED, UNREADABLE = range(1, 9)
_ENDINGS = {
    TEXT: " ".join(
        [".txt .text .rst .adoc .asciidoc .org .textile .wiki .vtt .srt", *MARKUP_OF_ENDING]
    ),
    SPREADSHEET: ".csv .tsv .tab",
    JSON: ".json",
    JSON_LINES: ".jsonl .jsonlines .ndjson",
    COLUMNS: ".conll .conllu .conllua",
    PARQUET: ".parquet",
    CONVERTED: ".pdf .docx .pptx .epub .eml",
    UNREADABLE: """.doc .docm .odt .rtf .pages .wpd .tex .ppt .odp .xls .xlsx .xlsm .ods .mobi .azw3
        .djvu .msg .mbox .mht .mhtml .ass .ssa .sbv .ttml""",
}
_KIND_OF_ENDING = {name: kind for kind, names in _ENDINGS.items() for name in names.split()}
BINARY = "this is a binary file, or UTF-16 without a byte order mark, which --encoding can name"
_COUNTED_AT_ONCE = 4 << 20
Landmarks = list[tuple[int, int]]  # offsets in order, each with a count of what comes before it


class Columns(NamedTuple):
    id: str | None = None  # by default, any of the usual names
    text: str = "text"
    markup: str | None = None  # that the text is in
    speaker: str | None = None  # with either of these, rows are the turns of conversations
    group: str | None = None
    were_named: bool = False  # by the user, who therefore expects a table
    text_flag: str = "--text-column"  # empty if that column can have no other name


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


def marked(error: UnicodeError) -> tuple[str, int]:
    """A codec's error handler. It leaves what is no UTF-8, so a fault costs only its document."""
    assert isinstance(error, UnicodeDecodeError)
    return chr(0xDC00 + error.object[error.start]), error.end


def decode_exactly(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        wrong = error.object[error.start : error.start + 3]
        cause = f"byte 0x{wrong[0]:02x} is not UTF-8; name the file's encoding with --encoding"
        if re.fullmatch(rb"\xed[\xb0-\xb3][\x80-\xbf]", wrong):
            byte = ord(wrong.decode(errors="surrogatepass")) & 0xFF
            cause = f"byte 0x{byte:02x} does not fit the encoding that the file or --encoding names"
        else:
            cause += ", such as windows-1252"
        raise InputError(cause, line=error.object.count(b"\n", 0, error.start) + 1) from error


def decode(data: bytes) -> str:
    """With line feeds alone at the ends of lines."""
    text = decode_exactly(data)
    return re.sub(r"(?<!\r)\r++(?=\n|\Z)", "", text) if "\r" in text else text


class Utf8File:
    def __init__(
        self,
        path: str,
        read: Callable[[int], Iterator[bytes]],
        landmarks: Callable[[str], Landmarks] = lambda what: [(0, 0)],
    ) -> None:
        self.path, self._read, self._landmarks = path, read, landmarks
        self._after_opening: Iterator[bytes] | None = None

    @cached_property
    def opening(self) -> bytes:
        self._after_opening = self._read(0)
        return next(self._after_opening, b"")

    def blocks(self, start: int) -> Iterator[bytes]:
        """`start` is 0 unless the file is plain. The first pass goes on from the opening."""
        if start or self._after_opening is None:
            return self._read(start)
        rest, self._after_opening = self._after_opening, None
        return chain([self.opening], rest)

    def whole(self, most_bytes: int, if_larger: str) -> bytes:
        data = bytearray()
        for block in self.blocks(0):
            data += block
            if len(data) > most_bytes:
                raise InputError(if_larger)
        return bytes(data)

    def cut(
        self, boundary: re.Pattern[bytes], start: int = 0, end: int | None = None
    ) -> Iterator[tuple[int, bytes]]:
        """Cut before each line that `boundary` matches, from the line feed that precedes it.

        Yields the offset and bytes of each piece that begins from `start` up to `end`. The start
        of the file begins a piece too.
        """
        offset = max(start - 1, 0)
        owned = start == 0  # otherwise the first piece belongs to whoever reads the range before
        buffer = bytearray()
        for block in self.blocks(offset):
            searched = max(buffer.rfind(b"\n", -256), len(buffer) - 256, 0)
            buffer += block
            cut = 0
            for boundary_at in (it.start() + 1 for it in boundary.finditer(buffer, searched)):
                if owned:
                    yield offset + cut, bytes(buffer[cut:boundary_at])
                owned, cut = True, boundary_at
                if end is not None and offset + cut >= end:
                    return
            del buffer[:cut]
            offset += cut
            if not owned and end is not None and offset + len(buffer) > end + 256:
                return
            if len(buffer) > limits.DOCUMENT_BYTES:
                cause = f"a document is larger than {limits.DOCUMENT_BYTES >> 20} MiB"
                raise InputError(cause, self.path, self.lines_between(0, offset) + 1)
        if owned and buffer:
            yield offset, bytes(buffer)

    def count_before(self, offset: int, what: str, count: Callable[[int, int], int]) -> int:
        """Of a plain file. `count` is for a range, so no piece need count from the top again."""
        landmarks = self._landmarks(what)
        start, total = landmarks[bisect(landmarks, (offset + 1,)) - 1]
        while start < offset:
            end = min(start + _COUNTED_AT_ONCE, offset)
            start, total = end, total + count(start, end)
            insort(landmarks, (start, total))
        return total

    def lines_between(self, start: int, end: int) -> int:
        lines = 0
        for block in self.blocks(start) if start < end else ():
            lines += block.count(b"\n", 0, end - start)
            if (start := start + len(block)) >= end:
                break
        return lines


def is_parquet(opening: bytes) -> bool:
    """A text may begin with the same letters, but has no control character after them."""
    return opening.startswith(b"PAR1") and opening[4:5] in (b"\x15", b"\x00")
