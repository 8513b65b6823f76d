"""Cutting texts to lengths that the encoder takes, and putting like lengths in one batch."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from coref_lib.encoder.subwords import Subwords

_MOST_PADDING = 48  # subwords; a second call to the encoder costs about as much


class Window(NamedTuple):
    """Some words of a text, and the subwords that the encoder is shown for them."""

    text: Subwords
    words: slice
    subwords: slice

    @property
    def length(self) -> int:
        return self.subwords.stop - self.subwords.start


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


def batches_of(windows: Sequence[Window], subwords: int) -> Iterator[list[int]]:
    """The windows' numbers, in groups that hold at most so many subwords with their padding."""
    batch: list[int] = []
    for number in sorted(range(len(windows)), key=lambda n: -windows[n].length):
        if batch:
            longest = windows[batch[0]].length
            is_full = longest * (len(batch) + 1) > subwords
            if is_full or longest - windows[number].length > _MOST_PADDING:
                yield batch
                batch = []
        batch.append(number)
    if batch:
        yield batch
