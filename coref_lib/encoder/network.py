"""The encoder with its adapters, and the heads on top of it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from coref_lib.encoder.arcs import ArcScorer
from coref_lib.encoder.pretrained import Pretrained
from coref_lib.encoder.spans import SpanFinder
from coref_lib.encoder.subwords import Window, batches_of

_MIXED_LAYERS = 4  # every second one, from the top
_PADDED_TO = 8  # few distinct shapes keep the matrix library's cache small
_BATCH = {"cpu": 1024, "cuda": 16384}  # subwords; more no longer fit a CPU's cache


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
