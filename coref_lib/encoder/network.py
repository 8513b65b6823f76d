"""The encoder with its adapters, and the heads that find spans and score their arcs."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from coref_lib.encoder.pretrained import Pretrained
from coref_lib.encoder.ranking import IMPOSSIBLE
from coref_lib.encoder.subwords import CODE_BITS, UNKNOWN, Subwords, Window, batches_of

LONGEST = 64  # words in a mention
SPAN_SIZE = 384
_WORD_SIZE, _EDGE_SIZE, _MATCH_SIZE = 512, 256, 96
_KEPT = 0.35  # spans for each word
_DROPOUT = 0.2
_SHORTLIST = 32
_REACH = 768  # spans before a block; further back, only the latest of each string is seen
_BLOCK = 512  # anaphors that are scored at once
_QUICK_SIZE, _HIDDEN = 192, 256
_WORDS = 1, 2, 3, 4, 6, 8, 11, 16, 23, 32, 48, 64, 96, 128, 192, 256, 512
_SENTENCES = 1, 2, 3, 4, 5, 7, 10, 16
_TURNS = 6
_PAIR_FEATURES = (len(_WORDS) + 1, len(_SENTENCES) + 1, _TURNS + 2, 3, 4, 2)
_OVERLAPS = 4
_MIXED_LAYERS = 4  # every second one, from the top
_PADDED_TO = 8  # few distinct shapes keep the matrix library's cache small
_BATCH = {"cpu": 1024, "cuda": 16384}  # subwords; more no longer fit a CPU's cache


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
        # Of the pair features. Stored models have it under this name.
        self.contrasts = nn.Linear(sum(_PAIR_FEATURES) + _OVERLAPS, _HIDDEN, bias=False)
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
        one_hot = _pair_features(later, earlier, best, voices[:, None], other_voices)
        hidden = (
            self.as_anaphor(later.vectors)[:, None]
            + pick(best, self.as_antecedent(earlier.vectors))
            + self.likeness(later.vectors[:, None] * pick(best, earlier.vectors))
            + self.contrasts(torch.cat([*one_hot, _overlaps(later, earlier, best)], 2))
        )
        return self.judge(hidden)


def _bucket(values: Tensor, bounds: tuple[int, ...]) -> Tensor:
    return torch.bucketize(values.contiguous(), values.new_tensor(bounds), right=True)


def _pair_features(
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
    return [
        nn.functional.one_hot(v, n).float() for v, n in zip(values, _PAIR_FEATURES, strict=True)
    ]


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


class Network(nn.Module):
    """Scheme 0 is the one that it predicts. The others are those of further corpora."""

    def __init__(self, pretrained: Pretrained, schemes: int) -> None:
        super().__init__()
        self.encoder: Any = pretrained.encoder
        self.tokenizer, self.limit = pretrained.tokenizer, pretrained.limit
        self.schemes, self._marks = schemes, pretrained.marks
        self.mix = nn.Parameter(torch.zeros(_MIXED_LAYERS))
        self.spans = SpanFinder(self.encoder.config.hidden_size, schemes)
        self.arcs = ArcScorer(schemes)

    def batches(self, windows: Sequence[Window]) -> list[list[int]]:
        return list(batches_of(windows, _BATCH[self.mix.device.type]))

    def states(self, windows: Sequence[Window], batch: list[int]) -> Iterator[tuple[int, Tensor]]:
        """Each window's number, with the states of its words' first and last subwords."""
        encoded = self._encode([windows[number] for number in batch])
        for number, states in zip(batch, encoded, strict=True):
            text, words, subwords = windows[number]
            places = np.stack([text.firsts[words], text.lasts[words]], 1) - subwords.start
            places = 1 + places.clip(max=windows[number].length - 1)
            chosen = torch.as_tensor(places, device=states.device)
            yield number, nn.functional.embedding(chosen, states).flatten(1)

    def _encode(self, windows: list[Window]) -> Tensor:
        opening, closing, padding = self._marks
        lengths = np.array([window.length + 2 for window in windows])
        width = min(-(-lengths.max() // _PADDED_TO) * _PADDED_TO, self.limit + 2)
        ids = np.full((len(windows), width), padding)
        for row, window, length in zip(ids, windows, lengths, strict=True):
            row[:length] = opening, *window.text.ids[window.subwords], closing
        device, dtype = self.mix.device, self.encoder.dtype
        with torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
            layers = self.encoder(
                input_ids=torch.as_tensor(ids, device=device),
                attention_mask=torch.as_tensor(np.arange(width) < lengths[:, None], device=device),
                output_hidden_states=True,
            ).hidden_states[::-2][:_MIXED_LAYERS]
        return torch.stack(layers, 3).float() @ self.mix[: len(layers)].softmax(0)
