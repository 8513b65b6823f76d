"""Which reader a file gets, where a job takes raw text."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from coref_lib import formats
from coref_lib.documents import limits
from coref_lib.documents.document import Record
from coref_lib.documents.rejections import Aside, PassedOver, Rejection
from coref_lib.formats.json_arrays import is_json_array, read_array
from coref_lib.formats.pieces import Piece, ending, is_named_as_text, is_piped
from coref_lib.formats.rows import Columns, record_of
from coref_lib.formats.spreadsheets import SPREADSHEET_ENDINGS, find_header, no_header, read_sheet
from coref_lib.formats.utf8 import Utf8File, decode_exactly
from coref_lib.markup.languages import MARKUP_OF_ENDING
from coref_lib.markup.prose import HTML
from coref_lib.runtime.errors import InputError

Reader = Callable[[Piece, Utf8File], Iterator[Record | Aside]]

_PAGE = re.compile(r"(?is)\s*(<\?xml.*?>\s*|<!--.*?-->\s*){0,3}<(!doctype html|html|head|body)\b")
_ROW = re.compile(r'\s*\{[ \t]*"')


def reader_from_the_top(piece: Piece, content: Utf8File) -> Reader | None:
    """For the formats that cannot be entered in the middle. None leaves it to text_files.py."""
    if piece.columns is None:
        return None
    path, opening = piece.path, content.opening.decode("utf-8-sig", "replace")
    if not is_named_as_text(path) and is_json_array(opening, path):
        return read_array
    if formats.recognise(opening):
        return None
    if is_named_as_text(path):
        return partial(_read_whole, markup=MARKUP_OF_ENDING.get(ending(path).lower()))
    header = find_header(opening, piece.columns)
    if ending(path).lower() in SPREADSHEET_ENDINGS and not _ROW.match(opening):
        return partial(read_sheet, header=header) if header else partial(_refuse, opening=opening)
    if not is_piped(path) or _ROW.match(opening):
        return None
    # In prose, too, the column's name may stand alone or between commas.
    if header and header.line == 1 and len(header.names) > 1 and _are_labels(header.names):
        return partial(read_sheet, header=header)
    return partial(_read_whole, markup=HTML if _PAGE.match(opening) else None)


def is_one_text(piece: Piece, content: Utf8File) -> bool:
    return getattr(reader_from_the_top(piece, content), "func", None) is _read_whole


def _are_labels(names: list[str]) -> bool:
    return all(re.fullmatch(r"[\w.-]*\w( \w+)?|", name) for name in names)


def _refuse(piece: Piece, content: Utf8File, opening: str) -> Iterator[Rejection | PassedOver]:
    if piece.columns and piece.start == 0:
        yield piece.unusable(no_header(opening, piece.columns) if opening else "the file is empty")


def _read_whole(
    piece: Piece, content: Utf8File, markup: str | None
) -> Iterator[Record | Rejection]:
    if piece.start or piece.columns is None:
        return
    too_long = f"the text has more than {limits.TEXT_CHARACTERS:,} characters"
    try:
        data = content.whole(4 * limits.TEXT_CHARACTERS, too_long)
        if b"\0" in data:
            raise InputError("this is a binary file, or UTF-16 without a byte order mark")
        row = {"id": piece.name, "text": decode_exactly(data)}
        yield record_of(row, Columns(markup=markup or piece.columns.markup), str, piece.path)
    except InputError as error:
        yield Rejection.of(error, piece.path, error.line, piece.name)
