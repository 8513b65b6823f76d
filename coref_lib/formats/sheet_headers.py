"""The header of CSV or TSV: its line, its delimiter and the names of the columns."""

import csv
import io
import re
from collections import Counter
from typing import NamedTuple

from coref_lib.formats.jsonlines import NAME_FIELDS
from coref_lib.formats.pieces import ending
from coref_lib.formats.rows import Columns, missing_column
from coref_lib.formats.utf8 import BINARY

NO_DELIMITER = "\x1f"  # in a single column, a comma is part of the text
_DELIMITERS = NO_DELIMITER + ",;\t|"
_LINES_ABOVE = 50  # such as a title
_LONGEST = 100_000  # characters of a header
_SENTENCE = re.compile(r"\w \w+ \w+\.$")
_WELL_QUOTED = re.compile(r'(?:(?:"(?:[^"]|"")*+(?:"|\Z)|[^"\t\r\n]*+)(?:[\t\r\n]|\Z))*+')


class SheetHeader(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    has_quoting: bool


def find_header(opening: str, columns: Columns, path: str) -> SheetHeader | None:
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
            return SheetHeader(number, delimiter, _told_apart(names), has_quoting)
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
    return missing_column(columns.text, "--text-column", likeliest)
