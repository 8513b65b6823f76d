"""Finding the quotations that may have a speaker, as English prose sets them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.document import Document, Layout
from coref_lib.documents.offsets import Placed, paragraph_of_each_word
from coref_lib.entities.quotation_marks import CLOSES, DOUBLE, EITHER, MARKS, OPENS, SINGLE
from coref_lib.mentions.columns import NONE, Text
from coref_lib.mentions.vocabulary import CAPITALISED, LOWER, SYMBOL, UPPER, number_of
from coref_lib.runtime.arrays import Integers, Mask
from coref_lib.runtime.kernels import first_from, kernel, kernel_inner

# `end` is past the closing mark. A speech of several paragraphs is a quotation in each.
QUOTED = np.dtype(
    [(name, np.int32) for name in ("start", "end", "is_closed", "shares_paragraph", "resumes")]
)
_FORMS = tuple(map(number_of, MARKS))
_MARK = np.dtype([(name, np.int64) for name in ("word", "kind", "side")])
_LONGEST = 1000  # words, where no paragraph ends one whose closing mark is missing
_A_PHRASE = 6  # words; in more, a single mark after a letter is an apostrophe
_UNKNOWN = Layout(np.zeros(0, np.int64), np.zeros(0, np.bool_))
_NO_QUOTATIONS = np.zeros(0, QUOTED)


def find_quotations(document: Document, text: Text) -> tuple[NDArray[Any], Layout]:
    """The outermost ones, in the kind of marks that the text prefers."""
    words, places = document.words, _places_of_marks(text.words)
    if len(places) < 2:
        return _NO_QUOTATIONS, _UNKNOWN
    marks = [(word, *MARKS.get(words[word], (0, 0))) for word in places.tolist()]
    layout = document.layout or _layout_of(document)
    return _paired(text, np.array(marks, _MARK), *layout), layout


@kernel
def quotations_at(quotations: NDArray[Any], words: Integers) -> Integers:
    """For each of these words, the number of the one that holds it, or NONE."""
    numbers = np.full(len(words), NONE)
    for at, word in enumerate(words):
        number = first_from(quotations["start"], word + 1) - 1
        if number >= 0 and word < quotations[number].end:
            numbers[at] = number
    return numbers


def _layout_of(document: Document) -> Layout:
    """Empty for words that came without their text."""
    if not (document.raw_text and (placed := Placed(document)).is_exact):
        return _UNKNOWN
    gaps = placed.plain_starts[1:] > placed.plain_ends[:-1]
    return Layout(paragraph_of_each_word(document), np.append(True, gaps))


@kernel
def _places_of_marks(words: NDArray[Any]) -> Integers:
    places, count = np.empty(len(words), np.int64), 0
    for word, it in enumerate(words):
        if it.shape == SYMBOL and it.form in _FORMS:
            places[count], count = word, count + 1
    return places[:count]


@kernel_inner
def _preferred_kind(text: Text, marks: NDArray[Any]) -> int:
    """That which more often comes before a capital."""
    singles_ahead = 0
    for mark in marks[:-1]:
        if mark.side != CLOSES and text.words[mark.word + 1].shape in (CAPITALISED, UPPER):
            may_open = mark.word == 0 or text.words[mark.word - 1].shape == SYMBOL
            singles_ahead += (mark.kind == SINGLE and may_open) - (mark.kind == DOUBLE)
    return SINGLE if singles_ahead > 0 else DOUBLE


@kernel_inner
def _side(text: Text, mark: Any, spaced: Mask, start: int) -> int:
    """Whether a mark opens or closes, given where the open quotation starts. 0 is neither."""
    count, is_open, word, side = len(text.words), start != NONE, mark.word, mark.side
    before = text.words[word - 1].shape if word else SYMBOL
    after = text.words[word + 1].shape if word + 1 < count else SYMBOL
    if side == EITHER and len(spaced) and spaced[word] != (word + 1 == count or spaced[word + 1]):
        side = OPENS if spaced[word] else CLOSES
    elif side == EITHER:
        sentence = text.places[word].sentence
        is_first = word == 0 or text.places[word - 1].sentence != sentence
        begins_one = is_first and after in (CAPITALISED, UPPER) and not len(spaced)
        side = CLOSES if is_open and not begins_one else OPENS
    if mark.kind == SINGLE and side == OPENS:
        return EITHER if after == LOWER and (is_open or before != SYMBOL) else side  # 'tis
    if mark.kind == SINGLE and before != SYMBOL:
        is_an_apostrophe = text.tags[word].is_possessive or word - start > _A_PHRASE
        return EITHER if is_an_apostrophe else side  # the boys' room, and goin' home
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
def _paired(text: Text, marks: NDArray[Any], paragraphs: Integers, spaced: Mask) -> NDArray[Any]:
    found, count, kind = np.zeros(len(marks), QUOTED), 0, _preferred_kind(text, marks)
    at, unclosed = 0, NONE
    while at < len(marks):
        start, at = marks[at].word, at + 1
        if marks[at - 1].kind != kind or _side(text, marks[at - 1], spaced, NONE) != OPENS:
            continue
        end, side = min(start + _LONGEST, len(text.words)), EITHER
        if len(paragraphs):
            end = first_from(paragraphs, paragraphs[start] + 1)
        while side == EITHER and at < len(marks) and marks[at].word < end:
            side = _side(text, marks[at], spaced, start) if marks[at].kind == kind else EITHER
            if side != EITHER:
                end = marks[at].word + (side == CLOSES)
            at += side != OPENS
        # A mark that nothing closes, and that no later paragraph takes up, is a stray one.
        is_taken_up = at < len(marks) and marks[at].word == end
        if side == CLOSES or is_taken_up or unclosed == start:
            it = found[count]
            it.start, it.end, it.is_closed, it.resumes = (
                start,
                end,
                side == CLOSES,
                unclosed == start,
            )
            if count:
                last = found[count - 1].end - 1
                it.shares_paragraph = _shares_paragraph(text, paragraphs, last, start)
            count, unclosed = count + 1, NONE if side == CLOSES else end
    return found[:count]
