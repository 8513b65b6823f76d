"""Where a candidate may begin and end, and what a model sees of each such place."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_lib.mentions.columns import NONE, Text, past_asides
from coref_lib.mentions.head_words import (
    COORDINATION,
    PHRASE,
    VERB,
    child_that,
    joins,
    proper_run,
    trimmed_end,
)
from coref_lib.runtime.arrays import Integers, dtype_of
from coref_lib.runtime.kernels import kernel, kernel_inner
from coref_schemas import records

BOUNDARY = dtype_of(records.BOUNDARY)
START, END = range(2)  # a boundary's sides
_MOST = 24  # on one side of a head


@kernel_inner
def _offer(offsets: Integers, count: int, offset: int) -> int:
    for earlier in range(count):
        if offsets[earlier] == offset:
            return count
    offsets[min(count, _MOST - 1)] = offset
    return min(count + 1, _MOST)


@kernel_inner
def _offsets(text: Text, candidate: Integers, side: int, offsets: Integers) -> int:
    """The usual boundary first, then those of the head, of its name and of each dependent."""
    head, source, place = candidate[2], candidate[3], text.places[candidate[2]]
    count = _offer(offsets, 0, candidate[side])
    if source == VERB or (text.tags[head].is_pronoun and place.first_child == NONE):
        return count
    if source != COORDINATION or side == START:
        count = _offer(offsets, count, head + side)
        count = _offer(offsets, count, place.name_end if side == END else place.name_start)
        if text.tags[head].is_proper or source != PHRASE:
            count = _offer(offsets, count, proper_run(text, head)[side])
    child = place.first_child
    while child != NONE:
        below = text.places[child]
        if text.relations[child].is_aside:
            pass
        elif side == START and child < head:
            count = _offer(offsets, count, below.start)
            count = _offer(offsets, count, below.start + text.tags[below.start].is_punctuation)
        elif side == END and child > head:
            if joins(text, child) and source != COORDINATION:
                break
            count = _offer(offsets, count, trimmed_end(text, head, candidate[START], below.end))
            count = _offer(offsets, count, below.end)
        child = below.next_sibling
    for known in range(count):
        outside = offsets[known] - (side == START)
        if 0 <= outside < len(text.tags) and text.places[outside].sentence == place.sentence:
            tag = text.tags[outside]
            if (
                tag.is_possessive if side == END else tag.is_determiner
            ) or tag.quote == 1 - 2 * side:
                count = _offer(offsets, count, offsets[known] + 2 * side - 1)
    return count


@kernel_inner
def _dependent_over(text: Text, head: int, word: int) -> int:
    """The head's dependent that a word is under."""
    while word != NONE and text.places[word].governor != head:
        word = text.places[word].governor
    return word


@kernel_inner
def _describe(text: Text, candidate: Integers, it: Any) -> None:
    head, is_end = candidate[2], int(it.side == END)
    outwards = 2 * is_end - 1
    inner, outer = it.offset - is_end, past_asides(text, it.offset + is_end - 1, outwards)
    words, tags, relations, places = text.words, text.tags, text.relations, text.places
    it.source, it.syntax, it.head_tag = candidate[3], text.syntax, tags[head].name
    it.head_word, it.role = words[head].form, relations[head].name
    it.is_predicate = child_that(text, head, True) != NONE
    it.is_usual = np.sign(it.offset - candidate[it.side])
    it.inner_word, it.inner_tag = words[inner].form, tags[inner].name
    it.name_type = places[head].name_type
    it.to_name = np.sign(it.offset - (places[head].name_end if is_end else places[head].name_start))
    it.length = np.log2(abs(inner - head) + 1)
    kept = _dependent_over(text, head, inner)
    if kept != NONE:
        it.kept_role, it.kept_tag = relations[kept].name, tags[kept].name
        edge = places[kept].start
        it.kept_opening = words[edge].form
        it.kept_opening_tag = tags[edge].name
    if 0 <= outer < len(places) and places[outer].sentence == places[head].sentence:
        it.outer_word, it.outer_tag = words[outer].form, tags[outer].name
        it.cuts_a_name = places[outer].name_start == places[inner].name_start
        beyond = past_asides(text, outer + outwards, outwards)
        if 0 <= beyond < len(places):
            it.beyond_tag = tags[beyond].name
        left = _dependent_over(text, head, outer)
        if left != NONE:
            it.left_role, it.left_tag = relations[left].name, tags[left].name
    first, last = (candidate[START], it.offset) if is_end else (it.offset, candidate[END])
    for word in range(first, last):
        it.balance += tags[word].bracket + tags[word].quote


@kernel
def find_boundaries(text: Text, candidates: Integers) -> NDArray[Any]:
    """By mention, its starts and then its ends."""
    offsets, total = np.empty(_MOST, np.int64), 0
    for mention in range(len(candidates)):
        for side in range(2):
            total += _offsets(text, candidates[mention], side, offsets)
    found, at = np.zeros(total, BOUNDARY), 0
    for mention in range(len(candidates)):
        for side in range(2):
            count = _offsets(text, candidates[mention], side, offsets)
            for offset in offsets[:count]:
                found[at].mention, found[at].side, found[at].offset = mention, side, offset
                if count > 1:
                    _describe(text, candidates[mention], found[at])
                at += 1
    return found
