"""Which earlier mentions an anaphor is compared with, and the best few of them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.antecedent_scores import TOP_CANDIDATES, TopCandidates
from coref_lib.features.arcs import new_memo, score_arcs
from coref_lib.features.layout import DUMMY, FIRST_PRONOUN, NO_ALIAS, TYPES, Features
from coref_lib.mentions.attributes import FINE_TYPES
from coref_lib.mentions.head_words import VERB, numbered
from coref_lib.runtime.arrays import Floats, Integers, Weights
from coref_lib.runtime.kernels import kernel, kernel_inner

# Of the mentions beyond the window that share a word with the anaphor's head, the nearest few.
MATCHES_PER_WORD = 8
NOUNS_SHARE = 3  # under the extended features, a noun's window is this many times smaller
_DEMONSTRATIVE = FINE_TYPES.index("demonstrative")


class Candidates(NamedTuple):
    """For each anaphor, a number of the nearest mentions and a list of further ones."""

    near: Integers
    starts: Integers  # anaphor j has further[starts[j] : starts[j + 1]]
    further: Integers

    def arcs(self) -> int:
        return int(self.near.sum()) + len(self.further)


def find_candidates(features: Features, window: int | None) -> Candidates:
    """Without a window, all earlier mentions."""
    rows, attributes = features.rows, features.extension.attributes
    if window is None:
        return Candidates(
            np.arange(len(rows)), np.zeros(len(rows) + 1, np.int64), np.zeros(0, np.int64)
        )
    near = _nearest(rows, attributes, min(window, NOUNS_SHARE * len(rows)))
    return Candidates(near, *_matches_beyond(near, *_index_keys(rows, attributes, features.words)))


@kernel
def _nearest(rows: NDArray[Any], attributes: NDArray[Any], window: int) -> Integers:
    near = np.empty(len(rows), np.int64)
    for mention, row in enumerate(rows):
        near[mention] = min(mention, window)
        # A name or a noun finds its antecedent by its words, and a verb has none.
        if len(attributes) and row.type < _DEMONSTRATIVE:
            near[mention] = min(mention, -(-window // NOUNS_SHARE))
        if len(attributes) and attributes[mention].source == VERB:
            near[mention] = 0
    return near


@kernel
def _index_keys(
    rows: NDArray[Any], attributes: NDArray[Any], words: NDArray[np.int32]
) -> tuple[Integers, Integers]:
    """Mentions with a string, head, contained-head or alias match share a key.

    Mention m has keys[starts[m] : starts[m + 1]].
    """
    starts, keys, own = [0], [0 for _ in range(0)], [0]
    for mention, row in enumerate(rows):
        own.clear()
        own.append(row.string)
        for word in range(row.head_start, row.head_end):
            own.append(words[word])
        for alias in (row.letters, row.initials):
            if row.name_class != NO_ALIAS and alias >= 0:
                own.append(alias)
        if len(attributes):
            own.append(attributes[mention].lemma)
            own.append(attributes[mention].stem)
            if row.type >= FIRST_PRONOUN:  # "my" finds the same speaker's "I"
                own.append(row.type + TYPES * row.speaker)
        for index, key in enumerate(own):
            if own.index(key) == index:
                keys.append(key)
        starts.append(len(keys))
    return np.array(starts), numbered(np.array(keys))


@kernel
def _matches_beyond(
    near: Integers, key_starts: Integers, keys: Integers
) -> tuple[Integers, Integers]:
    """Each key has a linked list of the mentions so far, the latest first."""
    latest, earlier, owner = np.full(len(keys), -1), np.full(len(keys), -1), np.empty_like(keys)
    starts, taken_by = np.zeros(len(near) + 1, np.int64), np.full(len(near), -1)
    further = [0 for _ in range(0)]
    for anaphor in range(len(near)):
        for own in range(key_starts[anaphor], key_starts[anaphor + 1]):
            entry, wanted = latest[keys[own]], MATCHES_PER_WORD * (0 < near[anaphor] < anaphor)
            earlier[own], latest[keys[own]], owner[own] = entry, own, anaphor
            while entry >= 0 and wanted:
                if owner[entry] < anaphor - near[anaphor]:
                    wanted -= 1
                    if taken_by[owner[entry]] != anaphor:
                        taken_by[owner[entry]] = anaphor
                        _insert_descending(further, starts[anaphor], owner[entry])
                entry = earlier[entry]
        starts[anaphor + 1] = len(further)
    return starts, np.array(further)


@kernel
def _insert_descending(values: list[int], first: int, value: int) -> None:
    at = len(values)
    while at > first and values[at - 1] < value:
        at -= 1
    values.insert(at, value)


@kernel_inner
def antecedent_at(candidates: Candidates, anaphor: int, rank: int) -> int:
    """The candidate that has this many closer ones."""
    if rank < candidates.near[anaphor]:
        return anaphor - 1 - rank
    return candidates.further[candidates.starts[anaphor] + rank - candidates.near[anaphor]]


@kernel
def antecedents_of(candidates: Candidates, anaphor: int) -> Integers:
    """The anaphor's candidates in the order that breaks ties: closest first, the dummy last."""
    extra = candidates.starts[anaphor + 1] - candidates.starts[anaphor]
    antecedents = np.full(candidates.near[anaphor] + extra + 1, DUMMY)
    for rank in range(len(antecedents) - 1):
        antecedents[rank] = antecedent_at(candidates, anaphor, rank)
    return antecedents


@kernel_inner
def keep_top_candidates(
    top: TopCandidates, anaphor: int, antecedents: Integers, scores: Floats
) -> None:
    """The last antecedent is the dummy, which is never kept."""
    kept, best = top.antecedents, top.scores
    for index in range(len(antecedents) - 1):
        at = TOP_CANDIDATES - 1
        if scores[index] <= best[anaphor, at]:
            continue
        while at and scores[index] > best[anaphor, at - 1]:
            kept[anaphor, at], best[anaphor, at] = kept[anaphor, at - 1], best[anaphor, at - 1]
            at -= 1
        kept[anaphor, at], best[anaphor, at] = antecedents[index], scores[index]


@kernel
def score_top_candidates(
    features: Features, candidates: Candidates, weights: Weights, top: TopCandidates
) -> None:
    memo = new_memo(len(features.rows))
    for anaphor in range(len(features.rows)):
        antecedents = antecedents_of(candidates, anaphor)
        scores = score_arcs(features, weights, anaphor, antecedents, memo)
        keep_top_candidates(top, anaphor, antecedents, scores)
