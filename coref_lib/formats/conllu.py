"""CoNLL-U, as Universal Dependencies, CorefUD and GUM publish it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from coref_lib import limits
from coref_lib.document import NODE_STEP, Coreference, Document, Record
from coref_lib.errors import InputError, quoted
from coref_lib.formats import corefud
from coref_lib.formats.raw import GOLD_MENTIONS, Format, RawDocument, column_lines, genre_in
from coref_lib.formats.tags import penn_tags

_NEWDOC = re.compile(r"^#[ \t]*newdoc(?:[ \t]+id[ \t]*=(.*)|[ \t]*$)", re.MULTILINE)
_WORD_LINE = re.compile(r"^[0-9]+(?:\t[^\t\n]*){9}", re.MULTILINE)
_OWN_COMMENT = re.compile(r"^#[ \t]*(?:newdoc|sent_id|global\.Entity)\b", re.MULTILINE)
_EMPTY_NODE = re.compile(r"[0-9]+\.([0-9]{1,2})")
_MULTIWORD = re.compile(r"[0-9]+-[0-9]+")
_ENTITY = re.compile(r"(?:^|\|)Entity=([^|]*)")
_ABOUT_ENTITIES = ("Entity=", "SplitAnte=", "Split=", "Bridge=")
_MISC = 9


class _Sentence(NamedTuple):
    comments: dict[str, str]
    words: list[list[str]]
    word_lines: list[int]
    nodes: list[tuple[int, int, str]]  # of words and empty nodes: node, line and MISC


def _identify(raw: RawDocument) -> tuple[str, int | None]:
    newdoc = _NEWDOC.search(raw.text)
    return ((newdoc and newdoc[1]) or "").strip() or raw.default_name(), None


def _sentences(lines: list[str]) -> Iterator[_Sentence]:
    sentence, offset = _Sentence({}, [], [], []), 0
    for number, line in enumerate([*lines, ""], 1):
        line = line.strip(" \t")
        if not line:
            if sentence.nodes:
                yield sentence
                sentence = _Sentence({}, [], [], [])
            continue
        if line[0] == "#":
            key, _, value = line[1:].partition("=")
            sentence.comments[key.strip()] = value.strip()
            continue
        cells = line.split("\t")
        if len(cells) != 10:
            cause = f"the line has {len(cells)} tab-separated columns where CoNLL-U has 10"
            raise InputError(cause, line=number)
        expected = str(len(sentence.words) + 1)
        if cells[0] == expected:
            sentence.words.append(cells)
            sentence.word_lines.append(number)
            sentence.nodes.append((offset * NODE_STEP, number, cells[_MISC]))
            offset += 1
        elif empty := _EMPTY_NODE.fullmatch(cells[0]):
            # Those that open a sentence sort after those that closed the one before.
            shift = int(empty[1]) + (0 if sentence.words else NODE_STEP // 2)
            sentence.nodes.append(((offset - 1) * NODE_STEP + shift, number, cells[_MISC]))
        elif not _MULTIWORD.fullmatch(cells[0]):
            raise InputError(f"expected word {expected}, found {quoted(cells[0])}", line=number)


def _read_heads(cells: tuple[str, ...], offset: int, lines: list[int]) -> list[int]:
    """Each word's governor as an offset in the document, checked to form a tree."""
    heads = []
    for cell, line in zip(cells, lines, strict=True):
        head = int(cell) if cell.isdecimal() and len(cell) < 9 else 0 if cell == "_" else -1
        if not 0 <= head <= len(cells):
            cause = f"the head {quoted(cell)} is no word of this sentence of {len(cells)}"
            raise InputError(cause, line=line)
        heads.append(head)
    depths = [0] + [-1] * len(heads)
    for word in range(1, len(depths)):
        path: list[int] = []
        above = word
        while depths[above] < 0 and len(path) <= len(heads):
            path.append(above)
            above = heads[above - 1]
        if depths[above] < 0:
            raise InputError("the dependencies form a cycle", line=lines[above - 1])
        for depth, below in enumerate(reversed(path), depths[above] + 1):
            depths[below] = depth
    if max(depths) > limits.TREE_DEPTH:
        cause = f"the dependency tree is more than {limits.TREE_DEPTH:,} levels deep"
        raise InputError(cause, line=lines[0])
    return [offset + head - 1 if head else -1 for head in heads]


def _read_entities(raw: RawDocument, nodes: list[tuple[int, int, str]]) -> Coreference:
    declared = corefud.DECLARATION.search(raw.text) or corefud.DECLARATION.search(raw.declarations)
    reader = corefud.EntityReader(declared[1] if declared else None, [node[0] for node in nodes])
    for position, (_, line, misc) in enumerate(nodes):
        if "Entity=" in misc:
            for value in _ENTITY.findall(misc):
                reader.read(value, position, line)
    return replace(reader.finish(), gold_mentions=GOLD_MENTIONS in raw.text)


def _parse(raw: RawDocument) -> tuple[Document, Coreference]:
    name, _ = _identify(raw)
    words: list[str] = []
    tags: list[str] = []
    relations: list[str] = []
    speakers: list[str] = []
    heads: list[int] = []
    starts: list[int] = []
    nodes: list[tuple[int, int, str]] = []
    metadata = genre_in(name)
    for sentence in _sentences(column_lines(raw.text)):
        nodes += sentence.nodes
        for key, value in sentence.comments.items():
            if key.startswith("meta::"):
                metadata[key.removeprefix("meta::")] = value
        if not sentence.words:
            continue
        _, forms, _, upos, xpos, feats, governors, labels, _, _ = zip(*sentence.words, strict=True)
        starts.append(len(words))
        heads += _read_heads(governors, len(words), sentence.word_lines)
        words += forms
        tags += penn_tags(upos, xpos, feats)
        relations += labels
        speakers += [sentence.comments.get("speaker", "")] * len(forms)
    parsed = any(relation != "_" for relation in relations)
    document = Document(
        name=name,
        words=words,
        sentence_starts=starts,
        tags=tags if any(tag != "_" for tag in tags) else None,
        heads=heads if parsed else None,
        relations=relations if parsed else None,
        speakers=speakers if any(speakers) else None,
        metadata=metadata,
    )
    return document, _read_entities(raw, nodes)


def rewrite(record: Record) -> str:
    """The record's source text, with the record's chains."""
    lines = record.source.text.rstrip("\n").split("\n")
    nodes = [node for sentence in _sentences(lines) for node in sentence.nodes]
    cells = corefud.entity_cells(record.coreference, [node[0] for node in nodes])
    for position, (_, line, misc) in enumerate(nodes):
        if position in cells or any(key in misc for key in _ABOUT_ENTITIES):
            kept = [a for a in misc.split("|") if a != "_" and not a.startswith(_ABOUT_ENTITIES)]
            entity = [f"Entity={cells[position]}"] if position in cells else []
            columns = lines[line - 1].strip(" \t").rpartition("\t")[0]
            lines[line - 1] = f"{columns}\t{'|'.join(entity + kept) or '_'}"
    kept = [line for line in lines if not corefud.DECLARATION.match(line)]
    text = named("\n".join(kept), record.document)
    newdoc = _NEWDOC.search(text)
    assert newdoc is not None
    return (
        f"{text[: newdoc.end()]}\n{corefud.declaration(record.coreference)}{text[newdoc.end() :]}"
    )


def named(text: str, document: Document) -> str:
    """A nameless document took its file's name, and must keep it in any other file."""
    text = text.rstrip() + "\n\n"
    newdoc, line = _NEWDOC.search(text), f"# newdoc id = {document.name}"
    if newdoc is None:
        return f"{line}\n{text}"
    if (newdoc[1] or "").strip():
        return text
    return text[: newdoc.start()] + line + text[newdoc.end() :]


FORMAT = Format(
    name="conllu",
    recognise=lambda opening: bool(_OWN_COMMENT.search(opening) or _WORD_LINE.search(opening)),
    document_start=re.compile(rb"\n(?:\xef\xbb\xbf)?#[ \t]*newdoc(?:[ \t]+id\b|[ \t\r]*\n)"),
    identify=_identify,
    parse=_parse,
    declarations=lambda opening: found[0] if (found := corefud.DECLARATION.search(opening)) else "",
)
