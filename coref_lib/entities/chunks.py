"""Cutting a text into chunks that can be read alone."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from coref_lib.documents.paragraphs import LIST_MARKER
from coref_lib.entities.cast import Cast
from coref_lib.entities.entity import Chunk, Edit
from coref_lib.entities.placing import Placed
from coref_lib.entities.rewriting.edits import edited

_LONGEST_HEADING = 12  # words, in plain text


def chunks_of(cast: Cast, edits: dict[int, Edit], most_words: int) -> list[Chunk]:
    """Together they are the text. Of the `edits`, each takes those that it needs."""
    placed, members = cast.placed, cast.members
    if not placed.text:
        return []
    cuts = [0, *(_cut_before(placed, word) for word in _first_words(placed, most_words))]
    held: list[list[int]] = [[] for _ in cuts]
    for member in sorted(range(len(members.spans)), key=members.heads.__getitem__):
        held[bisect_right(cuts, placed.starts.item(members.heads[member])) - 1].append(member)
    chunks = []
    for (start, end), own in zip(pairwise([*cuts, len(placed.text)]), held, strict=True):
        resolved = edited(placed.text, _needed(cast, own, edits), start, end)
        entities = dict.fromkeys(members.entities[own].tolist())
        named = (e for e in entities if cast.namings[e].name.kind in ("name", "noun"))
        names = list(dict.fromkeys(cast.names[entity] for entity in named))
        chunks.append(Chunk(start, end, placed.text[start:end], resolved, names))
    return chunks


def _needed(cast: Cast, held: list[int], edits: dict[int, Edit]) -> Iterator[Edit]:
    """For each entity, the first that can be made before the chunk has named it."""
    named = set()
    for member in held:
        entity = cast.members.entities.item(member)
        representative, name = cast.namings[entity]
        if entity not in named and member in edits:
            yield edits[member]
        if member in edits or member == representative or cast.members.kinds[member] == name.kind:
            named.add(entity)


def _first_words(placed: Placed, most_words: int) -> Iterator[int]:
    """Of each chunk but the first. A heading stays with what follows it."""
    size, has_a_body = 0, False
    for start, end in placed.document.sentences:
        first, last = placed.plain_bounds(start, end)
        words, is_heading = len(placed.plain[first:last].split()), _is_heading(placed, first, last)
        if has_a_body and (is_heading or size + words > most_words):
            yield start
            size, has_a_body = 0, False
        size += words
        has_a_body |= not is_heading or size > most_words


def _is_heading(placed: Placed, first: int, last: int) -> bool:
    """In plain text, a short paragraph that ends as no sentence does, or a line after #."""
    if placed.prose:
        return first in placed.prose.headings
    plain = placed.plain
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


def _cut_before(placed: Placed, word: int) -> int:
    """At the start of its line, if only an indent or the marks of a quotation come before it."""
    first = placed.plain_starts.item(word)
    cut = placed.prose.cut_before(first) if placed.prose else first
    gap = placed.text[placed.ends.item(word - 1) : cut]
    _, newline, indent = gap.rpartition("\n")
    return cut - len(indent) if newline and not indent.strip(" \t>") else cut
