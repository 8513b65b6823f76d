"""A whole text as words, with what its layout says of each."""

from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.document import Document, Layout
from coref_lib.documents.paragraphs import LIST_MARKER, paragraphs_of
from coref_lib.formats.raw import check_length
from coref_lib.runtime.arrays import Mask
from coref_lib.syntax.builtin.sheet import PARAGRAPH, SENTENCE
from coref_lib.syntax.builtin.words import WORDS_OF_RUN, runs_of

_QUOTING = {">", ">>", ">>>"}  # in e-mail


class Words(NamedTuple):
    words: list[str]
    spaced: Mask | None  # whether each follows a space, if that is known
    opens: NDArray[np.int32]  # what each is known to open
    is_aside: Mask  # by its place, whatever its spelling


def words_in(text: str) -> Words:
    runs: list[str] = []
    paragraphs, items = [], []
    for paragraph in paragraphs_of(text):
        paragraphs.append(first := len(runs))
        runs += runs_of(paragraph)
        if len(runs) > first + 1 and LIST_MARKER.match(runs[first]):
            items.append(first)
        check_length(len(runs), 1)
    cut = list(map(WORDS_OF_RUN.__getitem__, runs))
    for item in items:
        cut[item] = (runs[item],)
    lengths = np.fromiter(map(len, cut), np.int64, len(cut))
    firsts, count = np.cumsum(lengths) - lengths, int(lengths.sum())
    check_length(count, 1)
    spaced, opens = np.zeros(count, np.bool_), np.zeros(count, np.int32)
    spaced[firsts], opens[firsts[paragraphs]] = True, PARAGRAPH
    is_marker = np.zeros(len(runs), np.bool_)
    if ">" in text:
        is_marker[:] = list(map(_QUOTING.__contains__, runs))
    is_marker[items] = True
    words = Words(list(chain.from_iterable(cut)), spaced, opens, np.repeat(is_marker, lengths))
    return _without_spaces(words) if " " in "".join(runs) else words


def _without_spaces(given: Words) -> Words:
    """A tag or a footnote mark with spaces in it becomes several asides."""
    assert given.spaced is not None
    cut = list(map(str.split, given.words))
    lengths = np.fromiter(map(len, cut), np.int64, len(cut))
    is_first = np.diff(np.repeat(np.arange(len(cut)), lengths), prepend=-1) > 0
    spaced, opens = np.repeat(given.spaced, lengths), np.repeat(given.opens, lengths)
    is_aside = np.repeat(given.is_aside | (lengths > 1), lengths)
    return Words(list(chain.from_iterable(cut)), spaced & is_first, opens * is_first, is_aside)


def given_words(document: Document) -> Words:
    opens = np.zeros(len(document.words), np.int32)
    opens[document.sentence_starts], opens[0] = SENTENCE, PARAGRAPH
    return Words(document.words, None, opens, np.zeros(len(opens), np.bool_))


def tokenised(document: Document) -> Document:
    """Without a parser, a sentence ends at a full stop, unless a small letter follows."""
    words, spaced, opens, _ = words_in(document.raw_text or "")
    assert spaced is not None
    stops = (n for n, word in enumerate(words[:-1], 1) if word[0] in ".?!" and spaced[n])
    starts = {*np.flatnonzero(opens).tolist(), *(n for n in stops if not words[n].islower())}
    layout = Layout(np.cumsum(opens == PARAGRAPH) - 1, spaced)
    return replace(document, words=words, sentence_starts=sorted(starts), layout=layout)
