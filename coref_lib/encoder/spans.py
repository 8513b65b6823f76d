"""Finding the spans that may be mentions, and describing each as a vector."""

from math import ceil
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from coref_lib.encoder.subwords import CODE_BITS, Window

LONGEST = 64  # words in a mention
SPAN_SIZE = 384
_WORD_SIZE, _EDGE_SIZE, _MATCH_SIZE = 512, 256, 96
_KEPT = 0.35  # spans for each word
_DROPOUT = 0.2


class Spans(NamedTuple):
    """In text order, with a row for each span."""

    starts: Tensor
    ends: Tensor
    heads: Tensor
    logits: Tensor  # for each scheme of annotation, the odds that it is a mention
    vectors: Tensor
    head_codes: Tensor  # the product of two is near 1 for one head word, and otherwise near 0
    bags: Tensor  # the product of two is about the number of words that they share
    strings: Tensor  # equal where all the words with content are

    @classmethod
    def joined(cls, parts: list["Spans"]) -> "Spans":
        return cls(*map(torch.cat, zip(*parts, strict=True)))

    def take(self, rows: Tensor) -> "Spans":
        return Spans(*(column[rows] for column in self))


class Found(NamedTuple):
    """The spans of one window, and the scores that training needs besides."""

    spans: Spans
    logits: Tensor  # by start, end word and scheme, counted from the window's first word
    allowed: Tensor  # by start and end word
    attention: Tensor  # for each span, the log-probability that each word is its head


def _layer(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.GELU(), nn.Dropout(_DROPOUT))


class SpanFinder(nn.Module):
    def __init__(self, state_size: int, schemes: int) -> None:
        super().__init__()
        self.word = _layer(2 * state_size, _WORD_SIZE)
        self.opening, self.closing = (
            nn.Sequential(_layer(_WORD_SIZE, _EDGE_SIZE), nn.Linear(_EDGE_SIZE, size))
            for size in (_MATCH_SIZE * schemes,) * 2
        )
        self.edge_bias = nn.Linear(_WORD_SIZE, 2 * schemes)
        widths = torch.arange(LONGEST).log1p()[:, None].repeat(1, schemes)
        self.width_bias = nn.Parameter(-2 - widths)
        self.head_query = nn.Linear(2 * _WORD_SIZE, _MATCH_SIZE)
        self.head_key = nn.Linear(_WORD_SIZE, _MATCH_SIZE)
        self.width = nn.Parameter(torch.zeros(LONGEST, SPAN_SIZE))
        self.vector = nn.Linear(3 * _WORD_SIZE, SPAN_SIZE)
        self.finish = nn.Sequential(nn.LayerNorm(SPAN_SIZE), nn.Dropout(_DROPOUT / 2))

    def forward(self, states: Tensor, window: Window, given: Tensor, searches: bool) -> Found:
        """`states` has a row for each word. `given` spans, as start and end, are always kept."""
        words, count = self.word(states), len(states)
        place = torch.arange(count, device=words.device)
        widths = place - place[:, None]
        sentences = torch.as_tensor(window.text.sentences[window.words], device=words.device)
        allowed = (widths >= 0) & (widths < LONGEST) & (sentences == sentences[:, None])
        logits = self._logits(words, widths)
        kept = torch.zeros_like(allowed)
        if searches:
            merit = logits.detach().amax(2).masked_fill(~allowed, -torch.inf)
            kept.view(-1)[merit.view(-1).topk(min(ceil(_KEPT * count) + 2, count)).indices] = True
        local = given.to(words.device) - window.words.start
        local = local[(local[:, 0] >= 0) & (local[:, 0] < count)]
        kept[local[:, 0], local[:, 1].clamp(max=count) - 1] = True
        starts, lasts = kept.nonzero().T

        edges = torch.cat([words[starts], words[lasts]], 1)
        inside = (place >= starts[:, None]) & (place <= lasts[:, None])
        attention = self.head_query(edges) @ self.head_key(words).T / _MATCH_SIZE**0.5
        attention = attention.masked_fill(~inside, -torch.inf).log_softmax(1)
        vectors = self.vector(torch.cat([edges, attention.exp() @ words], 1))
        vectors = self.finish(vectors + self.width[(lasts - starts).clamp(max=LONGEST - 1)])
        bounds = (
            column + window.words.start for column in (starts, lasts + 1, attention.argmax(1))
        )
        wording = _wording(window, starts, lasts, inside, attention.exp())
        spans = Spans(*bounds, logits[starts, lasts], vectors, *wording)  # type: ignore[call-arg]
        return Found(spans, logits, allowed, attention)

    def _logits(self, words: Tensor, widths: Tensor) -> Tensor:
        shape = len(words), -1, _MATCH_SIZE
        opening, closing = self.opening(words).view(shape), self.closing(words).view(shape)
        as_start, as_end = self.edge_bias(words).chunk(2, 1)
        fit = torch.einsum("isd,jsd->ijs", opening, closing) / _MATCH_SIZE**0.25
        by_width = nn.functional.embedding(widths.clamp(0, LONGEST - 1), self.width_bias)
        return (fit + as_start[:, None] + as_end + by_width).contiguous()


def _wording(
    window: Window, starts: Tensor, lasts: Tensor, inside: Tensor, attention: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    codes, has_content = window.text.codes[window.words], window.text.has_content[window.words]
    signs = (np.unpackbits(codes, axis=1) * np.float32(2) - 1) / CODE_BITS**0.5
    hashes = np.append(0, np.cumsum(codes.view(np.int32)[:, 0] * has_content))
    directions, counted, sums = (
        torch.as_tensor(array, device=starts.device) for array in (signs, has_content, hashes)
    )
    bags = (inside & counted).float() @ directions
    return attention @ directions, bags, sums[lasts + 1] - sums[starts]
