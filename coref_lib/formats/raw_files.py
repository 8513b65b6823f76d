"""Which reader a file gets, where a job takes raw text."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from coref_lib import formats
from coref_lib.documents import limits
from coref_lib.documents.batches import Aside, Rejection, Remark
from coref_lib.documents.document import Record
from coref_lib.formats import pieces
from coref_lib.formats.json_arrays import is_json_array, read_array
from coref_lib.formats.pieces import Piece, ending, is_piped, markup_named_by, named_as
from coref_lib.formats.rows import Columns, record_of
from coref_lib.formats.sheet_headers import are_labels, find_header, no_header
from coref_lib.formats.spreadsheets import read_sheet
from coref_lib.formats.utf8 import BINARY, Utf8File, decode_exactly
from coref_lib.markup.prose import HTML
from coref_lib.runtime.errors import InputError

Reader = Callable[[Piece, Utf8File], Iterator[Record | Aside]]

_PAGE = re.compile(r"(?is)\s*(<\?xml.*?>\s*|<!--.*?-->\s*){0,3}<(!doctype html|html|head|body)\b")
_ROW = re.compile(r'\s*\{[ \t]*"')


def reader_from_the_top(piece: Piece, content: Utf8File) -> Reader | None:
    """For the formats that cannot be entered in the middle. None leaves it to text_files.py."""
    if piece.columns is None:
        return None
    path, kind = piece.path, named_as(piece.path)
    if kind == pieces.UNREADABLE:
        return _reject_unread
    opening = content.opening.decode("utf-8-sig", "replace")
    if kind == pieces.SHEET or _is_a_sheet_in_txt(path, opening, piece.columns):
        header = find_header(opening, piece.columns, path)
        return partial(read_sheet, header=header) if header else partial(_refuse, opening=opening)
    if kind == pieces.TEXT:
        return partial(_read_whole, markup=markup_named_by(path))
    if kind != pieces.COLUMNS and is_json_array(opening, path):
        return read_array
    return None if kind or piece.kind != "named" else _by_content(path, opening, piece.columns)


def _is_a_sheet_in_txt(path: str, opening: str, columns: Columns) -> bool:
    """Excel saves "Unicode Text" so. Only a flag that names a column can mean that."""
    if ending(path).lower() != ".txt" or not columns.were_named:
        return False
    header, cells = find_header(opening, columns, path), opening.partition("\n")[0].split("\t")
    if header and (header.delimiter == "\t" or (header.line == 1 and are_labels(header.names))):
        return True
    return (
        len(cells) > 1 and all(cells) and are_labels(cells)
    )  # to be told that it lacks the column


def _by_content(path: str, opening: str, columns: Columns) -> Reader | None:
    """For standard input, and for a file that was named and has no known ending."""
    if _ROW.match(opening) or formats.recognise_at_the_top(opening):
        return None
    # In prose, too, the column's name may stand alone or between commas.
    header = find_header(opening, columns, path)
    if header and header.line == 1 and len(header.names) > 1 and are_labels(header.names):
        return partial(read_sheet, header=header)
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
        cause = f"{ending(piece.path)} files cannot be read; save it as text, Markdown, HTML or CSV"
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
    if format := formats.recognise_at_the_top(text[:10_000]):
        cause = f"this is read as a text; if it holds documents, end its name in .{format.name}"
        yield Remark(str(InputError(cause, piece.path)))
