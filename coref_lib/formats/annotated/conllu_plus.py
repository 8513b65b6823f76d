"""CoNLL-U Plus, which declares its columns, with Universal Anaphora's chains in IDENTITY."""

import re
from collections.abc import Iterator
from dataclasses import replace

from coref_lib.documents.document import Coreference, Document, Span
from coref_lib.formats.annotated import conllu
from coref_lib.formats.annotated.format import Format, RawDocument, column_lines
from coref_lib.runtime.errors import InputError, quoted

_DECLARATION = re.compile(r"^#[ \t]*global\.columns[ \t]*=(.*)", re.MULTILINE)
_OF_CONLLU = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC".split()
_CHAINS = "IDENTITY"
_BRACKET = re.compile(r"\(([^()]*)|\)|([^()]+)")
_ENTITY = re.compile(r"(?:^|\|)EntityID=([^|]+)")
_MARKABLE = re.compile(r"(?:^|\|)MarkableID=([^|]+)")

Row = dict[str, str]


def _columns_in(text: str) -> list[str]:
    return found[1].split() if (found := _DECLARATION.search(text)) else []


def _rows(lines: list[str], columns: list[str]) -> Iterator[tuple[int, Row]]:
    """Published files part their cells by tabs or by spaces, and may leave out the last ones."""
    needed = 1 + max(columns.index(name) for name in ("FORM", _CHAINS) if name in columns)
    for number, line in enumerate(map(str.strip, lines)):
        if line and line[0] != "#":
            cells = re.split(r" *\t\s*", line) if "\t" in line else line.split()
            if not needed <= len(cells) <= len(columns):
                cause = f"the line has {len(cells)} columns where the file declares {len(columns)}"
                raise InputError(cause, line=number + 1)
            yield number, dict(zip(columns, cells, strict=False))


def _parse(raw: RawDocument) -> tuple[Document, Coreference]:
    lines, columns = column_lines(raw.text), _columns_in(raw.text) or _columns_in(raw.declarations)
    rows, count = list(_rows(lines, columns)), 0
    for number, row in rows:  # to CoNLL-U, where each sentence counts its words from 1
        count *= lines[number - 1].strip()[:1] not in ("", "#")
        cells = [row.get(name, "_") for name in _OF_CONLLU]
        if _is_a_word(row):
            count += 1
            if cells[0].isdecimal() and cells[6].isdecimal() and int(cells[6]):
                cells[6] = str(int(cells[6]) - int(cells[0]) + count)
            cells[0] = str(count)
        lines[number] = "\t".join(cells)
    document, coreference = conllu.FORMAT.parse(raw._replace(text="\n".join(lines)))
    if _CHAINS in columns and raw.needs_chains:
        coreference = replace(coreference, chains=_chains(rows), heads={})
    return document, coreference


def _is_a_word(row: Row) -> bool:
    return not re.fullmatch(r"[0-9]+[-.][0-9]+", row.get("ID", ""))


def _chains(rows: list[tuple[int, Row]]) -> list[list[Span]]:
    """The parts of a discontinuous markable become one span. What does not refer is left out."""
    entities: dict[str, dict[object, Span]] = {}
    opened: list[tuple[str, int, int]] = []
    words = 0
    for number, row in rows:
        start, words = words, words + _is_a_word(row)
        for bracket in _BRACKET.finditer("" if row[_CHAINS] in "_-" else row[_CHAINS]):
            if bracket[1] and _ENTITY.search(bracket[1]):
                opened.append((bracket[1], start, number))
            elif bracket[0] != ")" or not opened:
                cause = f"{quoted(row[_CHAINS])} neither opens a mention nor closes an open one"
                raise InputError(cause, line=number + 1)
            else:
                about, first, _ = opened.pop()
                entity, markable = _ENTITY.findall(about)[0], (*_MARKABLE.findall(about),)
                if first < words and not entity.endswith("-Pseudo"):
                    own, key = entities.setdefault(entity, {}), markable or (first, words)
                    own[key] = Span(own[key].start if key in own else first, words)
    if opened:
        raise InputError("a mention opens but never closes", line=opened[0][2] + 1)
    return [sorted(own.values()) for own in entities.values()]


FORMAT = Format(
    name="conllua",
    described="CoNLL-U Plus with '# global.columns'",
    recognise=lambda opening: "FORM" in (own := _columns_in(opening)) and own != _OF_CONLLU,
    document_start=conllu.FORMAT.document_start,
    identify=conllu.FORMAT.identify,
    parse=_parse,
    declarations=lambda opening: "\n".join(
        [*(it[0] for it in _DECLARATION.finditer(opening)), conllu.FORMAT.declarations(opening)]
    ),
)
