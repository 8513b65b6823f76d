"""CoNLL-2012, and its relatives with fewer columns: LitBank, GUM and the scorers' test files."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress, count, repeat
from operator import not_

from coref_lib.documents import limits
from coref_lib.documents.document import Chains, Coreference, Document, Record, Span
from coref_lib.documents.trees import read_trees
from coref_lib.formats import numbered_columns
from coref_lib.formats.brackets import Bracketed, OpenBrackets, Opening, bracket_cells
from coref_lib.formats.numbered_columns import Sentence
from coref_lib.formats.raw import GOLD_MENTIONS, Format, RawDocument, column_lines, genre_in
from coref_lib.runtime.errors import InputError, quoted

_BEGIN = re.compile(r"^[ \t]*# ?begin document(.*)$", re.MULTILINE)
_END = re.compile(r"# ?end document")
_NAME_AND_PART = re.compile(r"(.*?);?\s*(?:(?<=[;\s])part\s+([0-9]{1,9}))?")
_BRACKET = re.compile(r"\(([^()|\s]+)(\))?|([^()|\s]+)\)|\|")
_BRACKETS = re.compile(r"(?:\([^()|\s]++\)?|[^()|\s]++\)|\|)++")
_GUM_ID = re.compile(r"^[a-z]+-([0-9]+)(?:-.*)?$")
_ALIGNED_CELL = re.compile(r"[^ \t]+")
_BLANK = frozenset(["-", "_", ""])
_LITBANK_FILLER = ["_"] * 8

_WORD_COLUMN = {2: 0, 3: 1, 4: 2}  # by the number of columns; otherwise the fourth
_TAG, _TREE, _SPEAKER, _NAMES = 4, 5, 9, 10
_READ = 3, _TAG, _TREE, _SPEAKER, _NAMES

Columns = tuple[Sequence[int], Sequence[Sequence[str]]]  # line numbers, and cells by column


def _identify(raw: RawDocument) -> tuple[str, int | None]:
    header = _BEGIN.search(raw.text)
    if header is None:
        raise InputError("there is no '#begin document' line before this one", line=1)
    name, part = parse_header(header[1])
    return name or raw.default_name(), part


def parse_header(text: str) -> tuple[str, int | None]:
    match = _NAME_AND_PART.fullmatch(" ".join(text[:10_000].split()))
    assert match is not None
    name = match[1][1:-1] if match[1].startswith("(") and match[1].endswith(")") else match[1]
    return name, None if match[2] is None else int(match[2])


def _cells(line: str) -> list[str]:
    cells = line.split("\t")
    if len(cells) == 1 or "" in cells or " " in line:
        # Tabs alone separate where a word holds a space; otherwise any run of blanks does.
        padded = " \t" in line or "\t " in line or "  " in line
        aligned = _ALIGNED_CELL.findall(line)
        cells = aligned if len(cells) == 1 or padded else [cell for cell in cells if cell]
    if cells[-1] == "_" and cells[4:] == _LITBANK_FILLER:
        cells.append("")  # LitBank leaves its last column empty
    return cells


def _is_a_row(line: str) -> bool:
    """Outside a document, a row shows that one has lost its first line. Other text is ignored."""
    *others, last = line.split() or [""]
    return bool(others) and (last in _BLANK or _BRACKETS.fullmatch(last) is not None)


def _stray_line(data: bytes) -> int | None:
    if data.startswith(b"#begin") and data[-64:].rstrip().endswith(b"#end document"):
        return None
    inside, first = False, None
    for number, text in enumerate(data.decode("utf-8-sig", "replace").split("\n"), 1):
        if (line := text.strip()).startswith("#"):
            inside = bool(_BEGIN.match(line)) or (inside and not _END.match(line))
        elif line and not inside:
            if _is_a_row(line):
                return None
            first = first or number
    return first


def _sentences(lines: list[str]) -> Iterator[Sentence]:
    numbers: list[int] = []
    rows: list[list[str]] = []
    inside = False
    for number, line in enumerate(lines, 1):
        line = line.strip(" \t")
        if line and (line[0] != "#" or (inside and "\t" in line and not _END.match(line))):
            if inside:
                numbers.append(number)
                rows.append(_cells(line))
            elif _is_a_row(line):
                raise InputError("this line is outside any '#begin document'", line=number)
            continue
        if _BEGIN.match(line):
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


def _columns(sentence: Sentence) -> Columns:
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
    is_whole = start <= end and text[end:].strip() == "#end document" and _BEGIN.match(text)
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


@lru_cache(maxsize=1 << 14)
def _brackets_in(cell: str) -> tuple[list[str], list[tuple[str, bool, bool]]] | None:
    """The entities in the order of meeting them, and whether each bracket opens and closes."""
    if not _BRACKETS.fullmatch(cell):
        return None
    found = [
        (_GUM_ID.sub(r"\1", opened or closed), bool(opened), bool(at_once or closed))
        for opened, at_once, closed in _BRACKET.findall(cell)
        if opened or closed
    ]
    # The reference scorer meets one-word mentions first, and the order of chains decides which of
    # them keeps a repeated span.
    return [entity for entity, *_ in sorted(found, key=lambda b: not all(b[1:]))], found


def _read_chains(raw: RawDocument, cells: list[str], lines: list[int]) -> Coreference:
    """Chains that are not needed may be broken, but a column of something else is refused."""
    chains: dict[str, list[Span]] = {}
    brackets = OpenBrackets()
    if not raw.needs_chains and all(map(_brackets_in, {*cells} - _BLANK)):
        cells = []
    for word in compress(count(), map(not_, map(_BLANK.__contains__, cells))):
        cell = cells[word]
        if (parsed := _brackets_in(cell)) is None:
            cause = f"the last column should hold chains such as (3) or '-', not {quoted(cell)}"
            raise InputError(cause, line=lines[word])
        entities, found = parsed if raw.needs_chains else ([], [])
        for entity in entities:
            if entity not in chains:
                chains[entity] = []
        for entity, opens, closes in found:
            if opens and closes:
                chains[entity].append(Span(word, word + 1))
            elif opens:
                brackets.open(entity, Opening(word, lines[word]))
            else:
                chains[entity].append(Span(brackets.close(entity, lines[word]).position, word + 1))
    brackets.finish()
    return Coreference(list(map(sorted, chains.values())), gold_mentions=GOLD_MENTIONS in raw.text)


def _numbered(text: str) -> list[Sentence] | None:
    if not numbered_columns.may_be_numbered(text):
        return None
    sentences = list(_sentences(column_lines(text)))
    if words := numbered_columns.without_other_nodes(sentences):
        lines = {number for numbers, _ in words for number in numbers}
        for number, row in (each for own in sentences for each in zip(*own, strict=True)):
            if number not in lines and row[-1] not in _BLANK:
                raise InputError("chains belong on words, and this line is none", line=number)
    return words


def _parse(raw: RawDocument) -> tuple[Document, Coreference]:
    name, part = _identify(raw)
    if not (sentences := _numbered(raw.text)):
        return _parse_by_columns(raw, name, part)
    cells = [cell for sentence in sentences for cell in _columns(sentence)[1][-1]]
    coreference = _read_chains(raw, cells, [line for lines, _ in sentences for line in lines])
    return numbered_columns.document_of(sentences, name, part), coreference


def _six_columns(raw: RawDocument) -> tuple[list[list[str]], list[int], list[int]]:
    """Words, tags, trees, speakers, names and chains; each word's line; each sentence's start."""
    body = _plain_body(raw.text)
    if body and raw.may_use_kernels:
        from coref_lib.formats.conll_bytes import columns_in

        if found := columns_in(body):
            return found
    six: list[list[str]] = [[] for _ in range(6)]
    lines: list[int] = []
    starts = []
    wanted = _READ if raw.needs_syntax else _READ[:1]
    table = body and _regular_table(body, wanted)
    for numbers, columns in table or map(_columns, list(_sentences(column_lines(raw.text)))):
        width, blank = len(columns), ["-"] * len(numbers)
        starts.append(len(lines))
        lines += numbers
        six[0] += columns[_WORD_COLUMN.get(width, 3)]
        for cells, column in zip(six[1:], wanted[1:], strict=False):
            cells += columns[column] if width > column + 1 else blank
        six[-1] += columns[-1]
    return six, lines, starts


def _parse_by_columns(
    raw: RawDocument, name: str, part: int | None
) -> tuple[Document, Coreference]:
    (words, tags, tree_bits, speakers, name_bits, chain_cells), lines, starts = _six_columns(raw)
    constituents, names = None, []
    if raw.needs_syntax:
        constituents = read_trees(tree_bits, starts, lines, "parse tree")
        names = read_trees(name_bits, starts, lines, "named entity").data
    if len(words) > 1 and words[0] == name and set(words) == {name}:
        words = ["_"] * len(words)  # only the document's name and the chains are given
    has_speakers = not _BLANK.issuperset(speakers)
    document = Document(
        name=name,
        part=part,
        words=words,
        sentence_starts=starts,
        tags=None if _BLANK.issuperset(tags) else tags,
        constituents=constituents or None,
        names=names if names or constituents else None,
        speakers=["" if s in _BLANK else s for s in speakers] if has_speakers else None,
        metadata=genre_in(name),
    )
    return document, _read_chains(raw, chain_cells, lines)


def header(document: Document) -> str:
    return f"({' '.join(document.name.split())}); part {document.part or 0:03d}"


def chain_cells(chains: Chains) -> dict[int, str]:
    mentions = (
        Bracketed(span.start, span.end - 1, str(entity))
        for entity, chain in enumerate(chains)
        for span in chain
    )
    return bracket_cells(mentions, "|")


def rewrite(record: Record) -> str:
    """The record's source text, with the record's chains."""
    lines = record.source.text.rstrip("\n").split("\n")
    cells = chain_cells(record.coreference.chains)
    numbers = _word_lines(record, lines)
    is_ud = record.document.heads is not None and not record.document.parser
    are_blank = map(str.endswith, map(lines.__getitem__, numbers), repeat(("\t-", " -")))
    for word in {*cells, *compress(count(), map(not_, are_blank))}:
        lines[numbers[word]] = _with_cell(lines[numbers[word]], cells.get(word), is_ud)
    return named("\n".join(lines), record.document)


def _word_lines(record: Record, lines: list[str]) -> list[int]:
    text, words = record.source.text, len(record.document.words)
    numbers = list(compress(count(), lines))[1:-1]  # if only the first and the last are comments
    if len(numbers) == words and lines[0][:1] == lines[-1][:1] == "#" and "\n " not in text:
        return numbers
    sentences = _numbered(text) or _sentences(lines)
    return [number - 1 for sentence, _ in sentences for number in sentence]


def _with_cell(line: str, cell: str | None, is_ud: bool) -> str:
    if line[-2:] in ("\t-", " -"):
        return line[:-1] + (cell or "-")
    kept, _, old = line.rpartition("\t")
    if kept.endswith(("*", ")")) and old and " " not in old and kept.count("\t") >= _NAMES:
        return f"{kept}\t{cell or ('_' if is_ud else '-')}"  # as in most corpora
    line = line.rstrip(" \t")
    row = _cells(line.lstrip(" \t"))
    kept = line[: -len(row[-1])] if row[-1] else line + "\t"
    blank = "" if row[4:-1] == _LITBANK_FILLER else "_" if len(row) == 3 or is_ud else "-"
    return kept + (cell or blank)


def named(text: str, document: Document) -> str:
    """A nameless document took its file's name, and must keep it in any other file."""
    text = text.rstrip("\n") + "\n"
    begin = _BEGIN.search(text)
    assert begin is not None
    if begin[1].strip():
        return text
    return f"{text[: begin.start()]}#begin document {header(document)}{text[begin.end() :]}"


FORMAT = Format(
    name="conll",
    described="CoNLL-2012 with '#begin document'",
    recognise=lambda opening: _BEGIN.search(opening) is not None,
    document_start=re.compile(rb"\n[ \t]*(?:\xef\xbb\xbf)?# ?begin document"),
    identify=_identify,
    parse=_parse,
    stray_line=_stray_line,
)
