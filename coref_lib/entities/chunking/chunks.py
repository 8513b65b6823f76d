"""A text's chunks, each with its place in the outline and the names that it needs."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from operator import itemgetter
from uuid import UUID, uuid5

from xxhash import xxh3_128_digest

from coref_lib.documents.offsets import OffsetMap
from coref_lib.entities.chunking.cuts import cuts_of
from coref_lib.entities.chunking.names import Names
from coref_lib.entities.chunking.outline import Outline
from coref_lib.entities.entities import Entities
from coref_lib.entities.results import Bounds, Chunk, Edit
from coref_lib.entities.rewriting.edits import edited
from coref_schemas.settings import Options

_LONGEST_HEADER = 2000  # characters; a longer one is a page's layout


def chunks_of(entities: Entities, names: Names, options: Options) -> Iterator[Chunk]:
    offsets, outline = entities.offsets, Outline(entities.offsets, entities.headings)
    document = f"{entities.document.id}\n{offsets.text}"
    title, own = outline.title, UUID(bytes=xxh3_128_digest(document.encode(errors="replace")))
    headings = {heading.word for heading in outline.headings}
    for start, end, body in cuts_of(offsets, headings, options.chunk_words, options.chunk_overlap):
        edits = names.needed(start, end)
        yield Chunk(
            start,
            end,
            offsets.text[start:end],
            _header(offsets, start) + _as_indexed(offsets, start, end, edits),
            names.mentioned(start, end),
            str(uuid5(own, f"{start}-{end}")),
            title,
            outline.above(body),
            edits,
        )


def _header(offsets: OffsetMap, start: int) -> str:
    """Of the innermost table in whose body a chunk starts."""
    tables = offsets.prose.layout.tables if offsets.prose else ()
    if not (number := bisect_right(tables, start - 1, key=itemgetter(0))):
        return ""
    first, body, end = tables[number - 1]
    is_in_body = start < end and not offsets.text[start:body].strip(" \t>")
    return (
        _as_indexed(offsets, first, body) if is_in_body and body - first <= _LONGEST_HEADER else ""
    )


def _as_indexed(offsets: OffsetMap, start: int, end: int, edits: Iterable[Edit] = ()) -> str:
    """Without front matter, scripts and the tags of templates."""
    unseen, changes = offsets.prose.layout.unseen if offsets.prose else (), list(edits)
    since, until = (bisect_right(unseen, at, key=itemgetter(1)) for at in (start, end))
    for first, last in unseen[since : until + 1]:
        if (first := max(first, start)) < (last := min(last, end)):
            changes.append(Edit(first, last, "", "", Bounds(first, last), None))
    return edited(
        offsets.text, sorted(changes, key=lambda edit: (edit.start, edit.end)), start, end
    )
