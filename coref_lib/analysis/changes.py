"""What became of each mention from one system to another. An error belongs to its anaphor."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from coref_lib.analysis.findings import Error

CHANGES = ("same", "changed", "new", "fixed")


class Fate(NamedTuple):
    name: str  # one of CHANGES
    before: list[Error]
    after: list[Error]

    @property
    def counted(self) -> list[Error]:
        """The later system's errors, or those that it no longer makes."""
        return self.after or self.before


def _by_anaphor(errors: Iterable[Error]) -> defaultdict[tuple[int, int], list[Error]]:
    found = defaultdict(list)
    for error in errors:
        found[error.anaphor_start, error.anaphor_end].append(error)
    return found


def changes_between(before: Sequence[Error], after: Sequence[Error]) -> list[Fate]:
    """In one document, for each mention that either gets wrong. A fixed one has no error left."""
    old, new, changes = _by_anaphor(before), _by_anaphor(after), []
    for anaphor in sorted({*old, *new}):
        was, now = ({error.identity for error in side[anaphor]} for side in (old, new))
        name = "same" if was == now else "changed" if was and now else "new" if now else "fixed"
        changes.append(Fate(name, old[anaphor], new[anaphor]))
    return changes
