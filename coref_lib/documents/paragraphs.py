"""Telling the line breaks that an author meant from those that wrapping made."""

import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from coref_lib.documents.document import Document
from coref_lib.runtime.arrays import Integers

_NUMBER = r"(?:[0-9]{1,2}|[a-h]|i{1,3}|iv|vi{0,3})"
LIST_MARKER = re.compile(rf"(?:[-*+•◦▪‣·–]|#{{1,6}}|\(?{_NUMBER}\)|{_NUMBER}\.)(?!\S)")
_BLOCK_TAG = re.compile(r"(?i)(?=<(?:p|br|hr|div|h[1-6]|li|t[dhr]|blockquote)[ />])")
_NARROW = 40  # in a text with wider lines, a block this narrow was not wrapped
_FULL = 0.8  # of the width; wrapping in a proportional font leaves ragged lines


def _width(lines: list[str]) -> int:
    """A single word may be longer than the width that the text was wrapped to."""
    return max((len(line) for line in lines if " " in line.lstrip()), default=0)


def paragraphs_of(text: str) -> Iterator[str]:
    """A heading or an item of a list is one too. No sentence goes beyond its paragraph."""
    lines = list(map(str.rstrip, text.replace("\ufeff", " ").splitlines()))
    least = min(_width(lines), _NARROW)
    for block in (list(group) for has_text, group in groupby(lines, bool) if has_text):
        for paragraph in _unwrapped(block, max(_width(block), least)) if block[1:] else block:
            parts = _BLOCK_TAG.split(paragraph) if "<" in paragraph else [paragraph]
            yield from filter(str.strip, parts)


def paragraph_of_each_word(document: Document) -> Integers:
    """By the document's raw text, of which its words are all but the white space."""
    if document.layout:
        return document.layout.paragraphs
    sizes = [len("".join(each.split())) for each in paragraphs_of(document.raw_text or "")]
    ends = np.cumsum(np.fromiter(map(len, document.words), np.int64, len(document.words)))
    return np.searchsorted(np.cumsum(sizes), ends)


def _unwrapped(lines: list[str], width: int) -> Iterator[str]:
    """A line was wrapped if the next word would not have fitted on it."""
    firsts = [(line.lstrip("> ").split(None, 1) or [""])[0] for line in lines]
    markers = list(map(LIST_MARKER.match, firsts))
    start, in_a_list, are_several = 0, bool(markers[0]), sum(map(bool, markers)) > 1
    for number in range(1, len(lines)):
        before, word = lines[number - 1], firsts[number]
        was_full = len(before) + 1 + len(word) > _FULL * width
        # Wrapping can bring a dash or a number to the start of a line, too.
        is_announced = before[-1] == ":" and are_several and not word.endswith(")")
        is_item = bool(markers[number]) and (in_a_list or is_announced or not was_full)
        in_a_list |= is_item
        if is_item or not (was_full or word[:1].islower()):
            yield " ".join(lines[start:number])
            start = number
    yield " ".join(lines[start:])
