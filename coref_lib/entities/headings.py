"""The headings of a text, by its markup or else by their look."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from coref_lib.documents.offsets import LIST_MARKER, OffsetMap
from coref_lib.markup.prose import HTML, Prose

SHOWN = 300  # characters of a heading, which every chunk below it repeats
_LONGEST = 12  # words, in plain text
_SEVERAL = 3
_AROUND_CODE = re.compile(r"</?(?:code|kbd|samp|tt|var|span)\b[^<>]*>|`")
_PERMALINKS = " ¶#🔗\u200b"
_SECTION = re.compile(r"\d+(?:\.\d+)+\.? +[A-Z]")


class Heading(NamedTuple):
    word: int
    level: int
    text: str


def headings_of(offsets: OffsetMap) -> list[Heading]:
    if offsets.prose:
        return list(_marked_up(offsets, offsets.prose))
    found = list(_in_plain_text(offsets))
    return _on_pages(found) if "\f" in offsets.plain else found


def _on_pages(found: list[Heading]) -> list[Heading]:
    """In a PDF, running heads and tables' cells stand alone too."""
    if sum(bool(_SECTION.match(heading.text)) for heading in found) >= _SEVERAL:
        return [heading for heading in found if heading is found[0] or _SECTION.match(heading.text)]
    uses = Counter(heading.text for heading in found)
    return [heading for heading in found if uses[heading.text] < _SEVERAL]


def _marked_up(offsets: OffsetMap, prose: Prose) -> Iterator[Heading]:
    for first, level in sorted(prose.headings.items()):
        if (word := int(offsets.plain_starts.searchsorted(first))) < len(offsets.starts):
            length = len(prose.text[first : first + SHOWN].partition("\n\n")[0])
            text = _AROUND_CODE.sub("", prose.with_its_code(first, first + length))
            text = html.unescape(text) if prose.markup == HTML else text
            yield Heading(word, level, _without_permalink(" ".join(text.split()))[:SHOWN])


def _without_permalink(text: str) -> str:
    return text if re.search(r"\b[CF]#$", text) else text.rstrip(_PERMALINKS)


def _in_plain_text(offsets: OffsetMap) -> Iterator[Heading]:
    """A line after #, or a short one that is numbered as a section or ends as no sentence does."""
    plain = offsets.plain
    for start, end in offsets.document.sentences:
        first, last = offsets.plain_bounds(start, end)
        if first and plain[first - 1] not in "\n\f":
            continue
        line, newline, _ = plain[first : first + SHOWN].partition("\n")
        if marker := LIST_MARKER.match(line):
            if marker[0].startswith("#"):
                yield Heading(start, len(marker[0]), line[marker.end() :].strip())
            continue
        before = plain[max(first - 4, 0) : first].replace("\r", "").removesuffix("\f")
        words, line = line.split(), line.rstrip()
        stands_alone = newline and (not first or before.endswith("\n\n"))
        is_short = len(words) <= _LONGEST and not line.isdigit()  # as a page's number is
        is_open = len(line) == last - first and (line[:1] + line[-1:]).isalnum()
        if stands_alone and is_short and (is_open or _SECTION.match(line)):
            yield Heading(start, 1, " ".join(words))
