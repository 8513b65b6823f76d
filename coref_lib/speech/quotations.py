"""Finding what stands between quotation marks, as English prose sets them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.document import Document
from coref_lib.documents.paragraphs import paragraph_of_each_word
from coref_lib.entities.placing import Placed
from coref_lib.mentions.columns import NONE, Text
from coref_lib.mentions.vocabulary import CAPITALISED, LOWER, SYMBOL, UPPER, Table
from coref_lib.runtime.arrays import Integers, Mask
from coref_lib.runtime.compiled import kernel, kernel_inner

# `end` is past the closing mark. A speech of several paragraphs is a quotation in each.
QUOTED = np.dtype([(name, np.int32) for name in ("start", "end", "shares_paragraph", "resumes")])
_DOUBLE, _SINGLE = 1, 2
_OPENS, _EITHER, _CLOSES = 1, 0, -1
_MARKS = {
    **dict.fromkeys(["“", "``", "«", "„"], (_DOUBLE, _OPENS)),
    **dict.fromkeys(["”", "''", "»"], (_DOUBLE, _CLOSES)),
    **dict.fromkeys(["‘", "`"], (_SINGLE, _OPENS)),
    **{'"': (_DOUBLE, _EITHER), "'": (_SINGLE, _EITHER), "’": (_SINGLE, _CLOSES)},
}
_OF_WORD = Table(lambda word: dict(zip(("kind", "side"), _MARKS.get(word, (0, 0)), strict=True)))
_LONGEST = 1000  # words, where no paragraph ends one whose closing mark is missing
_A_PHRASE = 6  # words; in more, a single mark after a letter is an apostrophe


class Layout(NamedTuple):
    """Both are empty for words that came without their text."""

    paragraphs: Integers  # of each word
    spaced: Mask  # before each word, and after the last


_UNKNOWN = Layout(np.zeros(0, np.int64), np.zeros(0, np.bool_))


def find_quotations(document: Document, text: Text) -> tuple[NDArray[Any], Layout]:
    """The outermost ones, in the kind of marks that the text prefers."""
    marks = _OF_WORD.rows(document.words)
    places = _preferred(text, marks)
    if not len(places):
        return np.zeros(0, QUOTED), _UNKNOWN
    layout = _layout_of(document)
    return _paired(text, marks, places, layout), layout


def quotations_at(quotations: NDArray[Any], words: Integers) -> Integers:
    """For each of these words, the number of the one that holds it, or NONE."""
    numbers = np.searchsorted(quotations["start"], words, "right") - 1
    return np.where(words < np.append(quotations["end"], 0)[numbers], numbers, NONE)


def _layout_of(document: Document) -> Layout:
    if not (document.raw_text and (placed := Placed(document)).is_exact):
        return _UNKNOWN
    gaps = placed.plain_starts[1:] > placed.plain_ends[:-1]
    return Layout(paragraph_of_each_word(document), np.concatenate(([True], gaps, [True])))


@kernel
def _preferred(text: Text, marks: NDArray[Any]) -> Integers:
    """The places of the kind that more often comes before a capital."""
    uses = np.zeros(3, np.int64)
    for word in range(len(marks) - 1):
        if marks[word].kind and marks[word].side != _CLOSES:
            may_open = (
                word == 0 or text.words[word - 1].shape == SYMBOL or marks[word].kind == _DOUBLE
            )
            uses[marks[word].kind] += may_open and text.words[word + 1].shape in (
                CAPITALISED,
                UPPER,
            )
    return np.flatnonzero(marks["kind"] == (_SINGLE if uses[_SINGLE] > uses[_DOUBLE] else _DOUBLE))


@kernel_inner
def _side(text: Text, mark: Any, spaced: Mask, word: int, start: int) -> int:
    """Whether a mark opens or closes, given where the open quotation starts. 0 is neither."""
    count, is_open, side = len(text.words), start != NONE, mark.side
    before = text.words[word - 1].shape if word else SYMBOL
    after = text.words[word + 1].shape if word + 1 < count else SYMBOL
    if side == _EITHER and len(spaced) and spaced[word] != spaced[word + 1]:
        side = _OPENS if spaced[word] else _CLOSES
    elif side == _EITHER:
        sentence = text.places[word].sentence
        is_first = word == 0 or text.places[word - 1].sentence != sentence
        begins_one = is_first and after in (CAPITALISED, UPPER) and not len(spaced)
        side = _CLOSES if is_open and not begins_one else _OPENS
    if mark.kind == _SINGLE and side == _OPENS:
        return _EITHER if after == LOWER and (is_open or before != SYMBOL) else side  # 'tis
    if mark.kind == _SINGLE and before != SYMBOL:
        is_an_apostrophe = text.tags[word].is_possessive or word - start > _A_PHRASE
        return _EITHER if is_an_apostrophe else side  # the boys' room, and goin' home
    return side


@kernel_inner
def _shares_paragraph(text: Text, paragraphs: Integers, last: int, start: int) -> bool:
    """Words without their layout give only a guess."""
    if len(paragraphs):
        return paragraphs[last] == paragraphs[start]
    between = text.places[start].sentence - text.places[last].sentence
    is_followed = text.places[last + 1].sentence == text.places[last].sentence
    return between == 0 or (between == 1 and is_followed and start - last < 8)


@kernel
def _paired(text: Text, marks: NDArray[Any], places: Integers, layout: Layout) -> NDArray[Any]:
    found, count, paragraphs = np.zeros(len(places), QUOTED), 0, layout.paragraphs
    at, unclosed = 0, NONE
    while at < len(places):
        start, at = places[at], at + 1
        if _side(text, marks[start], layout.spaced, start, NONE) != _OPENS:
            continue
        end, side = min(start + _LONGEST, len(marks)), _EITHER
        if len(paragraphs):
            end = np.searchsorted(paragraphs, paragraphs[start] + 1)
        while side == _EITHER and at < len(places) and places[at] < end:
            side = _side(text, marks[places[at]], layout.spaced, places[at], start)
            if side != _EITHER:
                end = places[at] + (side == _CLOSES)
            at += side != _OPENS
        # A mark that nothing closes, and that no later paragraph takes up, is a stray one.
        is_taken_up = at < len(places) and places[at] == end
        if side == _CLOSES or is_taken_up or unclosed == start:
            it = found[count]
            it.start, it.end, it.resumes = start, end, unclosed == start
            if count:
                last = found[count - 1].end - 1
                it.shares_paragraph = _shares_paragraph(text, paragraphs, last, start)
            count, unclosed = count + 1, NONE if side == _CLOSES else end
    return found[:count]
