"""The rows of CoNLL-2012 and of its relatives, cut into cells and gathered into columns."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace

from coref_lib.documents import limits
from coref_lib.documents.document import Document
from coref_lib.formats.annotated import conllu
from coref_lib.formats.annotated.format import RawDocument, column_lines
from coref_lib.runtime.errors import InputError

Sentence = tuple[list[int], list[list[str]]]  # line numbers, and the cells of each line

_FIRST_ROW = re.compile(r"^[ \t]*([^#\s]\S*)[ \t]+\S+[ \t]+\S+[ \t]+\S", re.MULTILINE)
_NO_WORD = re.compile(r"[0-9]+[-.][0-9]+")  # a multiword token, or an empty node
_HEAD, _RELATION = 6, 7
BEGIN = re.compile(r"^[ \t]*# ?begin document(.*)$", re.MULTILINE)
_NAME_AND_PART = re.compile(r"(.*?);?\s*(?:(?<=[;\s])part\s+([0-9]{1,9}))?")
_END = re.compile(r"# ?end document")
BRACKETS = re.compile(r"(?:\([^()|\s]++\)?|[^()|\s]++\)|\|)++")
_ALIGNED_CELL = re.compile(r"[^ \t]+")
BLANK = frozenset(["-", "_", ""])
LITBANK_FILLER = ["_"] * 8
_WORD_COLUMN = {2: 0, 3: 1, 4: 2}  # by the number of columns; otherwise the fourth
_SAMPLE, _SAMPLED_LINES = 1 << 12, 20
_ID = re.compile(r"[0-9]")
_TAG, _TREE, _SPEAKER, NAMES = 4, 5, 9, 10
_READ = 3, _TAG, _TREE, _SPEAKER, NAMES
Columns = tuple[Sequence[int], Sequence[Sequence[str]]]  # line numbers, and cells by column


def may_be_numbered(text: str) -> bool:
    row = _FIRST_ROW.search(text, 0, 1 << 16)
    return row is not None and row[1][0] in "01"


def without_other_nodes(sentences: Sequence[Sentence]) -> list[Sentence] | None:
    """Just the words. None unless the first column counts them and the second is no number."""
    kept: list[Sentence] = []
    for numbers, rows in sentences:
        words = [n for n, row in enumerate(rows) if not _NO_WORD.fullmatch(row[0])]
        first = rows[words[0]][0] == "1" if words else 0
        if any(rows[n][0] != str(id) or len(rows[n]) < 4 for id, n in enumerate(words, first)):
            return None
        kept += [([numbers[n] for n in words], [rows[n] for n in words])] * bool(words)
    return kept if any(not row[1].isdecimal() for _, rows in kept for row in rows) else None


def document_of(sentences: Sequence[Sentence], name: str, part: int | None) -> Document:
    """It is read as CoNLL-U, line for line. Other columns than that format's are left out."""
    rows = [row for _, own in sentences for row in own]
    has_syntax = all(
        len(row) > _RELATION + 1 and row[_HEAD].isdecimal() and not row[_RELATION].isdecimal()
        for row in rows
    )
    lines = [""] * sentences[-1][0][-1]
    for numbers, own in sentences:
        for id, (number, row) in enumerate(zip(numbers, own, strict=True), 1):
            cells = row[1 : _RELATION + 1] if has_syntax else [row[1], *"______"]
            lines[number - 1] = "\t".join([str(id), *cells, "_", "_"])
        lines[numbers[0] : numbers[-1]] = [line or "#" for line in lines[numbers[0] : numbers[-1]]]
    document, _ = conllu.FORMAT.parse(RawDocument("\n".join(lines), lambda: name))
    return replace(document, part=part)


def parse_header(text: str) -> tuple[str, int | None]:
    """The name is empty where the header has none, or underscores in its place."""
    match = _NAME_AND_PART.fullmatch(" ".join(text[:10_000].split()))
    assert match is not None
    name = match[1][1:-1] if match[1].startswith("(") and match[1].endswith(")") else match[1]
    return name if name.strip("(_); ") else "", None if match[2] is None else int(match[2])


def cells_of(line: str) -> list[str]:
    cells = line.split("\t")
    if len(cells) == 1 or "" in cells or " " in line:
        # Tabs alone separate where a word holds a space; otherwise any run of blanks does.
        padded = " \t" in line or "\t " in line or "  " in line
        aligned = _ALIGNED_CELL.findall(line)
        cells = aligned if len(cells) == 1 or padded else [cell for cell in cells if cell]
    if cells[-1] == "_" and cells[4:] == LITBANK_FILLER:
        cells.append("")  # LitBank leaves its last column empty
    return cells


def _is_a_row(line: str) -> bool:
    """Outside a document, a row shows that one has lost its first line. Other text is ignored."""
    *others, last = line.split() or [""]
    return bool(others) and (last in BLANK or BRACKETS.fullmatch(last) is not None)


def stray_line(data: bytes) -> int | None:
    if data.startswith(b"#begin") and data[-64:].rstrip().endswith(b"#end document"):
        return None
    inside, first = False, None
    for number, text in enumerate(data.decode("utf-8-sig", "replace").split("\n"), 1):
        if (line := text.strip()).startswith("#"):
            inside = bool(BEGIN.match(line)) or (inside and not _END.match(line))
        elif line and not inside:
            if _is_a_row(line):
                return None
            first = first or number
    return first


def sentences_in(lines: list[str]) -> Iterator[Sentence]:
    numbers: list[int] = []
    rows: list[list[str]] = []
    inside = False
    for number, line in enumerate(lines, 1):
        line = line.strip(" \t")
        if line and (line[0] != "#" or (inside and "\t" in line and not _END.match(line))):
            if inside:
                numbers.append(number)
                rows.append(cells_of(line))
            elif _is_a_row(line):
                raise InputError("this line is outside any '#begin document'", line=number)
            continue
        if BEGIN.match(line):
            inside = True
        elif _END.match(line):
            inside = False
        elif line:
            continue
        if rows:
            yield numbers, rows
            numbers, rows = [], []
    if inside:
        cause = "'#end document' is missing; is the file cut short?"
        raise InputError(cause, line=len(lines) - (not lines[-1]))


def columns_of(sentence: Sentence) -> Columns:
    numbers, rows = sentence
    widths = list(map(len, rows))
    usual = max(set(widths), key=lambda width: (widths.count(width), width))
    if usual < 2 or widths.count(usual) < len(widths):
        odd = next((i for i, width in enumerate(widths) if width != usual), 0)
        cause = f"the line has {widths[odd]} columns where its sentence has {max(usual, 2)}"
        raise InputError(cause, line=numbers[odd])
    return numbers, list(zip(*rows, strict=True))


def _plain_body(text: str) -> str | None:
    """What is between the first line and the last, if the document is as programs write it."""
    start, end = text.find("\n") + 1, text.rfind("\n#end document")
    is_whole = start <= end and text[end:].strip() == "#end document" and BEGIN.match(text)
    return text[start:end] if is_whole and len(text) <= limits.COLUMN_LINE_CHARACTERS else None


def _regular_table(body: str, wanted: Sequence[int]) -> list[Columns] | None:
    """A short cut without kernels; None where a line needs a closer look. Of the columns, only
    the last and those that are wanted have their cells."""
    if "\n#" in body or body[:1] in "#\n":
        return None
    table: list[Columns] = []
    line = 2
    for block in body.removesuffix("\n").split("\n\n"):
        cells, rows = block.split(), block.count("\n") + 1
        width, tabs = len(cells) // rows, block.count("\t")
        # Every line must begin with the document's name, and have a cell between any two tabs.
        if width < 5 or width * rows != len(cells) or cells[::width].count(cells[0]) != rows:
            return None
        if tabs not in (0, len(cells) - rows) or block.count(f"\n{cells[0]}") != rows - 1:
            return None
        columns: list[Sequence[str]] = [()] * width
        for column in (*wanted[: bisect(wanted, width - 1)], width - 1):
            columns[column] = cells[column::width]
        table.append((range(line, line + rows), columns))
        line += rows + 1
    return table


def numbered_sentences(text: str) -> list[Sentence] | None:
    if not may_be_numbered(text):
        return None
    sentences = list(sentences_in(column_lines(text)))
    if words := without_other_nodes(sentences):
        lines = {number for numbers, _ in words for number in numbers}
        for number, row in (each for own in sentences for each in zip(*own, strict=True)):
            if number not in lines and row[-1] not in BLANK:
                raise InputError("this line has chains, but is not a word", line=number)
    return words


def _early_word_column(text: str) -> int | None:
    """CoNLL-2012 has a name and numbers before the word. A column there that reads as words is."""
    begin = BEGIN.search(text)
    start = begin.end() if begin else 0
    lines = text[start : start + _SAMPLE].split("\n")[1:-1][:_SAMPLED_LINES]
    rows = [cells_of(line.strip(" \t")) for line in lines if line.strip() and line[0] != "#"]
    width = min(map(len, rows), default=0)
    for column in range(_WORD_COLUMN.get(width, 3) if width > 2 else 0):
        words = {row[column] for row in rows if not _ID.search(row[column])}
        if len(words) > 1 and 2 * len(words) > len({row[column] for row in rows}):
            return column
    return None


def six_columns(raw: RawDocument) -> tuple[list[list[str]], list[int], list[int]]:
    """Words, tags, trees, speakers, names and chains; each word's line; each sentence's start."""
    body = _plain_body(raw.text)
    early = _early_word_column(raw.text)
    if body and raw.may_use_kernels and early is None:
        from coref_lib.formats.annotated.conll_bytes import columns_in

        if found := columns_in(body):
            return found
    six: list[list[str]] = [[] for _ in range(6)]
    lines: list[int] = []
    starts = []
    wanted = _READ if raw.needs_syntax else _READ[:1]
    table = body and early is None and _regular_table(body, wanted)
    for numbers, columns in table or map(columns_of, list(sentences_in(column_lines(raw.text)))):
        width, blank = len(columns), ["-"] * len(numbers)
        starts.append(len(lines))
        lines += numbers
        six[0] += columns[_WORD_COLUMN.get(width, 3) if early is None else min(early, width - 2)]
        for cells, column in zip(six[1:], wanted[1:], strict=False):
            cells += columns[column] if width > column + 1 and early is None else blank
        six[-1] += columns[-1]
    return six, lines, starts
