"""The way from windows to spans to scored arcs, which training and prediction share.

Every choice is made here. The layers only do arithmetic, so they can be exported as graphs.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from coref_lib.encoder.subwords import CODE_BITS, Vocabulary, Window, batches_of
from coref_lib.runtime.arrays import Integers, Mask, Weights

Array = Any  # NumPy's in prediction, and PyTorch's in training

# Each is a method of `Layers` in PyTorch, and a graph in ONNX Runtime.
ENCODE, SCORE_SPANS, EMBED_SPANS, SCORE_ARCS = "encode", "spans.score", "spans.embed", "arcs.score"
SCORE_TYPES, SCORE_TAGS = "types.score", "tags.score"
HEADS = SCORE_SPANS, EMBED_SPANS, SCORE_ARCS, SCORE_TYPES, SCORE_TAGS

LONGEST = 64  # words in a mention
_KEPT = 0.35  # spans for each word
_REACH = 768  # spans before a block; further back, only the latest of each string is seen
_BLOCK = 512  # anaphors that are scored at once
_GPU_BATCH = 16384  # subwords


class Spans(NamedTuple):
    """In text order, with a row for each span."""

    starts: Array
    ends: Array
    heads: Array
    strings: Array  # equal where all the words with content are
    voices: Array  # its sentence, turn and speaker
    logits: Array  # for each scheme of annotation, the odds that it is a mention
    vectors: Array
    head_codes: Array  # the product of two is near 1 for one head word, and otherwise near 0
    bags: Array  # the product of two is about the number of words that they share

    def take(self, rows: Array) -> "Spans":
        return Spans(*(column[rows] for column in self))


class Found(NamedTuple):
    """The spans of one window, and the scores that training needs besides."""

    spans: Spans
    logits: Array  # by scheme, start and end word, counted from the window's first word
    allowed: Mask  # by start and end word
    attention: Array  # for each span, the log-probability that each word is its head
    words: Array  # a vector for each


class Scored(NamedTuple):
    """The arcs of a block of anaphors. The dummy's score is 0, and is not listed."""

    anaphors: Array
    candidates: Array  # those of the whole block
    quick: Array  # by scheme, anaphor and candidate
    shortlist: Array  # for each anaphor, its best candidates
    scores: Array  # by scheme, anaphor and place in the shortlist


class Network(ABC):
    """Scheme 0 is the one that it predicts. The others are those of further corpora."""

    vocabulary: Vocabulary
    device: str
    cpu_batch = 384  # subwords; more no longer fit its cache
    slack = 48  # subwords of padding; a second call to the encoder costs about as much

    @abstractmethod
    def run(self, part: str, *inputs: Array) -> Sequence[Array]:
        """The inputs may be NumPy's, or its own."""

    @abstractmethod
    def concatenate(self, arrays: Sequence[Array]) -> Array:
        """Likewise. The result is its own."""

    @abstractmethod
    def as_numpy(self, array: Array) -> np.ndarray: ...

    def batches(self, windows: Sequence[Window]) -> list[list[int]]:
        size = self.cpu_batch if self.device == "cpu" else _GPU_BATCH
        return list(batches_of(windows, size, self.slack))

    def states(self, windows: Sequence[Window], batch: list[int]) -> Iterator[tuple[int, Array]]:
        """Each window's number, with the states of its words' first and last subwords."""
        (encoded,) = self.run(ENCODE, *self.vocabulary.padded([windows[n] for n in batch]))
        for number, states in zip(batch, encoded, strict=True):
            text, words, subwords = windows[number]
            places = np.stack([text.firsts[words], text.lasts[words]], 1) - subwords.start
            places = 1 + places.clip(max=windows[number].length - 1)
            yield number, states[places].reshape(len(places), -1)

    def spans(self, states: Array, window: Window, given: Integers, searches: bool) -> Found:
        """`states` has a row for each word. `given` spans, as start and end, are always kept."""
        text, first = window.text, window.words.start
        words, logits, merit = self.run(SCORE_SPANS, states)
        allowed = _possible_spans(text.sentences[window.words], text.are_inner[window.words])
        kept = _likeliest(self.as_numpy(merit), allowed) if searches else np.zeros_like(allowed)
        local = given[(given[:, 0] >= first) & (given[:, 0] < window.words.stop)] - first
        kept[local[:, 0], local[:, 1].clip(max=len(kept)) - 1] = True
        starts, lasts = map(np.ascontiguousarray, kept.nonzero())

        directions, has_content, hashes = _wording(window)
        attention, heads, *vectors = self.run(
            EMBED_SPANS, words, starts, lasts, directions, has_content
        )
        bounds = starts + first, lasts + first + 1, heads + first
        strings = hashes[lasts + 1] - hashes[starts]
        voices = np.stack(
            [of[starts + first] for of in (text.sentences, text.turns, text.speakers)], 1
        )
        spans = Spans._make([*bounds, strings, voices, logits[:, starts, lasts].T, *vectors])
        return Found(spans, logits, allowed, attention, words)

    def joined(self, parts: Sequence[Spans]) -> Spans:
        return Spans(*map(self.concatenate, zip(*parts, strict=True)))

    def arcs(self, spans: Spans, are_mentions: bool) -> Iterator[Scored]:
        """Spans that are known to be mentions lose nothing by an unusual boundary."""
        for anaphors, numbers in blocks_of(self.as_numpy(spans.strings).tolist()):
            candidates = self.concatenate([numbers])
            rows = numbers.searchsorted(anaphors)
            quick, best, scores = self.run(
                SCORE_ARCS, rows, np.array([are_mentions]), *spans.take(candidates)
            )
            yield Scored(candidates[rows], candidates, quick, candidates[best], scores)


def _possible_spans(sentences: Integers, are_inner: Mask) -> Mask:
    widths = (place := np.arange(len(sentences))) - place[:, None]
    allowed = (widths >= 0) & (widths < LONGEST) & (sentences == sentences[:, None])
    inner = np.flatnonzero(are_inner[1:])
    allowed[inner + 1] = allowed[:, inner] = False
    return allowed


def _likeliest(merit: Weights, allowed: Mask) -> Mask:
    places = np.flatnonzero(allowed)
    count = min(ceil(_KEPT * len(merit)) + 2, len(merit), len(places))
    kept = np.zeros_like(allowed)
    kept.flat[places[np.argpartition(merit[allowed], -count)[-count:]]] = True
    return kept


def _wording(window: Window) -> tuple[Weights, Mask, Integers]:
    """Each word's code as a unit vector, whether it has content, and the running sum of hashes."""
    codes, has_content = window.text.codes[window.words], window.text.has_content[window.words]
    directions = (np.unpackbits(codes, axis=1) * np.float32(2) - 1) / CODE_BITS**0.5
    return (
        directions,
        has_content,
        np.append(0, np.cumsum(codes.view(np.int32)[:, 0] * has_content)),
    )


def blocks_of(strings: list[int]) -> Iterator[tuple[Integers, Integers]]:
    """The numbers of a block of anaphors, and of all their candidates, which end with them."""
    latest: dict[int, int] = {}
    for first in range(0, len(strings), _BLOCK):
        end, near = min(first + _BLOCK, len(strings)), max(first - _REACH, 0)
        latest |= {strings[span]: span for span in range(max(near - _BLOCK, 0), near)}
        further = sorted({latest[string] for string in strings[first:end] if string in latest})
        yield np.arange(first, end), np.array([*further, *range(near, end)])
