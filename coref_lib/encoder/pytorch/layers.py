"""The encoder with its adapters, and the heads that score spans and their arcs.

After a change here, run scripts/export_graphs.py. Sizes come from `shape`, as `len` would fix them.
Scores have the scheme as their first axis, since ONNX Runtime is slow along a short last one.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from operator import attrgetter
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from coref_lib.encoder.network import LONGEST, Array, Network, Spans
from coref_lib.encoder.ranking import IMPOSSIBLE
from coref_lib.encoder.subwords import SHAPES, UNKNOWN, Vocabulary
from coref_lib.entities.entity_types import TYPES
from coref_lib.mentions.parts_of_speech import PartOfSpeech

SPAN_SIZE = 384
_WORD_SIZE, _EDGE_SIZE, _MATCH_SIZE = 512, 256, 96
_DROPOUT = 0.2
# Later candidates next to never win, and past 16 they seldom have a gradient to speak of.
_SHORTLIST, _SHORTLIST_IN_TRAINING = 8, 16
_QUICK_SIZE, _HIDDEN = 192, 256
_WORDS = 1, 2, 3, 4, 6, 8, 11, 16, 23, 32, 48, 64, 96, 128, 192, 256, 512
_SENTENCES = 1, 2, 3, 4, 5, 7, 10, 16
_TURNS = 6
_PAIR_FEATURES = (len(_WORDS) + 1, len(_SENTENCES) + 1, _TURNS + 2, 3, 4, 2)
_OVERLAPS = 4
_MIXED_LAYERS = 4  # every second one, from the top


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

    def score(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The words' vectors; logits by scheme, start and end word; and the best scheme's."""
        words = self.word(states)
        place = torch.arange(words.shape[0], device=words.device)
        widths = (place - place[:, None]).clamp(0, LONGEST - 1)
        shape = words.shape[0], -1, _MATCH_SIZE
        opening, closing = self.opening(words).view(shape), self.closing(words).view(shape)
        as_start, as_end = self.edge_bias(words).T.view(2, -1, words.shape[0]).unbind(0)
        fit = opening.transpose(0, 1) @ closing.permute(1, 2, 0) / _MATCH_SIZE**0.25
        of_width = nn.functional.embedding(widths, self.width_bias).permute(2, 0, 1)
        logits = fit + as_start[..., None] + as_end[:, None] + of_width
        return words, logits, logits.detach().amax(0)

    def embed(
        self, words: Tensor, starts: Tensor, lasts: Tensor, directions: Tensor, has_content: Tensor
    ) -> tuple[Tensor, ...]:
        """For each span, its attention to the words, its head, vector, head code and bag."""
        place = torch.arange(words.shape[0], device=words.device)
        edges = torch.cat([words[starts], words[lasts]], 1)
        inside = (place >= starts[:, None]) & (place <= lasts[:, None])
        attention = self.head_query(edges) @ self.head_key(words).T / _MATCH_SIZE**0.5
        attention = attention.masked_fill(~inside, -torch.inf).log_softmax(1)
        vectors = self.vector(torch.cat([edges, attention.exp() @ words], 1))
        vectors = self.finish(vectors + self.width[(lasts - starts).clamp(max=LONGEST - 1)])
        bags = (inside & has_content).float() @ directions
        return attention, attention.argmax(1), vectors, attention.exp() @ directions, bags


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

    def score(
        self, anaphors: Tensor, are_mentions: Tensor, *candidates: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Quick scores, the shortlists and their scores. The anaphors are among the candidates."""
        earlier, count = Spans(*candidates), candidates[0].shape[0]
        later, own = earlier.take(anaphors), earlier.logits @ self.salience
        own = torch.where(are_mentions, own.detach().relu(), own)
        is_too_late = torch.arange(count, device=own.device) >= anaphors[:, None]
        quick = self._quick(later, earlier).masked_fill(is_too_late, IMPOSSIBLE)
        quick = quick + own.T[:, anaphors, None] + own.T[:, None]
        length = _SHORTLIST_IN_TRAINING if self.training else _SHORTLIST
        best = quick.amax(0).topk(torch.sym_min(length, count)).indices
        kept = quick.gather(2, best.expand(quick.shape[0], -1, -1))
        return quick, best, kept + self._careful(later, earlier, best).permute(2, 0, 1)

    def _quick(self, later: Spans, earlier: Spans) -> Tensor:
        to_near, to_head, to_string = self.leanings(later.vectors).split(1, 1)
        distance = (later.starts[:, None] - earlier.starts).clamp(0, _WORDS[-1]).log1p()
        return (
            self.query(later.vectors) @ self.key(earlier.vectors).T / _QUICK_SIZE**0.5
            - to_near * distance
            + to_head * (later.head_codes @ earlier.head_codes.T)
            + to_string * (later.strings[:, None] == earlier.strings)
        )

    def _careful(self, later: Spans, earlier: Spans, best: Tensor) -> Tensor:
        pick = nn.functional.embedding  # as indexing, with a quicker gradient
        one_hot = _pair_features(later, earlier, best)
        hidden = (
            self.as_anaphor(later.vectors)[:, None]
            + pick(best, self.as_antecedent(earlier.vectors))
            + self.likeness(later.vectors[:, None] * pick(best, earlier.vectors))
            + self.contrasts(torch.cat([*one_hot, _overlaps(later, earlier, best)], 2))
        )
        return self.judge(hidden)


def _bucket(values: Tensor, bounds: tuple[int, ...]) -> Tensor:
    return (values[..., None] >= values.new_tensor(bounds)).sum(-1)


def _pair_features(later: Spans, earlier: Spans, best: Tensor) -> list[Tensor]:
    """One-hot: distance in words, sentences and turns, the speakers, nesting, and the strings."""
    voices, other_voices = later.voices[:, None], earlier.voices[best]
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
    return torch.stack([(a @ b.T).gather(1, best) for a, b in pairs], 2).clamp(0.0, 1.5)


class Classifier(nn.Module):
    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()
        self.judge = nn.Sequential(_layer(inputs, _HIDDEN), nn.Linear(_HIDDEN, classes))

    def score(self, vectors: Tensor) -> tuple[Tensor]:
        """For each vector, the log-probability of each class."""
        return (self.judge(vectors).log_softmax(1),)


class Layers(nn.Module):
    def __init__(self, encoder: Any, schemes: int, has_shapes: bool = False) -> None:
        super().__init__()
        self.encoder, self.in_bfloat16 = encoder, False
        size = encoder.get_input_embeddings().embedding_dim
        self.shapes = nn.Parameter(torch.zeros(SHAPES, size)) if has_shapes else None
        self.mix = nn.Parameter(torch.zeros(_MIXED_LAYERS))
        self.spans = SpanFinder(encoder.config.hidden_size, schemes)
        self.arcs = ArcScorer(schemes)
        self.types = Classifier(SPAN_SIZE, len(TYPES))
        self.tags = Classifier(_WORD_SIZE, len(PartOfSpeech))

    def encode(self, ids: Tensor, mask: Tensor, shapes: Tensor | None = None) -> tuple[Tensor]:
        given = {"input_ids": ids}
        if shapes is not None and self.shapes is not None:
            shaped = nn.functional.embedding(shapes, self.shapes)
            given = {"inputs_embeds": self.encoder.get_input_embeddings()(ids) + shaped}
        with torch.autocast(ids.device.type, torch.bfloat16) if self.in_bfloat16 else nullcontext():
            found = self.encoder(**given, attention_mask=mask, output_hidden_states=True)
        layers = found.hidden_states[::-2][:_MIXED_LAYERS]
        shares = self.mix[: len(layers)].softmax(0)
        return (sum(share * layer.float() for share, layer in zip(shares, layers, strict=True)),)


class TorchNetwork(Network):
    cpu_batch = 1024  # each call converts the weights, and adds up their gradients

    def __init__(self, layers: Layers, vocabulary: Vocabulary, device: str) -> None:
        self.layers, self.vocabulary, self.device = layers.to(device), vocabulary, device

    def run(self, part: str, *inputs: Array) -> Sequence[Tensor]:
        return attrgetter(part)(self.layers)(*map(self._own, inputs))

    def concatenate(self, arrays: Sequence[Array]) -> Tensor:
        return torch.cat(list(map(self._own, arrays)))

    def as_numpy(self, array: Tensor) -> np.ndarray:
        return array.cpu().numpy()

    def _own(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self.device)
