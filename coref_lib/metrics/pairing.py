"""Which document of a response answers which document of a key."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from coref_lib.documents.document import Record, document_id
from coref_lib.runtime.errors import InputError, quoted

Name = tuple[str, int | None]  # a name and a part


class Paired(NamedTuple):
    """A document of the key, and each system's response on the same words."""

    record: Record
    responses: list[Record]


class Unpaired(NamedTuple):
    """Documents of the key that a response lacks, or of a response that the key lacks."""

    response: int  # its number, from 0
    are_missing: bool
    names: str

    def __str__(self) -> str:
        if self.are_missing:
            return f"lacks {self.names}; counted as having no mentions"
        return f"has {self.names}, which the key lacks; not scored"


def _last_step(name: str) -> str:
    return name.rpartition("/")[2]


# Ever looser ways to spell a name. At each, two documents pair if no third is spelt the same.
_SPELLINGS: tuple[Callable[[str, int | None], set[Hashable]], ...] = (
    lambda name, part: {(name, part)},
    lambda name, part: {document_id(name, part)},
    lambda name, part: {document_id(name, part), name},
    lambda name, part: {document_id(_last_step(name), part)},
    lambda name, part: {document_id(_last_step(name), part), _last_step(name)},
)


def pair_names(key: Sequence[Name], response: Sequence[Name]) -> dict[int, int]:
    """For each key document that has one, the index of its response."""
    if len(key) == len(response) == 1:
        return {0: 0}
    pairs: dict[int, int] = {}
    for spell in _SPELLINGS:
        taken = set(pairs.values())
        keys: dict[Hashable, list[int]] = defaultdict(list)
        responses: dict[Hashable, list[int]] = defaultdict(list)
        for names, done, found in ((key, pairs, keys), (response, taken, responses)):
            for index, name in enumerate(names):
                for spelling in () if index in done else spell(*name):
                    found[spelling].append(index)
        for spelling in sorted(keys, key=str):
            if len(keys[spelling]) == len(responses[spelling]) == 1:
                (k,), (r,) = keys[spelling], responses[spelling]
                if k not in pairs and r not in taken and _may_pair(key[k], response[r]):
                    pairs[k] = r
                    taken.add(r)
    return pairs


def _may_pair(first: Name, second: Name) -> bool:
    """A name may lack its folders or its part, but nw/a is not bc/a, and part 0 is not part 1."""
    if _last_step(first[0]) == _last_step(second[0]) and len({first[1], second[1]} - {None}) > 1:
        return False
    folders = [name.rpartition("/")[0] for name, _ in (first, second)]
    shorter, longer = sorted(folders, key=len)
    return not shorter or f"/{longer}".endswith(f"/{shorter}")


def pair_in_order(key: Sequence[Name], response: Sequence[Name], path: str) -> dict[int, int]:
    """For documents without ids. Reading each pair then checks that their words agree."""
    if len(key) != len(response):
        counts = f"there are {len(response):,} here and {len(key):,} in the key"
        raise InputError(f"documents without ids pair by their order, but {counts}", path)
    return {number: number for number in range(len(key))}


def left_over(
    pairs: dict[int, int], key: Sequence[Name], response: Sequence[Name], number: int, path: str
) -> list[Unpaired]:
    """On either side. It is an error if nothing paired."""
    if not pairs:
        cause = f"none of its documents ({_some(response[:2])}) is in the key ({_some(key[:2])})"
        raise InputError(cause, path)
    unpaired = []
    for are_missing, names, taken in ((True, key, {*pairs}), (False, response, {*pairs.values()})):
        if left := [name for index, name in enumerate(names) if index not in taken]:
            unpaired.append(Unpaired(number, are_missing, _some(left)))
    return unpaired


def _some(names: Sequence[Name]) -> str:
    shown = ", ".join(quoted(document_id(*name)) for name in names[:5])
    return shown + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
