"""CoNLL-2012, and its relatives with fewer columns: LitBank, GUM and the scorers' test files."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from coref_lib.documents import limits
from coref_lib.documents.document import Chains, Coreference, Document, Phrase, Record, Span
from coref_lib.formats import numbered_columns
from coref_lib.formats.brackets import Bracketed, OpenBrackets, Opening, bracket_cells
from coref_lib.formats.numbered_columns import Sentence
from coref_lib.formats.raw import GOLD_MENTIONS, Format, RawDocument, column_lines, genre_in
from coref_lib.formats.trees import read_phrases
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


def _regular_table(text: str) -> list[Columns] | None:
    """A short cut for a document as programs write it; None where a line needs a closer look."""
    opening, _, rest = text.partition("\n")
    body, end, closing = rest.rpartition("\n#end document")
    is_plain = "\n#" not in body and body[:1] not in "#\n" and not closing.strip()
    if (
        not (end and is_plain and _BEGIN.match(opening))
        or len(text) > limits.COLUMN_LINE_CHARACTERS
    ):
        return None
    table: list[Columns] = []
    line = 2
    for block in body.removesuffix("\n").split("\n\n"):
        cells, count = block.split(), block.count("\n") + 1
        width, tabs = len(cells) // count, block.count("\t")
        # Every line must begin with the document's name, and have a cell between any two tabs.
        if width < 5 or width * count != len(cells) or cells[::width].count(cells[0]) != count:
            return None
        if tabs not in (0, len(cells) - count) or block.count(f"\n{cells[0]}") != count - 1:
            return None
        table.append((range(line, line + count), [cells[n::width] for n in range(width)]))
        line += count + 1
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
    for word, cell in enumerate(cells):
        if cell in _BLANK:
            continue
        if (parsed := _brackets_in(cell)) is None:
            cause = f"the last column should hold chains such as (3) or '-', not {quoted(cell)}"
            raise InputError(cause, line=lines[word])
        entities, found = parsed if raw.needs_chains else ([], [])
        for entity in entities:
            chains.setdefault(entity, [])
        for entity, opens, closes in found:
            if opens:
                brackets.open(entity, Opening(word, lines[word]))
            if closes:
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


def _parse_by_columns(
    raw: RawDocument, name: str, part: int | None
) -> tuple[Document, Coreference]:
    words: list[str] = []
    tags: list[str] = []
    speakers: list[str] = []
    chain_cells: list[str] = []
    lines: list[int] = []
    starts: list[int] = []
    constituents: list[Phrase] = []
    names: list[Phrase] = []
    table = _regular_table(raw.text) or map(_columns, list(_sentences(column_lines(raw.text))))
    for numbers, columns in table:
        offset, width, blank = len(words), len(columns), ["-"] * len(numbers)
        starts.append(offset)
        lines += numbers
        words += columns[_WORD_COLUMN.get(width, 3)]
        chain_cells += columns[-1]
        tags += columns[_TAG] if width > _TAG + 1 else blank
        speakers += columns[_SPEAKER] if width > _SPEAKER + 1 else blank
        if width > _TREE + 1 and raw.needs_syntax:
            constituents += read_phrases(columns[_TREE], offset, numbers, "parse tree")
        if width > _NAMES + 1 and raw.needs_syntax:
            names += read_phrases(columns[_NAMES], offset, numbers, "named entity")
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
    numbers = [number for number, line in enumerate(lines) if line and line[0] != "#"]
    if len(numbers) != len(record.document.words) or "\n " in record.source.text:
        sentences = _numbered(record.source.text) or _sentences(lines)
        numbers = [number - 1 for sentence, _ in sentences for number in sentence]
    is_ud = record.document.heads is not None and not record.document.parser
    for word, number in enumerate(numbers):
        line = lines[number]
        if line[-2:] in ("\t-", " -"):
            if word in cells:
                lines[number] = line[:-1] + cells[word]
            continue
        line = line.rstrip(" \t")
        row = _cells(line.lstrip(" \t"))
        kept = line[: -len(row[-1])] if row[-1] else line + "\t"
        blank = "" if row[4:-1] == _LITBANK_FILLER else "_" if len(row) == 3 or is_ud else "-"
        lines[number] = kept + cells.get(word, blank)
    return named("\n".join(lines), record.document)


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
