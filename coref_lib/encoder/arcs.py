"""Scoring arcs: a quick score picks each anaphor's candidates, and a careful one ranks them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from coref_lib.encoder.ranking import IMPOSSIBLE
from coref_lib.encoder.spans import SPAN_SIZE, Spans
from coref_lib.encoder.subwords import UNKNOWN, Subwords

_SHORTLIST = 32
_REACH = 768  # spans before a block; further back, only the latest of each string is seen
_BLOCK = 512  # anaphors that are scored at once
_QUICK_SIZE, _HIDDEN = 192, 256
_WORDS = 1, 2, 3, 4, 6, 8, 11, 16, 23, 32, 48, 64, 96, 128, 192, 256, 512
_SENTENCES = 1, 2, 3, 4, 5, 7, 10, 16
_TURNS = 6
_CONTRASTS = (len(_WORDS) + 1, len(_SENTENCES) + 1, _TURNS + 2, 3, 4, 2)
_OVERLAPS = 4


class Scored(NamedTuple):
    """The arcs of a block of anaphors. The dummy's score is 0, and is not listed."""

    anaphors: Tensor
    candidates: Tensor  # those of the whole block
    quick: Tensor  # by anaphor, candidate and scheme
    shortlist: Tensor  # for each anaphor, its best candidates
    scores: Tensor  # by anaphor, place in the shortlist and scheme


class ArcScorer(nn.Module):
    def __init__(self, schemes: int) -> None:
        super().__init__()
        self.salience = nn.Parameter(torch.eye(schemes) / 2)
        self.query, self.key = nn.Linear(SPAN_SIZE, _QUICK_SIZE), nn.Linear(SPAN_SIZE, _QUICK_SIZE)
        self.leanings = nn.Linear(SPAN_SIZE, 3)  # to nearness, the same head and the same string
        self.as_anaphor = nn.Linear(SPAN_SIZE, _HIDDEN)
        self.as_antecedent = nn.Linear(SPAN_SIZE, _HIDDEN)
        self.likeness = nn.Linear(SPAN_SIZE, _HIDDEN, bias=False)
        self.contrasts = nn.Linear(sum(_CONTRASTS) + _OVERLAPS, _HIDDEN, bias=False)
        self.judge = nn.Sequential(
            nn.GELU(), nn.Linear(_HIDDEN, _HIDDEN // 2), nn.GELU(), nn.Linear(_HIDDEN // 2, schemes)
        )
        nn.init.normal_(self.contrasts.weight, std=0.3)
        nn.init.zeros_(self.leanings.weight)
        self.leanings.bias.data = torch.tensor([0.5, 2.0, 1.0])

    def forward(self, spans: Spans, text: Subwords, are_mentions: bool) -> Iterator[Scored]:
        """Spans that are known to be mentions lose nothing by an unusual boundary."""
        device, count = spans.starts.device, len(spans.starts)
        own = spans.logits @ self.salience
        own = own.detach().relu() if are_mentions else own
        voices = torch.as_tensor(np.stack([text.sentences, text.turns, text.speakers], 1))
        voices = voices.to(device)[spans.starts]
        strings, latest = spans.strings.tolist(), dict[int, int]()
        for first in range(0, count, _BLOCK):
            end, near = min(first + _BLOCK, count), max(first - _REACH, 0)
            latest |= {strings[span]: span for span in range(max(near - _BLOCK, 0), near)}
            further = sorted({latest[s] for s in strings[first:end] if s in latest})
            anaphors = torch.arange(first, end, device=device)
            candidates = torch.tensor([*further, *range(near, end)], device=device)
            later, earlier = spans.take(anaphors), spans.take(candidates)
            quick = self._quick(later, earlier)
            quick = quick.masked_fill(candidates >= anaphors[:, None], IMPOSSIBLE)
            quick = quick[..., None] + own[anaphors, None] + own[candidates]
            best = quick.amax(2).topk(min(_SHORTLIST, len(candidates))).indices
            careful = self._careful(
                later, earlier, best, voices[anaphors], voices[candidates][best]
            )
            scores = quick.take_along_dim(best[..., None], 1) + careful
            yield Scored(anaphors, candidates, quick, candidates[best], scores)

    def _quick(self, later: Spans, earlier: Spans) -> Tensor:
        to_near, to_head, to_string = self.leanings(later.vectors).split(1, 1)
        distance = (later.starts[:, None] - earlier.starts).clamp(0, _WORDS[-1]).log1p()
        return (
            self.query(later.vectors) @ self.key(earlier.vectors).T / _QUICK_SIZE**0.5
            - to_near * distance
            + to_head * (later.head_codes @ earlier.head_codes.T)
            + to_string * (later.strings[:, None] == earlier.strings)
        )

    def _careful(
        self, later: Spans, earlier: Spans, best: Tensor, voices: Tensor, other_voices: Tensor
    ) -> Tensor:
        pick = nn.functional.embedding  # as indexing, with a quicker gradient
        contrasts = _contrasts(later, earlier, best, voices[:, None], other_voices)
        hidden = (
            self.as_anaphor(later.vectors)[:, None]
            + pick(best, self.as_antecedent(earlier.vectors))
            + self.likeness(later.vectors[:, None] * pick(best, earlier.vectors))
            + self.contrasts(torch.cat([*contrasts, _overlaps(later, earlier, best)], 2))
        )
        return self.judge(hidden)


def _bucket(values: Tensor, bounds: tuple[int, ...]) -> Tensor:
    return torch.bucketize(values.contiguous(), values.new_tensor(bounds), right=True)


def _contrasts(
    later: Spans, earlier: Spans, best: Tensor, voices: Tensor, other_voices: Tensor
) -> list[Tensor]:
    """One-hot: distance in words, sentences and turns, the speakers, nesting, and the strings."""
    sentences, turns, speakers = (voices - other_voices).unbind(2)
    _, has_turns, has_speakers = ((voices != UNKNOWN) & (other_voices != UNKNOWN)).unbind(2)
    start, end = later.starts[:, None], later.ends[:, None]
    gap, overlaps = start - earlier.ends[best], start < earlier.ends[best]
    values = (
        _bucket(gap + 1, _WORDS),
        _bucket(sentences, _SENTENCES),
        has_turns * (1 + turns.clamp(0, _TURNS)),
        has_speakers * (1 + (speakers == 0)),
        overlaps * (1 + (end >= earlier.ends[best]) + (start == earlier.starts[best])),
        (later.strings[:, None] == earlier.strings[best]).long(),
    )
    return [nn.functional.one_hot(v, n).float() for v, n in zip(values, _CONTRASTS, strict=True)]


def _overlaps(later: Spans, earlier: Spans, best: Tensor) -> Tensor:
    """Whether the heads are one word, each head is in the other span, and how much they share."""
    unit = nn.functional.normalize
    pairs = (
        (later.head_codes, earlier.head_codes),
        (later.head_codes, earlier.bags),
        (later.bags, earlier.head_codes),
        (unit(later.bags), unit(earlier.bags)),
    )
    return torch.stack([(a @ b.T).gather(1, best) for a, b in pairs], 2).clamp(0, 1.5)
