"""Finding the quotations that may have a speaker, as English prose sets them."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.document import Document
from coref_lib.documents.offsets import OffsetMap, paragraph_of_each_word
from coref_lib.documents.quotation_marks import (
    DOUBLE,
    MARKS,
    SINGLE,
    between_marks,
)
from coref_lib.mentions.columns import NONE
from coref_lib.runtime.arrays import Integers, Mask
from coref_lib.runtime.kernels import first_from, kernel

# `end` is past the closing mark. A speech of several paragraphs is a quotation in each.
QUOTED = np.dtype(
    [(name, np.int32) for name in ("start", "end", "is_closed", "shares_paragraph", "resumes")]
)
_NONE_FOUND = np.zeros(0, QUOTED), np.zeros(0, np.int64)


def find_quotations(document: Document) -> tuple[NDArray[Any], Integers]:
    """The outermost ones in the kind of marks that the text prefers, and each word's paragraph."""
    words = document.words
    if MARKS.keys().isdisjoint(words):
        return _NONE_FOUND
    offsets = OffsetMap(document)
    stretches = [it for it in between_marks(offsets) if it[0] < it[1] and it[2] in (SINGLE, DOUBLE)]
    paragraphs = paragraph_of_each_word(document) if offsets.is_exact else np.zeros(len(words), int)
    speech = Counter(
        kind for at, end, kind in stretches if at + 1 < end and words[at + 1][:1].isupper()
    )
    preferred = SINGLE if speech[SINGLE] > speech[DOUBLE] else DOUBLE
    own = sorted(it[:2] for it in stretches if it[2] == preferred and words[it[0]] in MARKS)
    starts, found, last, unclosed = {start for start, _ in own}, [], -1, -1
    for start, end in own:
        stop = int(paragraphs.searchsorted(paragraphs[start], "right"))
        stop = min(stop, end) if end in starts else stop
        is_closed = end < stop and words[end] in MARKS
        # A mark that nothing closes, and that no later paragraph takes up, is a stray one.
        if start > last and (is_closed or stop in starts or start == unclosed):
            end = end + 1 if is_closed else stop
            shares = last >= 0 and _shares_paragraph(offsets, paragraphs, last, start)
            found.append((start, end, is_closed, shares, start == unclosed))
            last, unclosed = end - 1, -1 if is_closed else end
    return np.array(found, QUOTED), paragraphs


def _shares_paragraph(offsets: OffsetMap, paragraphs: Integers, last: int, start: int) -> bool:
    """Words without their text give only a guess."""
    if offsets.is_exact:
        return paragraphs[last] == paragraphs[start]
    sentences = offsets.document.sentence_of
    between = sentences[start] - sentences[last]
    is_followed = sentences[last + 1] == sentences[last]
    return between == 0 or (between == 1 and is_followed and start - last < 8)


@kernel
def quotations_at(quotations: NDArray[Any], words: Integers) -> Integers:
    """For each of these words, the number of the one that holds it, or NONE."""
    numbers = np.full(len(words), NONE)
    for at, word in enumerate(words):
        number = first_from(quotations["start"], word + 1) - 1
        if number >= 0 and word < quotations[number].end:
            numbers[at] = number
    return numbers


def speeches_among(quotations: NDArray[Any], are_speech: Mask) -> NDArray[Any]:
    """Those that are speech, with the paragraphs of each as one."""
    kept, numbers = quotations[are_speech], np.flatnonzero(are_speech)
    paragraphs = np.cumsum(quotations["shares_paragraph"] == 0)[numbers]
    kept["shares_paragraph"] = np.diff(paragraphs, prepend=-1) == 0
    begins = (kept["resumes"] == 0) | (np.diff(numbers, prepend=-2) > 1)
    speeches, lasts = kept[begins], kept[np.append(begins[1:], True)]
    speeches["end"], speeches["is_closed"], speeches["resumes"] = (
        lasts["end"],
        lasts["is_closed"],
        0,
    )
    return speeches
