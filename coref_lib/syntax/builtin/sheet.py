"""A text as one table, with a row for each word that the parser sees. Each step fills columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_lib.runtime.compiled import kernel_inner
from coref_lib.syntax.builtin import spelling
from coref_lib.syntax.builtin.spelling import CASELESS, DASH, LEFT, LOWER, QUOTE, RIGHT, UPPER

NOWHERE = -1  # the last row, which is no word's
GOES_ON, SENTENCE, PARAGRAPH = range(3)  # what a word opens

_SPELLING = spelling.SPELLING.dtype.names or ()
COLUMNS = (
    *_SPELLING,
    *("spaced", "opens", "tag", "second_tag", "head", "relation", "name"),
    *("left", "second_left", "right", "second_right"),  # its outermost dependents so far
    *("lefts", "rights"),  # their relations, as a set
    *("first", "distance", "below"),  # of its phrase; to the next word; on the stack
)
ROW = np.dtype([(name, np.int32) for name in COLUMNS])
Sheet = NDArray[Any]
Cells = NDArray[np.int32]  # the same memory, as rows and columns


def cells_of(sheet: Sheet) -> Cells:
    return sheet.view(np.int32).reshape(len(sheet), len(COLUMNS))


def new_sheet(spelled: NDArray[Any], spaced: NDArray[Any] | None, opens: NDArray[Any]) -> Sheet:
    """`spaced` says which words follow a space; words that were given do not say."""
    sheet = np.zeros(len(spelled) + 1, ROW)
    cells_of(sheet)[:-1, : len(_SPELLING)] = spelled.view(np.int32).reshape(-1, len(_SPELLING))
    sheet["opens"][:-1] = opens
    sheet["spaced"][:-1] = -1 if spaced is None else spaced
    _complete(sheet)
    return sheet


@kernel_inner
def _complete(sheet: Sheet) -> None:
    sheet[0].opens = sheet[NOWHERE].opens = PARAGRAPH
    start, clings, in_a_quote = 0, 0, False
    for word in range(len(sheet)):
        it = sheet[word]
        it.head = it.left = it.second_left = it.right = it.second_right = it.below = NOWHERE
        it.first = word
        if it.opens == PARAGRAPH:
            _ignore_uniform_case(sheet[start:word])
            start, in_a_quote = word, False
        if it.mark == QUOTE:
            it.clings = it.clings or (LEFT if in_a_quote else RIGHT)
            in_a_quote = it.clings == RIGHT
        if it.spaced < 0:
            it.spaced = not (clings & RIGHT or it.clings & LEFT)
        # A line may be wrapped at a dash, so the spaces there must not matter.
        is_long_dash = it.mark == DASH and it.clings != LEFT | RIGHT
        if it.opens == PARAGRAPH or sheet[word - 1].mark == DASH or is_long_dash:
            it.spaced = 1
        clings = it.clings
    sheet[NOWHERE].first = NOWHERE
    sheet[NOWHERE].tag = sheet[NOWHERE].second_tag = sheet[NOWHERE].relation = -1


@kernel_inner
def _ignore_uniform_case(paragraph: Sheet) -> None:
    """Where no word has a capital, or none lacks one, the case of a word says nothing."""
    lower = upper = others = 0
    for it in paragraph:
        lower += it.case == LOWER
        upper += it.case == UPPER
        others += it.case == spelling.CAPITALISED
    if upper + others == 0 or (lower == 0 and upper > others):
        for it in paragraph:
            it.case = CASELESS
            it.coarse, it.middle, it.fine = it.usual_coarse, it.usual_middle, it.usual_fine


@kernel_inner
def end_of_sentence(sheet: Sheet, start: int) -> int:
    end = start + 1
    while sheet[end].opens == GOES_ON:
        end += 1
    return end
