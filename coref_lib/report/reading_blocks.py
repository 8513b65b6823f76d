"""How the reading page sets a text: in paragraphs, headings, lists, rows and blocks of code."""

import re
from collections.abc import Iterator
from textwrap import dedent

import numpy as np

from coref_lib.documents.offsets import OffsetMap, paragraph_of_each_word
from coref_lib.entities.entities import Entities
from coref_lib.markup.prose import MARKDOWN, Prose
from coref_schemas.stored import Json

_NUMBERED = re.compile(r"[ \t>]*([0-9]{1,9})[.)]")
_FENCES = re.compile(r"\A\s*(?:```|~~~).*\n|\n[ \t>]*(?:`{3,}|~{3,})\s*\Z")


def block_starts(offsets: OffsetMap) -> list[int]:
    """The first word of each paragraph, or of each sentence where there is no text."""
    if not offsets.is_exact:
        return list(offsets.document.sentence_starts)
    return np.flatnonzero(np.diff(paragraph_of_each_word(offsets.document), prepend=-1)).tolist()


def blocks_of(entities: Entities, starts: list[int]) -> list[Json]:
    """One for each start, which is empty for a plain paragraph. Those with `code` have no words."""
    offsets, prose = entities.offsets, entities.offsets.prose
    headings = entities.headings if offsets.is_exact else []
    levels = {heading.word: max(heading.level, 1) for heading in headings}
    blocks: list[Json] = [{"heading": levels[word]} if word in levels else {} for word in starts]
    if prose is None:
        return blocks
    for word, block in zip(starts, blocks, strict=True):
        if prose.quoted[offsets.plain_starts[word]]:
            block["isQuoted"] = True
    placed = [*zip(offsets.starts[starts].tolist(), blocks, strict=True), *_code(prose)]
    placed.sort(key=lambda each: each[0])
    around = _containers(prose, [place for place, _ in placed])
    return [
        block | {"within": within} if within else block
        for (_, block), within in zip(placed, around, strict=True)
    ]


def _code(prose: Prose) -> Iterator[tuple[int, Json]]:
    for start, end in prose.layout.code if prose.markup == MARKDOWN else ():
        lines = "\n".join(prose.given[start:end].splitlines())
        yield start, {"code": dedent(_FENCES.sub("", lines))}


def _containers(prose: Prose, places: list[int]) -> Iterator[list[Json]]:
    """The lists' items and the tables' rows around each place, the outermost first."""
    items = ((start, end, _item(prose, start)) for start, end in prose.layout.items)
    rows = ((start, end, {"kind": "row"}) for start, end in prose.layout.rows)
    waiting = sorted([*items, *rows], key=lambda each: (-each[0], each[1]))
    around: list[tuple[int, Json]] = []
    for place in places:
        while waiting and waiting[-1][0] <= place:
            _, end, container = waiting.pop()
            around.append((end, container | {"id": len(waiting)}))
        around = [(end, container) for end, container in around if place < end]
        yield [container for _, container in around]


def _item(prose: Prose, start: int) -> Json:
    numbered = _NUMBERED.match(prose.given, start)
    return {"kind": "ol", "number": int(numbered[1])} if numbered else {"kind": "ul"}
