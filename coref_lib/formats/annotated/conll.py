"""CoNLL-2012, and its relatives with fewer columns: LitBank, GUM and the scorers' test files."""

import re
from functools import lru_cache
from itertools import compress, count
from operator import not_

from coref_lib.documents.document import Coreference, Document, Span
from coref_lib.documents.treebank_notation import read_trees
from coref_lib.formats.annotated import conll_rows
from coref_lib.formats.annotated.conll_rows import (
    BEGIN,
    BLANK,
    BRACKETS,
    columns_of,
    numbered_sentences,
    parse_header,
    six_columns,
    stray_line,
)
from coref_lib.formats.annotated.format import (
    GOLD_MENTIONS,
    Format,
    OpenBrackets,
    Opening,
    RawDocument,
    genre_in,
)
from coref_lib.runtime.errors import InputError, quoted

_BRACKET = re.compile(r"\(([^()|\s]+)(\))?|([^()|\s]+)\)|\|")
_WITHIN = re.compile(r"(?<![^|])[0-9]+(?![^|])")  # a chain's number alone, inside its mention
_GUM_ID = re.compile(r"^[a-z]+-([0-9]+)(?:-.*)?$")


def _identify(raw: RawDocument) -> tuple[str, int | None]:
    header = BEGIN.search(raw.text)
    if header is None:
        raise InputError("there is no '#begin document' line before this one", line=1)
    name, part = parse_header(header[1])
    return name or raw.default_name(), part


@lru_cache(maxsize=1 << 14)
def _brackets_in(cell: str) -> tuple[list[str], list[tuple[str, bool, bool]]] | None:
    """The entities in the order of meeting them, and whether each bracket opens and closes."""
    if not BRACKETS.fullmatch(cell := _WITHIN.sub("|", cell)):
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
    distinct = {*cells} - BLANK
    within = {cell: found for cell in distinct if (found := _WITHIN.findall(cell))}
    if not (raw.needs_chains or within) and all(map(_brackets_in, distinct)):
        cells = []
    for word in compress(count(), map(not_, map(BLANK.__contains__, cells))):
        cell = cells[word]
        is_astray = cell in within and not all(map(brackets.is_open, within[cell]))
        if is_astray or (parsed := _brackets_in(cell)) is None:
            cause = f"the last column should hold chains such as (3) or '-', not {quoted(cell)}"
            raise InputError(cause, line=lines[word])
        entities, found = parsed if raw.needs_chains or within else ([], [])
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
    kept = list(map(sorted, chains.values())) if raw.needs_chains else []
    return Coreference(kept, gold_mentions=GOLD_MENTIONS in raw.text)


def _parse(raw: RawDocument) -> tuple[Document, Coreference]:
    name, part = _identify(raw)
    if not (sentences := numbered_sentences(raw.text)):
        return _parse_by_columns(raw, name, part)
    cells = [cell for sentence in sentences for cell in columns_of(sentence)[1][-1]]
    coreference = _read_chains(raw, cells, [line for lines, _ in sentences for line in lines])
    return conll_rows.document_of(sentences, name, part), coreference


def _parse_by_columns(
    raw: RawDocument, name: str, part: int | None
) -> tuple[Document, Coreference]:
    (words, tags, tree_bits, speakers, name_bits, chain_cells), lines, starts = six_columns(raw)
    constituents, names = None, []
    if raw.needs_syntax:
        constituents = read_trees(tree_bits, starts, lines, "parse tree")
        names = read_trees(name_bits, starts, lines, "named entity").data
    if len(words) > 1 and words[0] == name and set(words) == {name}:
        words = ["_"] * len(words)  # only the document's name and the chains are given
    has_speakers = not BLANK.issuperset(speakers)
    document = Document(
        name=name,
        part=part,
        words=words,
        sentence_starts=starts,
        tags=None if BLANK.issuperset(tags) else tags,
        constituents=constituents or None,
        names=names if names or constituents else None,
        speakers=["" if s in BLANK else s for s in speakers] if has_speakers else None,
        metadata=genre_in(name),
    )
    return document, _read_chains(raw, chain_cells, lines)


FORMAT = Format(
    name="conll",
    described="CoNLL-2012 with '#begin document'",
    recognise=lambda opening: BEGIN.search(opening) is not None,
    document_start=re.compile(rb"\n[ \t]*(?:\xef\xbb\xbf)?# ?begin document"),
    identify=_identify,
    parse=_parse,
    stray_line=stray_line,
)
