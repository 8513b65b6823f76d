"""Raw text as the rows of CSV or TSV, as spreadsheets and databases save them."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from coref_lib.documents import limits
from coref_lib.documents.document import Record
from coref_lib.documents.rejections import Rejection
from coref_lib.formats.jsonlines import NAME_FIELDS
from coref_lib.formats.pieces import Piece
from coref_lib.formats.rows import Columns, missing_column, name_in, record_of
from coref_lib.formats.utf8 import Utf8File, decode_exactly
from coref_lib.runtime.errors import InputError, counted

SPREADSHEET_ENDINGS = ".csv", ".tsv", ".tab"
_NO_DELIMITER = "\x1f"  # in a single column, a comma is part of the text
_DELIMITERS = _NO_DELIMITER + ",;\t|"
_LINES_ABOVE = 50  # such as a title
_AFTER_A_BARE_RETURN = re.compile(rb"(?<=\r)(?!\n)")


class SheetHeader(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def find_header(opening: str, columns: Columns) -> SheetHeader | None:
    """The first line that names the text column, in any letter case."""
    wanted = *NAME_FIELDS, columns.id or "id", columns.speaker, columns.group, columns.text
    known = {name.casefold(): name for name in wanted if name}
    for number, line in enumerate(islice(io.StringIO(opening, newline=""), _LINES_ABOVE), 1):
        for delimiter in (
            _DELIMITERS if columns.text.casefold() in line[:100_000].casefold() else ""
        ):
            cells = next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True))
            given = [cell.strip() for cell in cells]
            names = [
                n if known.get(n.casefold()) in given else known.get(n.casefold(), n) for n in given
            ]
            if columns.text in names:
                return SheetHeader(number, delimiter, _told_apart(names))
    return None


def _told_apart(names: list[str]) -> list[str]:
    uses, distinct = Counter[str](), []
    for name in names:
        uses[name] += 1
        distinct.append(f"{name}_{uses[name]}" if name and uses[name] > 1 else name)
    return distinct


def no_header(opening: str, columns: Columns) -> str:
    lines = [re.findall(r'[^,;\t|"]+', line) for line in opening.splitlines()[:5]]
    likeliest = next((cells for cells in lines if len(cells) > 1), lines[0])
    return missing_column(columns.text, "--text-column", likeliest)


class _Lines:
    """A file's lines, with count kept. One that is not UTF-8 costs only its own row."""

    def __init__(self, content: Utf8File) -> None:
        ended = (line for _, line in content.cut(re.compile(rb"\n(?=(?s:.))")))
        self._lines = (part for line in ended for part in _AFTER_A_BARE_RETURN.split(line) if part)
        self.number = self.offset = 0
        self.last = ""
        self.fault: InputError | None = None
        self._of_the_row: list[bytes] = []
        self._again: deque[bytes] = deque()
        self._given_back_up_to = 0

    def begin_row(self) -> None:
        self._of_the_row, self.fault = [], None

    def give_back_all_but_the_first(self) -> None:
        """No line is given back twice, which could take quadratic time."""
        later = self._of_the_row[1:]
        if self.number - len(later) >= self._given_back_up_to:
            self._again, self._given_back_up_to = deque(later), self.number
            self.number, self.offset = self.number - len(later), self.offset - sum(map(len, later))

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        data = self._again.popleft() if self._again else next(self._lines)
        self._of_the_row.append(data)
        self.number, self.offset = self.number + 1, self.offset + len(data)
        try:
            self.last = decode_exactly(data)
        except InputError as error:
            self.last, self.fault = data.decode(errors="replace"), error
        return self.last


def read_sheet(
    piece: Piece, content: Utf8File, header: SheetHeader
) -> Iterator[Record | Rejection]:
    """A quoted cell may hold line breaks, so each piece reads its way from the top."""
    assert piece.columns is not None
    csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_CHARACTERS))
    lines, count = _Lines(content), 0
    list(islice(lines, header.line))
    is_padded = f"{header.delimiter} " in lines.last
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=is_padded, strict=True)
    while piece.end is None or lines.offset < piece.end:
        first, offset, cells = lines.number + 1, lines.offset, None
        lines.begin_row()
        try:
            if (cells := _next_cells(reader, lines, header)) is None:
                return
            if lines.fault:
                raise lines.fault
            count += any(map(str.strip, cells))
            if piece.holds(offset) and any(map(str.strip, cells)):
                row, name = (
                    _row(header, cells, piece.columns.text),
                    partial(piece.default_name, count),
                )
                yield record_of(row, piece.columns, name, piece.path, offset)
        except Exception as error:
            if isinstance(error, InputError) and error.path:  # the whole file's
                raise
            if piece.holds(offset):
                given = name_in(dict(zip(header.names, cells or (), strict=False)), piece.columns)
                yield Rejection.of(error, piece.path, first, given)


def _next_cells(
    reader: Iterator[list[str]], lines: _Lines, header: SheetHeader
) -> list[str] | None:
    first = lines.number + 1
    try:
        cells = next(reader, None)
    except csv.Error as error:
        # Databases write TSV without quoting, so that a text may simply begin with a quotation.
        if lines.number > first or header.delimiter not in ("\t", _NO_DELIMITER):
            cause = f"the row's quotation marks do not pair up by line {lines.number:,} ({error})"
            lines.give_back_all_but_the_first()  # a mark left open has swallowed the next rows
            raise InputError(cause) from None
        cells = lines.last.rstrip("\r\n").split(header.delimiter)
    return cells


def _row(header: SheetHeader, cells: list[str], text_column: str) -> dict[str, str | None]:
    names = header.names
    cause = f"the row has {counted(len(cells), 'cells')} and the header {len(names)}"
    if len(cells) <= names.index(text_column):
        raise InputError(cause)
    if any(map(str.strip, cells[len(names) :])):
        raise InputError(f"{cause}; a text that has {header.delimiter!r} needs quotation marks")
    named = enumerate(zip(names, [*cells, *[None] * len(names)], strict=False), 1)
    return {name or f"column_{n}": cell for n, (name, cell) in named if name or cell}
