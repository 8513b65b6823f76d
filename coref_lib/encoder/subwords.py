"""A document as the network reads it: written out as text, in subwords, and cut into windows."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, repeat
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import regex
import xxhash
from numpy.typing import NDArray

from coref_lib.documents.document import Document
from coref_lib.documents.offsets import paragraph_of_each_word
from coref_lib.documents.treebank_notation import AS_WRITTEN, unbroken
from coref_lib.mentions.lexicon import PRONOUNS
from coref_lib.runtime.arrays import Integers, Mask
from coref_lib.runtime.errors import InputError
from coref_schemas.settings import ENGLISH
from coref_schemas.stored import EncoderDescription

if TYPE_CHECKING:
    from tokenizers import Tokenizer

UNKNOWN = -1
_LONGEST_WORD = 30  # characters; the rest of an address says nothing about what it refers to
_CLINGS_BACK = re.compile(r"(?i)[.,;:!?%)\]}”/-]|\.+|'(s|re|ve|ll|d|m)?|n't")
_CLINGS_FORWARD = frozenset("([{$£€“‘/-")
_CLITICS = frozenset("s re ve ll d m".split())
_IDEOGRAPH = regex.compile(r"[\p{Han}\p{Hiragana}]")
CODE_BITS = 128
_EMPTY_WORDS = frozenset("the a an of in and to for on at that this these those 's ’s".split())
SHAPES = 6  # lower case, a capital or all capitals; each after a space or not
_LONGEST_INPUT = 512
_PADDED_TO = 8  # in training, few distinct shapes keep the matrix library's cache small


class Line(NamedTuple):
    """A sentence, with the place of each of its words."""

    text: str
    starts: list[int]
    ends: list[int]


def speakers_of(document: Document) -> Integers:
    numbers = {"": UNKNOWN}
    names = document.speakers or [""] * len(document.words)
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)


def turns_of(document: Document) -> Integers:
    """For each word, a number that rises with every paragraph and every change of speaker."""
    if not (document.raw_text or document.speakers):
        return np.full(len(document.words), UNKNOWN)
    changes = np.diff(speakers_of(document)) != 0
    if document.raw_text:
        changes |= np.diff(paragraph_of_each_word(document)) != 0
    return np.append(0, np.cumsum(changes))


def _as_usually_written(before: str, word: str) -> str:
    if word in _CLITICS and before in PRONOUNS:  # as in "theyre"
        return f"'{word}"
    return unbroken(AS_WRITTEN.get(word, word)).replace("’", "'")[:_LONGEST_WORD]


def lines_of(document: Document, turns: Integers, line_break: str) -> Iterator[Line]:
    """A turn or a heading gets a line break, and a new speaker's name comes first."""
    speakers, spaced, clings, is_quoting = document.speakers, document.spaced, True, False
    befores = repeat("") if spaced else ["", *document.lowered]
    words = list(map(_as_usually_written, befores, document.words))
    for start, end in document.sentences:
        text, starts, ends = "", [], []
        if start and turns[start] != turns[start - 1]:
            text, clings, is_quoting = line_break, True, False
        elif start and words[start - 1].isalnum():
            text, clings = line_break, True
        if speakers and speakers[start] and (not start or speakers[start] != speakers[start - 1]):
            text, clings = f"{text}{speakers[start][:_LONGEST_WORD].replace('_', ' ')}:", False
        for place, word in enumerate(words[start:end], start):
            is_quoting ^= word == '"'
            closes = (word == '"' and not is_quoting) or bool(_CLINGS_BACK.fullmatch(word))
            if spaced:
                clings, closes = clings and place == start, not spaced[place]
            text += "" if clings or closes else " "
            starts.append(len(text))
            text += word
            ends.append(len(text))
            clings = word in _CLINGS_FORWARD or (word == '"' and is_quoting)
        yield Line(text, starts, ends)


class Subwords(NamedTuple):
    """The first two have an entry for each subword, and the others for each word."""

    ids: Integers
    shapes: Integers  # if the vocabulary has them
    firsts: Integers  # the place of its first subword
    lasts: Integers
    sentences: Integers
    turns: Integers
    speakers: Integers
    codes: NDArray[np.uint8]  # random bits, the same for the forms of one word
    has_content: Mask
    are_inner: Mask  # no mention starts at it, or ends just before it


def _english_form(word: str) -> str:
    return PRONOUNS.get(word) or (word.removesuffix("s") if len(word) > 3 else word)


def _code(form: str) -> bytes:
    return xxhash.xxh3_128_digest(form.encode(errors="replace"))


def shapes_of(text: str, offsets: Sequence[tuple[int, int]]) -> list[int]:
    """Many small encoders' tokenisers drop letter case, and the spaces around quotation marks."""
    pieces = ((text[start:end], text[start - 1 : start]) for start, end in offsets)
    return [
        2 * (piece[:1].isupper() + piece[1:].isupper()) + (before == " ")
        for piece, before in pieces
    ]


def subwords_of(document: Document, vocabulary: "Vocabulary") -> Subwords:
    """The document must have words."""
    turns = turns_of(document)
    subwords: list[int] = []
    firsts, lasts, shapes = [], [], list[int]()
    for line in lines_of(document, turns, vocabulary.line_break):
        ids, offsets = vocabulary.encoded(line.text)
        starts, ends = np.array(offsets, np.int64).reshape(-1, 2).T
        firsts.append(len(subwords) + np.searchsorted(ends, line.starts, "right"))
        lasts.append(len(subwords) + np.searchsorted(starts, line.ends) - 1)
        subwords += ids
        if vocabulary.has_shapes:
            shapes += shapes_of(line.text, offsets)
    # A word that the tokeniser drops is read as the subword beside it.
    subwords = subwords or [0]
    first = np.minimum(np.concatenate(firsts), len(subwords) - 1)
    last, words = np.maximum(np.concatenate(lasts), first), document.lowered
    forms, has_content = map(unbroken, words), np.array([word[:1].isalnum() for word in words])
    if vocabulary.is_english:
        forms, are_inner = map(_english_form, forms), np.zeros(len(words), np.bool_)
        has_content &= [word not in _EMPTY_WORDS for word in words]
    else:  # where each character is a word, the subwords serve as a dictionary
        are_inner = np.append(False, (first[1:] <= last[:-1]) & has_content[1:] & has_content[:-1])
    return Subwords(
        np.array(subwords),
        np.array(shapes or [0]),
        first,
        last,
        np.array(document.sentence_of),
        turns,
        speakers_of(document),
        np.frombuffer(b"".join(map(_code, forms)), np.uint8).reshape(len(words), -1),
        has_content,
        are_inner,
    )


class Window(NamedTuple):
    """Some words of a text, and the subwords that the encoder is shown for them."""

    text: Subwords
    words: slice
    subwords: slice

    @property
    def length(self) -> int:
        return self.subwords.stop - self.subwords.start

    @property
    def width(self) -> int:
        """With the two marks, and the least padding."""
        return ceil((self.length + 2) / _PADDED_TO) * _PADDED_TO


class Vocabulary(NamedTuple):
    """What an encoder takes."""

    tokenizer: "Tokenizer"
    marks: tuple[int, int, int]  # the subwords that open, close and pad a window
    limit: int  # how many more fit in one
    line_break: str = "\n"
    has_shapes: bool = False  # only an encoder that is tuned whole can learn them
    is_english: bool = True

    @classmethod
    def for_model(cls, folder: Path, about: EncoderDescription) -> "Vocabulary":
        is_english = about.training.language == ENGLISH
        return cls(*cls.of(folder)[:3], about.line_break, about.whole, is_english)

    @classmethod
    def of(cls, folder: Path) -> "Vocabulary":
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "<s>" in a text is text
        around, config = tokenizer.encode("").ids, json.loads((folder / "config.json").read_bytes())
        if len(around) != 2 or config.get("is_encoder_decoder"):
            raise InputError("this is not a BERT-like encoder", str(folder))
        marks = around[0], around[1], config.get("pad_token_id") or 0
        # RoBERTa's first two positions are never used.
        positions = config.get("max_position_embeddings", _LONGEST_INPUT)
        longest = _LONGEST_INPUT if positions >= _LONGEST_INPUT else positions - 2
        return cls(tokenizer, marks, longest - len(around))

    def encoded(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """The subwords and their offsets."""
        found = self.tokenizer.encode(text, add_special_tokens=False)
        if self.is_english or not _IDEOGRAPH.search(text):
            return found.ids, found.offsets
        # A subword of Chinese or Japanese often joins a pronoun to its neighbour.
        ids, offsets = list[int](), list[tuple[int, int]]()
        for id, (start, end) in zip(found.ids, found.offsets, strict=True):
            own = list(filter(None, map(self.tokenizer.token_to_id, text[start:end])))
            if 1 < len(own) == end - start and _IDEOGRAPH.search(text, start, end):
                ids += own
                offsets += pairwise(range(start, end + 1))
            else:
                ids.append(id)
                offsets.append((start, end))
        return ids, offsets

    def visible_line_break(self) -> str:
        """Many tokenisers read a line break as a space."""
        broken, spaced = (self.tokenizer.encode(text).ids for text in ("a\nb", "a b"))
        return "| " if broken == spaced else "\n"

    def padded(self, windows: Sequence[Window]) -> list[np.ndarray]:
        """A row of subwords for each window, which of them are not padding, and any shapes."""
        opening, closing, padding = self.marks
        lengths = np.array([window.length + 2 for window in windows])
        width = min(max(window.width for window in windows), self.limit + 2)
        ids = np.full((len(windows), width), padding)
        for row, window, length in zip(ids, windows, lengths, strict=True):
            row[:length] = opening, *window.text.ids[window.subwords], closing
        mask = np.arange(width) < lengths[:, None]
        if not self.has_shapes:
            return [ids, mask]
        shapes = np.zeros_like(ids)
        for row, window in zip(shapes, windows, strict=True):
            row[1 : 1 + window.length] = window.text.shapes[window.subwords]
        return [ids, mask, shapes]


def windows_of(text: Subwords, size: int, limit: int) -> Iterator[Window]:
    """About equal, of `size` subwords or fewer, but up to `limit` so as to end with a sentence."""
    count = len(text.firsts)
    opens = np.concatenate([[0], text.lasts[:-1] + 1, [len(text.ids)]])
    stops = np.append(np.flatnonzero(np.diff(text.sentences, prepend=-1)), count)
    places, start = opens[stops], 0
    while start < count:
        first = int(min(opens[start], text.firsts[start]))
        left = len(text.ids) - first
        fitting = stops[stops.searchsorted(start, "right") : places.searchsorted(first + limit + 1)]
        if len(fitting):
            end = int(fitting[np.abs(opens[fitting] - first - left / ceil(left / size)).argmin()])
        else:
            end = max(int(opens.searchsorted(first + size, "right")) - 1, start + 1)
        yield Window(text, slice(start, end), slice(first, int(min(opens[end], first + limit))))
        start = end


def batches_of(windows: Sequence[Window], subwords: int, slack: int) -> Iterator[list[int]]:
    """The windows' numbers, in groups of at most so many subwords. Widths differ up to `slack`."""
    batch: list[int] = []
    for number in sorted(range(len(windows)), key=lambda n: -windows[n].length):
        if batch:
            widest = windows[batch[0]].width
            is_full = widest * (len(batch) + 1) > subwords
            if is_full or widest - windows[number].width > slack:
                yield batch
                batch = []
        batch.append(number)
    if batch:
        yield batch
