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

    def is_open(self, entity: str) -> bool:
        return bool(self._open[entity])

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
    opened: dict[int, str] = {}  # those that open at a position, or are that position alone
    closed: dict[int, str] = {}
    open_at = set()
    for first, last, entity, attributes in sorted(mentions, key=lambda m: (m[0], -m[1])):
        bracket = f"({entity}{attributes}" + ")" * (first == last)
        opened[first] = opened[first] + separator + bracket if first in opened else bracket
        if first != last:
            open_at.add(first)
            closed[last] = f"{entity}){separator}{closed[last]}" if last in closed else f"{entity})"
    cells = opened | closed
    for at in opened.keys() & closed.keys():
        # Without a separator, "(1" before "2)" would read as "(12)".
        both = (closed[at], opened[at]) if at in open_at else (opened[at], closed[at])
        cells[at] = separator.join(both)
    return cells
