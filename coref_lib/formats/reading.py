"""Choosing the reader for a file, and finding the documents in a piece of it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

from coref_lib.documents import limits
from coref_lib.documents.batches import Aside, Rejection, Remark
from coref_lib.documents.document import Record, Source, document_id
from coref_lib.formats import annotated, files
from coref_lib.formats.annotated import jsonlines, s2e
from coref_lib.formats.annotated.format import Format, RawDocument
from coref_lib.formats.files import (
    BINARY,
    Columns,
    Piece,
    Utf8File,
    decode,
    decode_exactly,
    ending,
    is_parquet,
    is_piped,
    markup_named_by,
    named_as,
)
from coref_lib.formats.raw_text import rows
from coref_lib.formats.raw_text.json_arrays import is_json_array, read_array
from coref_lib.formats.raw_text.rows import record_of
from coref_lib.formats.raw_text.spreadsheets import (
    are_labels,
    find_header,
    no_header,
    read_spreadsheet,
)
from coref_lib.markup.prose import HTML
from coref_lib.runtime.errors import InputError, printable

_HAS_CONTENT = re.compile(rb"^[ \t]*(?:[^#\s]|# ?begin document|#[ \t]*newdoc\b)", re.MULTILINE)
_BOM = b"\xef\xbb\xbf"
Reader = Callable[[Piece, Utf8File], Iterator[Record | Aside]]
_PAGE = re.compile(r"(?is)\s*(<\?xml.*?>\s*|<!--.*?-->\s*){0,3}<(!doctype html|html|head|body)\b")
_ROW = re.compile(r'\s*\{[ \t]*"')


@dataclass
class TextFile:
    """A piece of a text file. What comes before the piece is counted only if something asks."""

    piece: Piece
    content: Utf8File
    format: Format
    declarations: str

    @classmethod
    def open(cls, piece: Piece, content: Utf8File) -> "TextFile | None":
        """None where the file is in no known format."""
        if not piece.columns and s2e.recognise(content.opening):
            if piece.start:  # its first piece reads all of it
                return None
            piece, content = piece._replace(end=None), s2e.as_json_lines(content)
        opening = content.opening.decode("utf-8-sig", "replace")
        format = _format_of(piece, opening)
        if piece.columns and format and format.name == "jsonl":
            _require_text_column(content, piece.columns)
        return None if format is None else cls(piece, content, format, format.declarations(opening))

    def texts(self, start: int, end: int | None) -> Iterator[tuple[int, bytes]]:
        """Each document's offset and bytes. Comments that open the file join the first."""
        if 0 < start <= self._first_boundary:
            start = self._first_boundary + 1
            if end is not None and end <= start:
                return
        if start == 0 and end is not None:
            end = max(end, self._first_boundary + 1)
        opening = b""
        for offset, data in self.content.cut(self.format.document_start, start, end):
            if offset == 0 and self._is_preamble(data):
                opening = data
            else:
                yield offset - len(opening), opening + data
                opening = b""

    def _is_preamble(self, data: bytes) -> bool:
        if not _HAS_CONTENT.search(data.removeprefix(_BOM)):
            return True
        return bool(self.format.stray_line(data)) and not self.format.document_start.match(
            b"\n" + data
        )

    @cached_property
    def _first_boundary(self) -> int:
        """Where the first document begins, if only comments come before it; otherwise 0."""
        block = self.content.opening
        match = self.format.document_start.search(block)
        if match is None or not self._is_preamble(block[: match.start()]):
            return 0
        return match.start() + 1

    @cached_property
    def _documents_before(self) -> int:
        def count(start: int, end: int) -> int:
            return sum(1 for _ in self.texts(start, end))

        return (
            self.content.count_before(self.piece.start, "documents", count)
            if self.piece.start
            else 0
        )

    def _default_name(self, number: int) -> str:
        return self.piece.default_name(number + self._documents_before)

    @cached_property
    def lines_before(self) -> int:
        if not self.piece.start:
            return 0
        offset, _ = next(self.texts(self.piece.start, self.piece.end))
        return self.content.count_before(offset, "lines", self.content.lines_between)

    def documents(self) -> Iterator["Located | Remark"]:
        lines, stray = 0, None
        for number, (offset, data) in enumerate(self.texts(self.piece.start, self.piece.end), 1):
            if not stray and (stray := self.format.stray_line(data)):
                cause = "this line is ignored, as are all outside a document"
                line = self.lines_before + lines + stray
                yield Remark(str(InputError(cause, self.piece.path, line)))
            yield Located(self, offset, data, partial(self._default_name, number), lines)
            lines += data.count(b"\n")


class Located(NamedTuple):
    """One document's bytes, and where they are."""

    file: TextFile
    offset: int
    data: bytes
    default_name: Callable[[], str]
    lines: int  # from the piece's first document to this one

    def raw(self) -> RawDocument:
        return RawDocument(
            decode(self.data),
            self.default_name,
            self.file.declarations,
            needs_chains=self.file.piece.needs_chains,
            may_use_kernels=self.file.piece.may_use_kernels,
        )

    def parse(self) -> Record:
        raw, format = self.raw(), self.file.format
        path, columns = self.file.piece.path, self.file.piece.columns
        fields = jsonlines.load(raw.text) if columns and format.name == "jsonl" else None
        line = None if self.file.piece.start else self.lines + 1
        if columns and fields is not None and rows.is_raw(fields, columns, raw.needs_chains):
            return rows.record_of(fields, columns, self.default_name, path, self.offset, line)
        source = Source(path, format.name, raw.text, self.offset, line=line)
        return Record(*format.parse(raw), source)

    def reject(self, error: Exception) -> Rejection:
        within = error.line if isinstance(error, InputError) else None
        line = self.file.lines_before + self.lines + (within or 1)
        return Rejection.of(error, self.file.piece.path, line, self._given_name())

    def _given_name(self) -> str | None:
        text, columns = self.data.decode("utf-8-sig", "replace"), self.file.piece.columns
        with suppress(InputError):
            if columns and self.file.format.name == "jsonl":
                return rows.name_in(jsonlines.load(text), columns)
            return (
                printable(document_id(*self.file.format.identify(RawDocument(text, str)))) or None
            )
        return None


def _format_of(piece: Piece, opening: str) -> Format | None:
    """To a command that reads no raw text, .txt and .tsv say nothing, and the content decides."""
    kind, first_line = named_as(piece.path), opening.lstrip().partition("\n")[0]
    if markup_named_by(piece.path) or kind in (files.PARQUET, files.CONVERTED, files.UNREADABLE):
        return None
    is_meant = kind == files.COLUMNS or piece.kind == "named"
    format = (annotated.recognise if is_meant else annotated.recognise_at_the_top)(opening)
    if piece.columns and first_line.startswith("{") and first_line[1:].strip():
        format = annotated.FORMATS["jsonl"]
    if format and kind in (files.JSON, files.JSON_LINES, files.COLUMNS):
        return format if (kind == files.COLUMNS) != (format.name == "jsonl") else None
    return format


class _NoTextColumn(InputError):
    pass


def _require_text_column(content: Utf8File, columns: Columns) -> None:
    """A row may leave out a null text, but a file in which no early row has one is misread."""
    present: dict[str, None] = {}
    starts = annotated.FORMATS["jsonl"].document_start
    early = (data for _, data in content.cut(starts, 0, len(content.opening)))
    # The first line nearly always settles it, and saves opening the file again.
    for line in chain([content.opening.partition(b"\n")[0]], early):
        with suppress(InputError):
            row = jsonlines.load(line.decode("utf-8-sig", "replace"))
            has_words = any(type(row.get(name)) is list for name in ("sentences", "tokens"))
            if columns.text in row or (columns.text == "text" and has_words):
                return
            present |= dict.fromkeys(row)
    if present:
        cause = rows.missing_column(columns.text, columns.text_flag, list(present))
        raise _NoTextColumn(cause, content.path)
    if named_as(content.path) not in (files.JSON, files.JSON_LINES):
        raise _NoTextColumn("this begins with {, but not with a line of JSON", content.path)


def locate(piece: Piece, content: Utf8File) -> Iterator[Located | Aside]:
    """The documents of a piece of a text file, not yet parsed."""
    file = None
    if piece.kind == "other":
        yield piece.unusable("this is a pipe, a device, or a link to nowhere or in a loop")
        return
    is_meant = piece.columns and named_as(piece.path) in (files.JSON_LINES, files.COLUMNS)
    unusable = partial(Rejection, piece.path, None) if is_meant else piece.unusable
    try:
        if (file := TextFile.open(piece, content)) is not None:
            yield from file.documents()
        elif piece.start == 0:
            opening = content.opening.removeprefix(_BOM)
            yield (unusable if opening.strip() else piece.unusable)(_why_unknown(opening, piece))
    except _NoTextColumn as error:
        yield from [unusable(error.cause)] * (piece.start == 0)
    except InputError as error:
        if file is not None or piece.start == 0:  # a fault of the whole file counts once
            yield Rejection.of(error, piece.path, error.line)


def _why_unknown(opening: bytes, piece: Piece) -> str:
    if not opening.strip():
        return "the file is empty"
    if is_parquet(opening):
        return "this is Parquet, whose rows of text only `predict` and `prepare` take"
    if b"\0" in opening:
        return BINARY if named_as(piece.path) or piece.kind == "named" else "this is a binary file"
    if b"\r" in opening and b"\n" not in opening.rstrip():
        return "lines end in a bare carriage return; save the file with LF or CRLF"
    kind, found = named_as(piece.path), annotated.recognise_at_the_top(opening.decode("latin-1"))
    if kind and found:
        return f"the content is {found.described}, which does not match the file's extension"
    if opening.lstrip().startswith((b"[", b"{")):
        return "this looks like JSON, but not like JSON Lines with one document on each line"
    known = ", or ".join(format.described for format in annotated.FORMATS.values())
    advice = "only `predict` and `prepare` take raw text, and brat's needs its .ann beside it"
    if kind not in (files.TEXT, files.SPREADSHEET):
        advice = "raw text goes in .txt, .md, .html, .vtt, .srt, .csv or .tsv files"
        advice += ", or needs --markup" * bool(piece.columns and piece.kind == "named" and not kind)
    return f"the content is in no known format ({known}); {advice}"


def read_text(piece: Piece, content: Utf8File) -> Iterator[Record | Aside]:
    if piece.kind != "other" and (read := reader_from_the_top(piece, content)):
        yield from read(piece, content)
        return
    for item in locate(piece, content):
        if not isinstance(item, Located):
            yield item
            continue
        try:
            yield from rows.with_remark(item.parse(), piece.columns)
        except Exception as error:
            yield item.reject(error)


def reader_from_the_top(piece: Piece, content: Utf8File) -> Reader | None:
    """For the formats that cannot be entered in the middle. None leaves it to `locate`."""
    if piece.columns is None:
        return None
    path, kind = piece.path, named_as(piece.path)
    if kind == files.UNREADABLE:
        return _reject_unread
    if kind == files.CONVERTED:
        from coref_lib.formats.raw_text.converted import read_converted

        return read_converted
    opening = content.opening.decode("utf-8-sig", "replace")
    if kind == files.SPREADSHEET or _is_a_table_in_txt(path, opening, piece.columns):
        header = find_header(opening, piece.columns, path)
        return (
            partial(read_spreadsheet, header=header)
            if header
            else partial(_refuse, opening=opening)
        )
    if kind == files.TEXT:
        return partial(_read_whole, markup=markup_named_by(path))
    if kind != files.COLUMNS and is_json_array(opening, path):
        return read_array
    return None if kind or piece.kind != "named" else _by_content(path, opening, piece.columns)


def _is_a_table_in_txt(path: str, opening: str, columns: Columns) -> bool:
    """Excel saves "Unicode Text" so. Only a flag that names a column can mean that."""
    if ending(path).lower() != ".txt" or not columns.were_named:
        return False
    header, cells = find_header(opening, columns, path), opening.partition("\n")[0].split("\t")
    if header and (header.delimiter == "\t" or (header.line == 1 and are_labels(header.names))):
        return True
    # The user must then be told that it lacks the column.
    return len(cells) > 1 and all(cells) and are_labels(cells)


def _by_content(path: str, opening: str, columns: Columns) -> Reader | None:
    """For standard input, and for a file that was named and has no known ending."""
    if _ROW.match(opening) or annotated.recognise_at_the_top(opening):
        return None
    # In prose, too, the column's name may stand alone or between commas.
    header = find_header(opening, columns, path)
    if header and header.line == 1 and len(header.names) > 1 and are_labels(header.names):
        return partial(read_spreadsheet, header=header)
    if _PAGE.match(opening):
        return partial(_read_whole, markup=HTML)
    return partial(_read_whole, markup=None) if is_piped(path) or columns.markup else None


def is_one_text(piece: Piece, content: Utf8File) -> bool:
    return getattr(reader_from_the_top(piece, content), "func", None) is _read_whole


def _refuse(piece: Piece, content: Utf8File, opening: str) -> Iterator[Aside]:
    if piece.columns and piece.start == 0:
        yield piece.unusable(no_header(opening, piece.columns) if opening else "the file is empty")


def _reject_unread(piece: Piece, content: Utf8File) -> Iterator[Rejection]:
    if piece.start == 0:
        cause = (
            f"{ending(piece.path)} files cannot be read; save it as text, HTML, CSV, PDF or .docx"
        )
        yield Rejection(piece.path, None, cause, is_of_its_format=True)


def _read_whole(piece: Piece, content: Utf8File, markup: str | None) -> Iterator[Record | Aside]:
    if piece.start or piece.columns is None:
        return
    too_long = f"the text has more than {limits.TEXT_CHARACTERS:,} characters"
    try:
        data = content.whole(4 * limits.TEXT_CHARACTERS, too_long)
        if b"\0" in data:
            raise InputError(BINARY)
        row = {"id": piece.name, "text": (text := decode_exactly(data))}
        yield record_of(row, Columns(markup=piece.columns.markup or markup), str, piece.path)
    except InputError as error:
        yield Rejection.of(error, piece.path, error.line, piece.name)
        return
    if format := annotated.recognise_at_the_top(text[:10_000]):
        cause = f"this is read as a text; if it holds documents, end its name in .{format.name}"
        yield Remark(str(InputError(cause, piece.path)))
