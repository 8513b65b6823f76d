"""Which earlier mentions an anaphor is compared with."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from coref_lib.compiled import kernel, kernel_inner
from coref_lib.features.layout import DUMMY, NO_ALIAS, Features, Integers

# Of the mentions beyond the window that share a word with the anaphor's head, the nearest few.
MATCHES_PER_WORD = 8


class Candidates(NamedTuple):
    """The nearest `window` mentions, and for each anaphor a list of further ones."""

    window: int
    starts: Integers  # anaphor j has further[starts[j] : starts[j + 1]]
    further: Integers


def find_candidates(features: Features, window: int | None) -> Candidates:
    """Without a window, all earlier mentions."""
    count = len(features.rows)
    if window is None or window >= count:
        return Candidates(count, np.zeros(count + 1, np.int64), np.zeros(0, np.int64))
    keys = _index_keys(features)
    index: dict[int, list[int]] = defaultdict(list)
    starts, further = [0] * (window + 2), []
    for anaphor in range(window + 1, count):
        for key in keys[anaphor - window - 1]:
            index[key].append(anaphor - window - 1)
        matches = {m for key in keys[anaphor] for m in index[key][-MATCHES_PER_WORD:]}
        further += sorted(matches, reverse=True)
        starts.append(len(further))
    return Candidates(window, np.array(starts, np.int64), np.array(further, np.int64))


def _index_keys(features: Features) -> list[set[int]]:
    """Mentions with a string, head, contained-head or alias match share one of these."""
    words = features.words.tolist()
    columns = features.rows[
        ["head_start", "head_end", "string", "name_class", "letters", "initials"]
    ]
    keys = []
    for start, end, string, name_class, letters, initials in columns.tolist():
        own = {string, *words[start:end]}
        if name_class != NO_ALIAS:
            own.update(key for key in (letters, initials) if key >= 0)
        keys.append(own)
    return keys


@kernel_inner
def antecedent_at(candidates: Candidates, anaphor: int, rank: int) -> int:
    """The candidate that has this many closer ones."""
    if rank < candidates.window:
        return anaphor - 1 - rank
    return candidates.further[candidates.starts[anaphor] + rank - candidates.window]


@kernel
def antecedents_of(candidates: Candidates, anaphor: int) -> Integers:
    """The anaphor's candidates in the order that breaks ties: closest first, the dummy last."""
    extra = candidates.starts[anaphor + 1] - candidates.starts[anaphor]
    antecedents = np.full(min(anaphor, candidates.window) + extra + 1, DUMMY)
    for rank in range(len(antecedents) - 1):
        antecedents[rank] = antecedent_at(candidates, anaphor, rank)
    return antecedents
