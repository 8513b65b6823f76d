"""A document's title, and the headings above each place in it."""

import html
import re
import tomllib
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import yaml

from coref_lib.documents.offsets import LIST_MARKER, OffsetMap
from coref_lib.markup.prose import HTML, TITLE, Prose

_LONGEST_HEADING = 12  # words, in plain text
_SHOWN = 300  # characters of a heading, which every chunk below it repeats
_AROUND_CODE = re.compile(r"</?(?:code|kbd|samp|tt|var|span)\b[^<>]*>|`")
_PERMALINKS = " ¶#🔗\u200b"


class Heading(NamedTuple):
    word: int
    level: int
    text: str


class Outline:
    def __init__(self, offsets: OffsetMap) -> None:
        self._offsets, prose = offsets, offsets.prose
        self.headings = list(_marked_up(offsets, prose) if prose else _in_plain_text(offsets))
        self._starts = [offsets.starts.item(heading.word) for heading in self.headings]
        self._paths: list[list[Heading]] = [[]]
        for heading in self.headings:
            above = [each for each in self._paths[-1] if each.level < heading.level]
            self._paths.append(above if heading.level == TITLE else [*above, heading])

    @property
    def title(self) -> str | None:
        """The input's own column comes first."""
        given, prose = self._offsets.document.metadata.get("title"), self._offsets.prose
        first = next((heading.text for heading in self.headings), None)
        return given or (prose and _title_in_front_matter(prose)) or first or None

    def above(self, offset: int) -> list[str]:
        """The outermost first."""
        return [heading.text for heading in self._paths[bisect_right(self._starts, offset)]]


def _title_in_front_matter(prose: Prose) -> str | None:
    opening, _, rest = (
        prose.given[: prose.layout.front_matter].strip("\ufeff \t\r\n").partition("\n")
    )
    fields = None
    with suppress(yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError):
        is_toml = opening.startswith("+")
        fields = tomllib.loads(rest[:-3]) if is_toml else yaml.load(rest[:-3], yaml.BaseLoader)
    title = fields.get("title") if isinstance(fields, dict) else None
    # An escape in YAML can give half of a surrogate pair, which no file could hold.
    return title.encode(errors="replace").decode().strip()[:_SHOWN] if type(title) is str else None


def _marked_up(offsets: OffsetMap, prose: Prose) -> Iterator[Heading]:
    for first, level in sorted(prose.headings.items()):
        if (word := int(offsets.plain_starts.searchsorted(first))) < len(offsets.starts):
            length = len(prose.text[first : first + _SHOWN].partition("\n\n")[0])
            text = _AROUND_CODE.sub("", prose.with_its_code(first, first + length))
            text = html.unescape(text) if prose.markup == HTML else text
            yield Heading(word, level, _without_permalink(" ".join(text.split()))[:_SHOWN])


def _without_permalink(text: str) -> str:
    return text if re.search(r"\b[CF]#$", text) else text.rstrip(_PERMALINKS)


def _in_plain_text(offsets: OffsetMap) -> Iterator[Heading]:
    """A line after #, or a short paragraph that ends as no sentence does."""
    plain = offsets.plain
    for start, end in offsets.document.sentences:
        first, last = offsets.plain_bounds(start, end)
        if first and plain[first - 1] != "\n":
            continue
        if marker := LIST_MARKER.match(plain, first):
            if marker[0].startswith("#"):
                line = plain[marker.end() : first + _SHOWN].partition("\n")[0]
                yield Heading(start, len(marker[0]), line.strip())
            continue
        before, after = (
            part.replace("\r", "")
            for part in (plain[max(first - 4, 0) : first], plain[last : last + 4])
        )
        stands_alone = (not first or before.endswith("\n\n")) and after.startswith("\n")
        words = plain[first:last].split()
        if stands_alone and len(words) <= _LONGEST_HEADING and plain[last - 1].isalnum():
            yield Heading(start, 1, " ".join(words)[:_SHOWN])
