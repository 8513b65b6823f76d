"""Between `#begin document` lines, a word's number and then the word, as in CoNLL-U and SemEval."""

import re
from collections.abc import Sequence
from dataclasses import replace

from coref_lib.documents.document import Document
from coref_lib.formats import conllu
from coref_lib.formats.raw import RawDocument

Sentence = tuple[list[int], list[list[str]]]  # line numbers, and the cells of each line

_FIRST_ROW = re.compile(r"^[ \t]*([^#\s]\S*)[ \t]+\S+[ \t]+\S+[ \t]+\S", re.MULTILINE)
_NO_WORD = re.compile(r"[0-9]+[-.][0-9]+")  # a multiword token, or an empty node
_HEAD, _RELATION = 6, 7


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
