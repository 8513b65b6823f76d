"""CoNLL-U, as Universal Dependencies, CorefUD and GUM publish it."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise, repeat
from operator import itemgetter
from typing import NamedTuple
from urllib.parse import unquote

from coref_lib.documents import limits
from coref_lib.documents.document import (
    NODE_STEP,
    Coreference,
    Document,
    Record,
    Span,
    WordAnalysis,
)
from coref_lib.formats.annotated import corefud
from coref_lib.formats.annotated.format import (
    GOLD_MENTIONS,
    Format,
    RawDocument,
    column_lines,
    genre_in,
)
from coref_lib.mentions.tags import penn_tags
from coref_lib.runtime.errors import InputError, quoted
from coref_lib.runtime.memo import Memo

_NEWDOC = re.compile(r"^#[ \t]*newdoc(?:[ \t]+id[ \t]*=(.*)|[ \t]*$)", re.MULTILINE)
_WORD_LINE = re.compile(r"^[0-9]+(?:\t[^\t\n]*){9}", re.MULTILINE)
_OWN_COMMENT = re.compile(r"^#[ \t]*(?:newdoc|sent_id|global\.Entity)\b", re.MULTILINE)
_EMPTY_NODE = re.compile(r"[0-9]+\.([0-9]{1,2})")
_MULTIWORD = re.compile(r"[0-9]+-[0-9]+")
_PART = re.compile(r"\n# part = ([0-9]{1,9})\n")
_ENTITY = re.compile(rf"(?:^|\|)({corefud.ENTITY}|{corefud.OVERFLOW})=([^|]*)")
_ABOUT_ENTITIES = ("Entity=", f"{corefud.OVERFLOW}=", "SplitAnte=", "Split=", "Bridge=")
GIVEN_FORM = "GivenForm"  # our attribute for a word that CoNLL-U does not allow as it is
_GIVEN_FORM = re.compile(rf"(?:^|\|){GIVEN_FORM}=([^|]+)")
_COLUMNS = 10
_STAND_INS = {"root", "dep", "_"}


def _number(cell: str) -> int:
    """The value of an id or a head, or -1."""
    return int(cell) if cell.isdecimal() and len(cell) < 9 else 0 if cell == "_" else -1


_NUMBERS = Memo(_number, 1 << 12)


class _Layout(NamedTuple):
    """What is on which line. Lines are counted from 0 here."""

    word_lines: list[int]
    starts: list[int]
    comments: list[tuple[int, str]]  # each with the number of its sentence
    empty_nodes: list[tuple[int, int]]  # node and line

    def nodes(self) -> tuple[list[int], list[int]]:
        """Of words and empty nodes in order, and their lines."""
        nodes = list(range(0, len(self.word_lines) * NODE_STEP, NODE_STEP))
        if not self.empty_nodes:
            return nodes, self.word_lines
        every = sorted(
            [*zip(nodes, self.word_lines, strict=True), *self.empty_nodes], key=itemgetter(1)
        )
        return [node for node, _ in every], [line for _, line in every]


def _identify(raw: RawDocument) -> tuple[str, int | None]:
    newdoc = _NEWDOC.search(raw.text)
    name = ((newdoc and newdoc[1]) or "").strip() or raw.default_name()
    if (part := _PART.search(raw.text, 0, len(name) + 256)) and name.endswith(f"_{part[1]}"):
        return name.rpartition("_")[0], int(part[1])
    return name, None


def _require_columns(line: str, number: int) -> None:
    if (count := line.count("\t") + 1) != _COLUMNS:
        cause = f"the line has {count} tab-separated columns where CoNLL-U has {_COLUMNS}"
        raise InputError(cause, line=number + 1)


def _lay_out(lines: list[str]) -> _Layout:
    word_lines, starts, comments, empty_nodes = layout = _Layout([], [], [], [])
    in_sentence = 0
    for number, line in enumerate(lines):
        id = line.partition("\t")[0]
        if _NUMBERS[id] != in_sentence + 1:
            line = line.strip(" \t")
            id = line.partition("\t")[0]
        if _NUMBERS[id] == in_sentence + 1:
            if not in_sentence:
                starts.append(len(word_lines))
            word_lines.append(number)
            in_sentence += 1
        elif not line:
            in_sentence = 0
        elif line[0] == "#":
            comments.append((len(starts) - bool(in_sentence), line[1:]))
        else:
            _require_columns(line, number)
            if empty := _EMPTY_NODE.fullmatch(id):
                # Those that open a sentence sort after those that closed the one before.
                shift = int(empty[1]) + (0 if in_sentence else NODE_STEP // 2)
                empty_nodes.append(((len(word_lines) - 1) * NODE_STEP + shift, number))
            elif not _MULTIWORD.fullmatch(id):
                cause = f"expected word {in_sentence + 1}, found {quoted(id)}"
                raise InputError(cause, line=number + 1)
    return layout


def _cells(lines: list[str], word_lines: list[int]) -> list[str]:
    """Those of all words, one line after another."""
    rows = [lines[number].strip(" \t") for number in word_lines]
    if {*map(str.count, rows, repeat("\t"))} - {_COLUMNS - 1}:
        for row, number in zip(rows, word_lines, strict=True):
            _require_columns(row, number)
    return "\t".join(rows).split("\t") if rows else []


def _read_heads(cells: list[str], layout: _Layout) -> list[int]:
    """Each word's governor as an offset in the document, checked to form trees."""
    import numpy as np

    count, given = len(cells), np.fromiter(map(_NUMBERS.__getitem__, cells), np.int64, len(cells))
    lengths = np.diff([*layout.starts, count])
    sizes = np.repeat(lengths, lengths)

    def refuse(faulty: np.ndarray, cause: Callable[[int], str]) -> None:
        if faulty.any():
            word = int(faulty.argmax())
            raise InputError(cause(word), line=layout.word_lines[word] + 1)

    refuse(
        (given < 0) | (given > sizes),
        lambda w: f"the head {quoted(cells[w])} is not a word of this sentence of {sizes[w]}",
    )
    heads = np.where(given > 0, np.repeat(layout.starts, lengths) + given - 1, -1)
    # Each round doubles the distance to the ancestor; the last place stands for all roots' parent.
    above, depths = np.append(heads, -1), np.append(np.ones(count, np.int64), 0)
    for _ in range(int(lengths.max()).bit_length()):
        depths, above = depths + depths[above], above[above]
    refuse(
        np.bincount(above[above >= 0], minlength=1) > 0, lambda _: "the dependencies form a cycle"
    )
    too_deep = f"the dependency tree is more than {limits.TREE_DEPTH:,} levels deep"
    refuse(depths > limits.TREE_DEPTH, lambda _: too_deep)
    return heads.tolist()


def _read_entities(raw: RawDocument, lines: list[str], layout: _Layout) -> corefud.EntityReader:
    declared = corefud.DECLARATION.search(raw.text) or corefud.DECLARATION.search(raw.declarations)
    nodes, numbers = layout.nodes()
    reader = corefud.EntityReader(declared[1] if declared else None, nodes)
    overflows = corefud.OVERFLOW in raw.text
    for position, number in enumerate(numbers if raw.needs_chains else ()):
        if overflows or "Entity=" in lines[number]:
            for name, value in _ENTITY.findall(lines[number].strip(" \t").rpartition("\t")[2]):
                reader.read(name, value, position, number + 1)
    return reader


def _parse(raw: RawDocument) -> tuple[Document, Coreference]:
    name, part = _identify(raw)
    lines = column_lines(raw.text)
    layout, metadata, speaker_of = _lay_out(lines), genre_in(name), {}
    cells = _cells(lines, layout.word_lines)
    words, upos, xpos, feats, governors, relations = (
        cells[n::_COLUMNS] for n in (1, 3, 4, 5, 6, 7)
    )
    if GIVEN_FORM in raw.text:
        given = map(_GIVEN_FORM.search, cells[_COLUMNS - 1 :: _COLUMNS])
        words = [unquote(own[1]) if own else word for own, word in zip(given, words, strict=True)]
    heads = _read_heads(governors, layout) if words and raw.needs_syntax else []
    for sentence, comment in layout.comments:
        key, _, value = comment.partition("=")
        if (key := key.strip()) == "speaker":
            speaker_of[sentence] = value.strip()
        elif key.startswith("meta::"):
            metadata[key.removeprefix("meta::")] = value.strip()
    speakers: list[str] = []
    for sentence, (start, end) in enumerate(pairwise([*layout.starts, len(words)])):
        speakers += [speaker_of.get(sentence, "")] * (end - start)
    tags = penn_tags(words, upos, xpos, feats, relations)
    parsed = not are_stand_ins(relations, upos)
    is_tagged = any(tag != "_" for tag in tags) and (parsed or {*upos, *xpos} != {"X", "_"})
    document = Document(
        name=name,
        part=part,
        words=words,
        sentence_starts=layout.starts,
        tags=tags if is_tagged else None,
        heads=heads if parsed and raw.needs_syntax else None,
        relations=relations if parsed else None,
        speakers=speakers if any(speakers) else None,
        metadata=metadata,
        morphology=partial(morphology_in, raw.text),
    )
    coreference = _read_entities(raw, lines, layout).finish()
    return document, replace(coreference, gold_mentions=GOLD_MENTIONS in raw.text)


def morphology_in(text: str) -> list[WordAnalysis]:
    """Of a document that has been read without an error."""
    lines = column_lines(text)
    cells = _cells(lines, _lay_out(lines).word_lines)
    return list(map(WordAnalysis, *(cells[n::_COLUMNS] for n in (2, 3, 5))))


class TreebankLayers(NamedTuple):
    """What a parser learns from besides a document's syntax."""

    spaced: list[bool]  # whether each word follows a space
    paragraph_starts: list[int]
    entity_types: dict[Span, str]


def _spacing(lines: list[str], layout: _Layout, in_a_token: bool) -> list[bool]:
    """Whether each word follows a space. `in_a_token` holds inside a multiword token."""
    spaced, joined_until = [True], 0
    for number in layout.word_lines:
        id, *_, misc = lines[number].strip(" \t").split("\t")
        above = lines[number - 1].strip(" \t").split("\t")
        if _MULTIWORD.fullmatch(above[0]):
            joined_until, token_misc = _NUMBERS[above[0].partition("-")[2]], above[-1]
        if _NUMBERS[id] == joined_until:
            joined_until, misc = 0, token_misc
        spaced.append(in_a_token if joined_until else "SpaceAfter=No" not in misc)
    return spaced[:-1]


def spacing_in(text: str) -> list[bool]:
    """For reading. French "du" is "de" and "le", which must not be run together."""
    return _spacing(lines := column_lines(text), _lay_out(lines), in_a_token=True)


def treebank_layers(text: str) -> TreebankLayers:
    """Of a document that has been read without an error."""
    layout = _lay_out(lines := column_lines(text))
    spaced = _spacing(lines, layout, in_a_token=False)
    opened = (n for n, comment in layout.comments if comment.lstrip().startswith("newpar"))
    starts = [layout.starts[sentence] for sentence in opened if sentence < len(layout.starts)]
    types = _read_entities(RawDocument(text, str), lines, layout).types
    return TreebankLayers(spaced, starts, {s: t for s, t in types.items() if t})


def rewrite(record: Record) -> str:
    """The record's source text, with the record's chains."""
    lines = record.source.text.rstrip("\n").split("\n")
    nodes, numbers = _lay_out(lines).nodes()
    ids = corefud.EntityIds.like_those_in(record.source.text)
    cells = corefud.entity_cells(record.coreference, nodes, ids.prefix)
    names = [name for name in _ABOUT_ENTITIES if name in record.source.text]
    stale = [position for name in names for position, n in enumerate(numbers) if name in lines[n]]
    for position in {*cells, *stale}:
        columns, _, misc = lines[numbers[position]].strip(" \t").rpartition("\t")
        kept = [a for a in misc.split("|") if a != "_" and not a.startswith(_ABOUT_ENTITIES)]
        entity = [f"Entity={cells[position]}"] if position in cells else []
        lines[numbers[position]] = f"{columns}\t{'|'.join(entity + kept) or '_'}"
    kept = [line for line in lines if line[:1] != "#" or not corefud.DECLARATION.match(line)]
    text = named("\n".join(kept), record.document)
    newdoc = _NEWDOC.search(text)
    assert newdoc is not None
    return f"{text[: newdoc.end()]}\n{ids.declaration}{text[newdoc.end() :]}"


def named(text: str, document: Document) -> str:
    """A nameless document took its file's name, and must keep it in any other file."""
    text = text.rstrip() + "\n\n"
    newdoc, line = _NEWDOC.search(text), f"# newdoc id = {document.name}"
    if newdoc is None:
        return f"{line}\n{text}"
    if (newdoc[1] or "").strip():
        return text
    return text[: newdoc.start()] + line + text[newdoc.end() :]


def are_stand_ins(relations: list[str], universal_tags: list[str]) -> bool:
    """Whether a file's trees only fill their columns, so that the text is still to be parsed."""
    if not _STAND_INS.issuperset(relations):
        return False
    return "dep" in relations or "root" not in relations or {*universal_tags} == {"X"}


FORMAT = Format(
    name="conllu",
    described="CoNLL-U with 10 tab-separated columns",
    recognise=lambda opening: bool(_OWN_COMMENT.search(opening) or _WORD_LINE.search(opening)),
    document_start=re.compile(rb"\n(?:\xef\xbb\xbf)?#[ \t]*newdoc(?:[ \t]+id\b|[ \t\r]*\n)"),
    identify=_identify,
    parse=_parse,
    declarations=lambda opening: found[0] if (found := corefud.DECLARATION.search(opening)) else "",
)
