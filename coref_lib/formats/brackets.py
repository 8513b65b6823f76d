"""Chains as brackets on words, the notation that CoNLL-2012 and CoNLL-U share."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from coref_lib.runtime.errors import InputError, quoted


class Opening(NamedTuple):
    position: int
    line: int
    label: str = ""


class OpenBrackets:
    """Matches each closing bracket with the latest open one of its entity."""

    def __init__(self) -> None:
        self._open: dict[str, list[Opening]] = defaultdict(list)

    def open(self, entity: str, opening: Opening) -> None:
        self._open[entity].append(opening)

    def close(self, entity: str, line: int) -> Opening:
        if not self._open[entity]:
            raise InputError(f"a mention of {quoted(entity)} closes but never opened", line=line)
        return self._open[entity].pop()

    def finish(self) -> None:
        for entity, openings in self._open.items():
            if openings:
                cause = f"a mention of {quoted(entity)} opens but never closes"
                raise InputError(cause, line=openings[0].line)


class Bracketed(NamedTuple):
    """A mention to write, from position `first` to `last` inclusive."""

    first: int
    last: int
    entity: str
    attributes: str = ""


def bracket_cells(mentions: Iterable[Bracketed], separator: str) -> dict[int, str]:
    """The brackets at each position that has any, properly nested."""
    opening: dict[int, list[str]] = defaultdict(list)
    closing: dict[int, list[str]] = defaultdict(list)
    single: dict[int, list[str]] = defaultdict(list)
    for first, last, entity, attributes in sorted(mentions, key=lambda m: (m.first, -m.last)):
        if first == last:
            single[first].append(f"({entity}{attributes})")
        else:
            opening[first].append(f"({entity}{attributes}")
            closing[last].insert(0, f"{entity})")
    cells = {}
    for at in {*opening, *closing, *single}:
        # Without a separator, "(1" before "2)" would read as "(12)".
        if at in opening:
            cells[at] = separator.join(closing[at] + opening[at] + single[at])
        else:
            cells[at] = separator.join(single[at] + closing[at])
    return cells
