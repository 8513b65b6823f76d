"""A document's title, and the headings above each place in it."""

import tomllib
from bisect import bisect_right
from contextlib import suppress

import yaml

from coref_lib.documents.offsets import OffsetMap
from coref_lib.entities.headings import SHOWN, Heading
from coref_lib.markup.prose import TITLE, Prose


class Outline:
    def __init__(self, offsets: OffsetMap, headings: list[Heading]) -> None:
        self._offsets, self.headings = offsets, headings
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
    return title.encode(errors="replace").decode().strip()[:SHOWN] if type(title) is str else None
