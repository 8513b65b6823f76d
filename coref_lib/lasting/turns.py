"""In a transcript, who says each mention and who hears it."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from coref_lib.documents.document import Document
from coref_lib.mentions.columns import NONE
from coref_lib.runtime.arrays import Floats, Integers, Mask

_SHORT = 40  # words; in a longer turn, a you is more often anyone at all
_AFTER_A_VAGUE_YOU = frozenset("know guys all see".split())
# How often keys agree with a plain you, another that joins the other voice, and the rest.
OF_A_PLAIN_YOU, _OF_THE_OTHER, _OF_A_THIRD = 0.67, 0.55, 0.25


class Exchange(NamedTuple):
    """With an entry for each mention. People are given as bearers, or NONE."""

    said_by: Integers
    heard_by: Integers  # known only where the same voice comes before the turn and after it
    is_short: Mask


def exchange_in(document: Document, bearer_of: dict[str, int], heads: Integers) -> Exchange:
    turns = [
        (bearer_of.get(label, NONE), len([*words]))
        for label, words in groupby(document.speakers or ())
    ]
    speakers, lengths = np.array(turns or [(NONE, len(document.words))]).T
    before, after = np.append(NONE, speakers[:-1]), np.append(speakers[1:], NONE)
    are_alike = (before == after) | (before == NONE) | (after == NONE)
    hearers = np.where(are_alike & (speakers != NONE), np.maximum(before, after), NONE)
    own = np.searchsorted(np.cumsum(lengths), heads, "right")
    return Exchange(speakers[own], hearers[own], lengths[own] < _SHORT)


def is_plainly_said_to(document: Document, you: int) -> bool:
    """In a question or in thanks."""
    words, starts = document.lowered, document.sentence_starts
    if words[you + 1 : you + 2] and words[you + 1] in _AFTER_A_VAGUE_YOU:
        return False
    number = document.sentence_of[you] + 1
    end = starts[number] if number < len(starts) else len(words)
    return "?" in words[end - 1] or words[you - 1] == "thank"


def chances_of_hearers(exchange: Exchange, yous: Integers, bearers: Integers) -> Floats:
    """`bearers` are those of their entities. NaN leaves one to the model's calibration."""
    is_a_speaker = (bearers != NONE) & np.isin(bearers, exchange.said_by)
    chances = np.where(bearers == exchange.heard_by[yous], _OF_THE_OTHER, _OF_A_THIRD)
    return np.where(is_a_speaker, chances, np.nan)
