"""Where a document's words and paragraphs stand in its text."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

import numpy as np

from coref_lib.documents.document import Document
from coref_lib.documents.language import is_unspaced, unwrapped_ideographs
from coref_lib.runtime.arrays import Integers, Mask

_NUMBER = r"(?:[0-9]{1,2}|[a-h]|i{1,3}|iv|vi{0,3})"
LIST_MARKER = re.compile(rf"(?:[-*+•◦▪‣·–]|#{{1,6}}|\(?{_NUMBER}\)|{_NUMBER}\.)(?!\S)")
_BLOCK_TAG = re.compile(r"(?i)(?=<(?:p|br|hr|div|h[1-6]|li|t[dhr]|blockquote)[ />])")
_NARROW = 40  # in a text with wider lines, a block this narrow was not wrapped
_FULL = 0.8  # of the width; wrapping in a proportional font leaves ragged lines
# By code point. No space comes later.
_IS_VISIBLE = ~np.strings.isspace(np.arange(0x3002, dtype=np.uint32).view("U1"))


def _width(lines: list[str]) -> int:
    """A single word may be longer than the width that the text was wrapped to."""
    prose = (line for line in lines if " " in line.lstrip() or any(map(is_unspaced, line)))
    return max(map(len, prose), default=0)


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
    if document.paragraphs is not None:
        return document.paragraphs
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
        was_full = len(before) + 1 + (1 if is_unspaced(word) else len(word)) > _FULL * width
        # Wrapping can bring a dash or a number to the start of a line, too.
        is_announced = before[-1] == ":" and are_several and not word.endswith(")")
        is_item = bool(markers[number]) and (in_a_list or is_announced or not was_full)
        in_a_list |= is_item
        if is_item or not (was_full or word[:1].islower()):
            yield " ".join(lines[start:number])
            start = number
    yield " ".join(lines[start:])


class OffsetMap:
    """`text` is as it was given, and `plain` is that without any markup.

    A document that has no text, or other words than its text has, gets its words joined by spaces.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        find = _find if document.paragraphs is None else _find_as_cut
        found = None if document.raw_text is None else find(document.words, document.raw_text)
        self.is_exact = found is not None
        self.plain = (document.raw_text or "") if self.is_exact else " ".join(document.words)
        self.plain_starts, self.plain_ends = found or _find_in_joined(document.words)
        self.text, self.starts, self.ends = self.plain, self.plain_starts, self.plain_ends
        self.prose = (
            document.prose if document.prose and document.prose.text == self.plain else None
        )
        if self.prose:
            self.text = self.prose.given
            self.starts = self.prose.starts[self.plain_starts]
            self.ends = self.prose.ends[self.plain_ends - 1]

    @cached_property
    def apostrophe(self) -> str:
        return "’" if self.plain.count("’") > self.plain.count("'") else "'"

    @cached_property
    def sentence_starts(self) -> set[int]:
        return {*self.document.sentence_starts}

    def slice(self, start: int, end: int) -> tuple[int, int, str]:
        first, last = self.starts.item(start), self.ends.item(end - 1)
        return first, last, self.text[first:last]

    def plain_bounds(self, start: int, end: int) -> tuple[int, int]:
        return self.plain_starts.item(start), self.plain_ends.item(end - 1)

    def follows_a_space(self, word: int) -> bool:
        return word == 0 or self.plain_ends.item(word - 1) < self.plain_starts.item(word)

    def opens_a_sentence(self, word: int) -> bool:
        """Or a quotation, or anything else after which a capital is usual."""
        before = self.document.words[word - 1]
        return word in self.sentence_starts or not (before[-1:].isalnum() or before in (",", "("))

    def reading(self, start: int, end: int) -> str:
        """These words on one line, without markup, footnote marks and emoji."""
        first, last = self.plain_bounds(start, end)
        if "dep:aside" in (relations := self.document.relations or [])[start:end]:
            parts = (
                " " * self.follows_a_space(word) + self.document.words[word] * (role != "dep:aside")
                for word, role in enumerate(relations[start:end], start)
            )
            text = "".join(parts)
        else:
            text = self.prose.with_its_code(first, last) if self.prose else self.plain[first:last]
        return " ".join((unwrapped_ideographs(text) if self.document.spaced else text).split())


def _lengths(words: list[str]) -> Integers:
    return np.fromiter(map(len, words), np.int64, len(words))


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(text.replace("\ufeff", " ").encode("utf-32-le", "surrogatepass"), "<u4")


def _is_visible(codes: np.ndarray) -> Mask:
    return _IS_VISIBLE.take(codes, mode="clip")


def _find(words: list[str], text: str) -> tuple[Integers, Integers] | None:
    """The words' starts and ends, if they are the text apart from its white space."""
    codes, own = _codes(text), _codes("".join(words))
    places, is_visible = np.flatnonzero(_is_visible(codes)), _is_visible(own)
    if not np.array_equal(codes[places], own[is_visible]):
        return None
    bounds = np.append(0, np.cumsum(is_visible))[np.append(0, np.cumsum(_lengths(words)))]
    ends = np.append(0, places + 1)[bounds[1:]]
    return np.minimum(np.append(places, len(text))[bounds[:-1]], ends), ends


def _find_as_cut(words: list[str], text: str) -> tuple[Integers, Integers]:
    """Our parser's words are known to be all but the white space, and to hold none."""
    places, lengths = _is_visible(_codes(text)).nonzero()[0], _lengths(words)
    ends = places[lengths.cumsum() - 1] + 1
    return ends - lengths, ends


def _find_in_joined(words: list[str]) -> tuple[Integers, Integers]:
    lengths = _lengths(words)
    ends = np.cumsum(lengths + 1) - 1
    return ends - lengths, ends
