"""Raw text as the rows of CSV or TSV, as spreadsheets and databases save them."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice

from coref_lib.documents import limits
from coref_lib.documents.batches import Rejection
from coref_lib.documents.document import Record
from coref_lib.formats.pieces import Piece
from coref_lib.formats.rows import name_in, record_of
from coref_lib.formats.sheet_headers import NO_DELIMITER, SheetHeader
from coref_lib.formats.utf8 import Utf8File, decode_exactly
from coref_lib.runtime.errors import InputError, counted

_AFTER_A_BARE_RETURN = re.compile(rb"(?<=\r)(?!\n)")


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

    def are_rows(self, header: SheetHeader) -> bool:
        """Whether each of this row's several lines would be a whole row of TSV by itself."""
        lines = [line for line in self._of_the_row if line.strip()]
        widths = {line.count(b"\t") + 1 if line[:1] != b"\t" else 0 for line in lines}
        return header.delimiter == "\t" and len(lines) > 1 and widths == {len(header.names)}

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
    reader = csv.reader(
        lines,
        delimiter=header.delimiter,
        quoting=csv.QUOTE_MINIMAL if header.has_quoting else csv.QUOTE_NONE,
        skipinitialspace=is_padded,
        strict=True,
    )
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
                yield record_of(row, piece.columns, name, piece.path, offset, first)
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
        if lines.number > first or header.delimiter not in ("\t", NO_DELIMITER):
            cause = f"the row's quotation marks do not pair up by line {lines.number:,} ({error})"
            lines.give_back_all_but_the_first()  # a mark left open has swallowed the next rows
            raise InputError(cause) from None
        cells = lines.last.rstrip("\r\n").split(header.delimiter)
    if lines.are_rows(header):
        cause = f"a quotation mark joins this row with those up to line {lines.number:,}"
        lines.give_back_all_but_the_first()
        raise InputError(f"{cause}; save the table as CSV, or as TSV with quoted cells")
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
