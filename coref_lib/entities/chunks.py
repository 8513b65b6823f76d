"""Cutting a text into chunks that can be read alone."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from coref_lib.documents.offsets import LIST_MARKER, OffsetMap
from coref_lib.entities.entities import Entities
from coref_lib.entities.results import Bounds, Chunk, Edit
from coref_lib.entities.rewriting.edits import edited

_LONGEST_HEADING = 12  # words, in plain text
_LONGEST_ROW = 300  # words; a longer one is a page's layout


class _Unit(NamedTuple):
    """What no cut may part: a sentence, or a row of a table."""

    first: int  # its first word
    words: int
    is_heading: bool


def chunks_of(entities: Entities, edits: dict[int, Edit], most_words: int) -> list[Chunk]:
    """Together they are the text. Of the `edits`, each takes those that it needs."""
    offsets, members = entities.offsets, entities.members
    if not offsets.text:
        return []
    cuts = [0, *(_cut_before(offsets, word) for word in _first_words(offsets, most_words))]
    held: list[list[int]] = [[] for _ in cuts]
    for member in sorted(range(len(members.spans)), key=members.heads.__getitem__):
        held[bisect_right(cuts, offsets.starts.item(members.heads[member])) - 1].append(member)
    chunks = []
    for (start, end), own in zip(pairwise([*cuts, len(offsets.text)]), held, strict=True):
        changes = [*_needed(entities, own, edits), *_deletions(offsets, start, end)]
        changes.sort(key=lambda edit: (edit.start, edit.end))
        resolved = edited(offsets.text, changes, start, end)
        mentioned = dict.fromkeys(members.entities[own].tolist())
        named = (e for e in mentioned if entities.namings[e].name.kind in ("name", "noun"))
        names = list(dict.fromkeys(entities.names[entity] for entity in named))
        chunks.append(Chunk(start, end, offsets.text[start:end], resolved, names))
    return chunks


def _needed(entities: Entities, held: list[int], edits: dict[int, Edit]) -> Iterator[Edit]:
    """For each entity, the first that can be made before the chunk has named it."""
    named = set()
    for member in held:
        entity = entities.members.entities.item(member)
        representative, name = entities.namings[entity]
        if entity not in named and member in edits:
            yield edits[member]
        if (
            member in edits
            or member == representative
            or entities.members.kinds[member] == name.kind
        ):
            named.add(entity)


def _deletions(offsets: OffsetMap, start: int, end: int) -> Iterator[Edit]:
    """Of front matter and the tags of templates, which have no place in a search index."""
    directives = offsets.prose.directives if offsets.prose else ()
    since, until = (bisect_right(directives, at, key=itemgetter(1)) for at in (start, end))
    for first, last in directives[since : until + 1]:
        if (first := max(first, start)) < (last := min(last, end)):
            yield Edit(first, last, offsets.text[first:last], "", Bounds(first, last), None)


def _first_words(offsets: OffsetMap, most_words: int) -> Iterator[int]:
    """Of each chunk but the first. A heading stays with what follows it."""
    size, has_a_body = 0, False
    for first, words, is_heading in _units(offsets, most_words):
        if has_a_body and (is_heading or size + words > most_words):
            yield first
            size, has_a_body = 0, False
        size += words
        has_a_body |= not is_heading or size > most_words


def _units(offsets: OffsetMap, most_words: int) -> Iterator[_Unit]:
    def sentence(start: int, end: int) -> _Unit:
        first, last = offsets.plain_bounds(start, end)
        return _Unit(
            start, len(offsets.plain[first:last].split()), _is_heading(offsets, first, last)
        )

    for row, spans in groupby(offsets.document.sentences, lambda span: _row_of(offsets, span[0])):
        own = [sentence(*span) for span in spans]
        words = sum(unit.words for unit in own)
        is_whole = row and words <= max(most_words, _LONGEST_ROW)
        yield from [_Unit(own[0].first, words, False)] if is_whole else own


def _row_of(offsets: OffsetMap, word: int) -> tuple[int, int] | None:
    rows, at = offsets.prose.rows if offsets.prose else (), offsets.starts.item(word)
    number = bisect_right(rows, at, key=itemgetter(0)) - 1
    return rows[number] if number >= 0 and at < rows[number][1] else None


def _is_heading(offsets: OffsetMap, first: int, last: int) -> bool:
    """In plain text, a short paragraph that ends as no sentence does, or a line after #."""
    if offsets.prose:
        return first in offsets.prose.headings
    plain = offsets.plain
    if first and plain[first - 1] != "\n":
        return False
    if marker := LIST_MARKER.match(plain, first):
        return marker[0].startswith("#")
    before, after = (
        part.replace("\r", "")
        for part in (plain[max(first - 4, 0) : first], plain[last : last + 4])
    )
    stands_alone = (not first or before.endswith("\n\n")) and after.startswith("\n")
    is_short = len(plain[first:last].split()) <= _LONGEST_HEADING
    return stands_alone and is_short and plain[last - 1].isalnum()


def _cut_before(offsets: OffsetMap, word: int) -> int:
    """At the start of its line, if only an indent or the marks of a quotation come before it."""
    first = offsets.plain_starts.item(word)
    cut = offsets.prose.cut_before(first) if offsets.prose else first
    if (row := _row_of(offsets, word)) != _row_of(offsets, word - 1) and row:
        cut = min(cut, row[0])  # its first cells may be empty
    gap = offsets.text[offsets.ends.item(word - 1) : cut]
    _, newline, indent = gap.rpartition("\n")
    return cut - len(indent) if newline and not indent.strip(" \t>") else cut
