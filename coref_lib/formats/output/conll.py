"""Writing CoNLL-2012: a document's own text with new chains, or one from another format."""

import re
from collections.abc import Sequence
from itertools import compress, count, repeat
from operator import not_

from coref_lib.documents.document import Chains, Document, Phrase, Record
from coref_lib.formats.annotated.conll_rows import (
    BEGIN,
    LITBANK_FILLER,
    NAMES,
    cells_of,
    numbered_sentences,
    parse_header,
    sentences_in,
)
from coref_lib.formats.annotated.format import Bracketed, bracket_cells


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
    sentences = numbered_sentences(text) or sentences_in(lines)
    return [number - 1 for sentence, _ in sentences for number in sentence]


def _with_cell(line: str, cell: str | None, is_ud: bool) -> str:
    if line[-2:] in ("\t-", " -"):
        return line[:-1] + (cell or "-")
    kept, _, old = line.rpartition("\t")
    if kept.endswith(("*", ")")) and old and " " not in old and kept.count("\t") >= NAMES:
        return f"{kept}\t{cell or ('_' if is_ud else '-')}"  # as in most corpora
    line = line.rstrip(" \t")
    row = cells_of(line.lstrip(" \t"))
    kept = line[: -len(row[-1])] if row[-1] else line + "\t"
    blank = "" if row[4:-1] == LITBANK_FILLER else "_" if len(row) == 3 or is_ud else "-"
    return kept + (cell or blank)


def named(text: str, document: Document) -> str:
    """A nameless document took its file's name, and must keep it in any other file."""
    text = text.rstrip("\n") + "\n"
    begin = BEGIN.search(text)
    assert begin is not None
    if parse_header(begin[1])[0]:
        return text
    return f"{text[: begin.start()]}#begin document {header(document)}{text[begin.end() :]}"


def _cell(text: str) -> str:
    return re.sub(r"[ \t\r\n]", "_", text) or "_"


def _starred(phrases: Sequence[Phrase], count: int) -> list[str]:
    bits = ["*"] * count
    for label, start, end in phrases:
        bits[start] = f"({label}{bits[start]}"
        bits[end - 1] += ")"
    return bits


def as_conll(record: Record) -> str:
    document, count = record.document, len(record.document.words)
    chains = chain_cells(record.coreference.chains)
    trees = _starred(document.constituents, count) if document.constituents else ["-"] * count
    names = _starred(document.names or (), count)
    lines = [f"#begin document {header(document)}"]
    for start, end in document.sentences:
        for word in range(start, end):
            cells = (
                *(_cell(document.name), str(document.part or 0), str(word - start)),
                *(
                    _cell(document.words[word]),
                    _cell(document.tags[word]) if document.tags else "-",
                ),
                *(trees[word], "-", "-", "-"),
                _cell((document.speakers and document.speakers[word]) or "-"),
                *(names[word], chains.get(word, "-")),
            )
            lines.append("\t".join(cells))
        lines.append("")
    return "\n".join([*lines, "#end document\n"])
