"""Where a document's words stand in its text."""

from functools import cached_property

import numpy as np

from coref_lib.documents.document import Document
from coref_lib.runtime.arrays import Integers, Mask

_IS_VISIBLE = ~np.strings.isspace(
    np.arange(0x3002, dtype=np.uint32).view("U1")
)  # no space is later


class Placed:
    """`text` is as it was given, and `plain` is that without any markup.

    A document that has no text, or other words than its text has, gets its words joined by spaces.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        find = _find_as_cut if document.layout else _find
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
        return " ".join(text.split())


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
    places, lengths = np.flatnonzero(_is_visible(_codes(text))), _lengths(words)
    ends = places[lengths.cumsum() - 1] + 1
    return ends - lengths, ends


def _find_in_joined(words: list[str]) -> tuple[Integers, Integers]:
    lengths = _lengths(words)
    ends = np.cumsum(lengths + 1) - 1
    return ends - lengths, ends
