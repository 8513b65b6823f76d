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
from coref_lib.documents.batches import Rejection
from coref_lib.documents.document import Record
from coref_lib.formats.annotated.jsonlines import NAME_FIELDS
from coref_lib.formats.files import BINARY, Columns, Piece, Utf8File, decode_exactly, ending
from coref_lib.formats.raw_text.rows import missing_column, name_in, record_of
from coref_lib.runtime.errors import InputError, counted

NO_DELIMITER = "\x1f"  # in a single column, a comma is part of the text
_DELIMITERS = NO_DELIMITER + ",;\t|"
_LINES_ABOVE = 50  # such as a title
_LONGEST = 100_000  # characters of a header
_SENTENCE = re.compile(r"\w \w+ \w+\.$")
_WELL_QUOTED = re.compile(r'(?:(?:"(?:[^"]|"")*+(?:"|\Z)|[^"\t\r\n]*+)(?:[\t\r\n]|\Z))*+')
_AFTER_A_BARE_RETURN = re.compile(rb"(?<=\r)(?!\n)")


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    has_quoting: bool


def find_header(opening: str, columns: Columns, path: str) -> Header | None:
    """The first row of the table, if it names the text column in any letter case."""
    wanted = *NAME_FIELDS, columns.id or "id", columns.speaker, columns.group, columns.text
    known = {name.casefold(): name for name in wanted if name}
    lines = io.StringIO(opening, newline="").readlines()
    for number, line in enumerate(lines[:_LINES_ABOVE], 1):
        for delimiter in _DELIMITERS if columns.text.casefold() in line.casefold() else "":
            given = _cells(line, delimiter)
            names = [
                n if known.get(n.casefold()) in given else known.get(n.casefold(), n) for n in given
            ]
            if columns.text not in names:
                continue
            *above, _, below = (_cells(it, delimiter) for it in [*lines, ""][: number + 1])
            if not _is_the_top(given, above) or _is_data(given, below, names.index(columns.text)):
                return None
            is_tsv = delimiter == "\t" or (len(names) == 1 and ending(path).lower() == ".tsv")
            has_quoting = not (is_tsv and _has_bare_quotation_marks(lines[number - 1 :]))
            return Header(number, delimiter, _told_apart(names), has_quoting)
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line[:_LONGEST]], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _width(cells: list[str]) -> int:
    return max((number for number, cell in enumerate(cells, 1) if cell), default=0)


def _is_the_top(cells: list[str], above: list[list[str]]) -> bool:
    """A title is narrower than its table, or a blank line sets it off."""
    widest = max(map(_width, above), default=0)
    if widest < min(_width(cells), 2):
        return True
    return are_labels(cells) and (widest < _width(cells) or not _width(above[-1]))


def _is_data(cells: list[str], below: list[str], column: int) -> bool:
    """As the first row is in a table without a header, where the name is one of the values."""
    is_repeated = below != cells and below[column : column + 1] == [cells[column]]
    return is_repeated or (any(map(str.isdecimal, cells)) and any(map(_SENTENCE.search, cells)))


def are_labels(names: list[str]) -> bool:
    return all(re.fullmatch(r"(?!\d+$)[\w.-]*\w( \w+)?|", name.strip()) for name in names)


def _has_bare_quotation_marks(lines: list[str]) -> bool:
    """Databases write a row to a line, and a quotation mark as it stands in the text."""
    whole = lines[:-1] if lines[1:] and lines[-1][-1] not in "\r\n" else lines
    is_a_row_to_a_line = len({line.count("\t") for line in whole if line.strip()}) == 1
    return is_a_row_to_a_line and not _WELL_QUOTED.fullmatch("".join(lines))


def _told_apart(names: list[str]) -> list[str]:
    uses, distinct = Counter[str](), []
    for name in names:
        uses[name] += 1
        distinct.append(f"{name}_{uses[name]}" if name and uses[name] > 1 else name)
    return distinct


def no_header(opening: str, columns: Columns) -> str:
    if "\0" in opening:
        return BINARY
    lines = [re.findall(r'[^,;\t|"]+', line) for line in opening.splitlines()[:5]]
    likeliest = next((cells for cells in lines if len(cells) > 1), lines[0])
    if columns.text in likeliest:
        return f"the first row holds data; add a header above it, with a column {columns.text!r}"
    return missing_column(columns.text, columns.text_flag, likeliest)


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

    def are_rows(self, header: Header) -> bool:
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


def read_spreadsheet(
    piece: Piece, content: Utf8File, header: Header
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
                row = _row(header, cells, piece.columns.text)
                name = partial(piece.default_name, count)
                yield record_of(row, piece.columns, name, piece.path, offset, first)
        except Exception as error:
            if isinstance(error, InputError) and error.path:  # the whole file's
                raise
            if piece.holds(offset):
                given = name_in(dict(zip(header.names, cells or (), strict=False)), piece.columns)
                yield Rejection.of(error, piece.path, first, given)


def _next_cells(reader: Iterator[list[str]], lines: _Lines, header: Header) -> list[str] | None:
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


def _row(header: Header, cells: list[str], text_column: str) -> dict[str, str | None]:
    names = header.names
    cause = f"the row has {counted(len(cells), 'cells')} and the header {len(names)}"
    if len(cells) <= names.index(text_column):
        raise InputError(cause)
    if any(map(str.strip, cells[len(names) :])):
        raise InputError(f"{cause}; a text that has {header.delimiter!r} needs quotation marks")
    named = enumerate(zip(names, [*cells, *[None] * len(names)], strict=False), 1)
    return {name or f"column_{n}": cell for n, (name, cell) in named if name or cell}
