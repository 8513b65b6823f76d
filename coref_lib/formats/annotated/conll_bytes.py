"""A short cut through a CoNLL-2012 document that has all twelve columns, laid out regularly.

A kernel cuts the bytes and numbers the distinct cells, so each of those becomes a string once.
"""

import numpy as np
from numpy.typing import NDArray

from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.kernels import kernel, kernel_inner

Bytes = NDArray[np.uint8]

_READ = 3, 4, 5, 9, 10  # word, tag, tree, speaker and name; then come the chains, which are last
_FEWEST_COLUMNS = 12
_TAB, _LINE_FEED, _SPACE, _HASH = b"\t\n #"


def columns_in(body: str) -> tuple[list[list[str]], list[int], list[int]] | None:
    """The six columns, each word's line and each sentence's first word. `body` is from line 2 on.

    None where a line needs a closer look.
    """
    data = np.frombuffer(bytearray(f"{body}\n".encode()), np.uint8)
    bounds, lines, starts = _cut(data, body.count("\n") + 1)
    if not len(lines):
        return None
    numbers, distinct = _numbered(data, bounds)
    cells = np.array(distinct.tobytes().decode().split("\n"), object)
    return cells[numbers].tolist(), lines.tolist(), starts.tolist()


@kernel_inner
def _cut_row(data: Bytes, at: int, bounds: Integers) -> tuple[int, int]:
    """Where the row ends, and its width. That is 0 unless single tabs or else spaces part it."""
    width = column = gap = 0
    while True:
        start = at
        while data[at] > _SPACE:
            at += 1
        if at == start:
            return at, 0
        bounds[column, 0], bounds[column, 1] = start, at
        column += column < len(_READ) and _READ[min(column, len(_READ) - 1)] == width
        width, gap = width + 1, gap or data[at]
        if data[at] == _LINE_FEED:
            return at, width
        if data[at] != gap or gap not in (_TAB, _SPACE):
            return at, 0
        at += 1
        while gap == _SPACE == data[at]:
            at += 1


@kernel
def _cut(data: Bytes, most_lines: int) -> tuple[Integers, Integers, Integers]:
    """For each word, the bounds of its six cells. There are no words if a line is irregular."""
    bounds = np.empty((most_lines, len(_READ) + 1, 2), np.int64)
    lines, starts = np.empty(most_lines, np.int64), np.empty(most_lines, np.int64)
    at = words = sentences = usual = 0
    for line in range(most_lines):
        if data[at] == _LINE_FEED:
            at, usual = at + 1, 0
            continue
        end, width = _cut_row(data, at, bounds[words])
        if data[at] == _HASH or width < _FEWEST_COLUMNS or usual not in (0, width):
            return bounds[:0], lines[:0], starts[:0]
        starts[sentences], lines[words] = words, line + 2
        at, words, sentences, usual = end + 1, words + 1, sentences + (usual == 0), width
    return bounds[:words], lines[:words], starts[:sentences]


@kernel_inner
def _is_at(data: Bytes, start: int, end: int, distinct: Bytes, place: int) -> bool:
    for offset in range(end - start):
        if data[start + offset] != distinct[place + offset]:
            return False
    return distinct[place + end - start] == _LINE_FEED


@kernel
def _numbered(data: Bytes, bounds: Integers) -> tuple[Integers, Bytes]:
    """By column, the number of each cell; and the distinct cells, a line for each."""
    words, columns, _ = bounds.shape
    numbers, distinct = np.empty((columns, words), np.int64), np.empty(len(data), np.uint8)
    size = 16 << int(np.log2(words))
    table, places, count = np.full(size, -1, np.int32), np.zeros(words * columns + 1, np.int32), 0
    for word in range(words):
        for column in range(columns):
            start, end, digest = bounds[word, column, 0], bounds[word, column, 1], 0
            for at in range(start, end):
                digest = (digest + data[at]) * 0x2545F4914F6CDD1D
            slot = digest >> 40 & size - 1
            while table[slot] >= 0 and not _is_at(data, start, end, distinct, places[table[slot]]):
                slot = slot + 1 & size - 1
            if table[slot] < 0:
                place = places[count]
                for offset in range(end - start):
                    distinct[place + offset] = data[start + offset]
                distinct[place + end - start] = _LINE_FEED
                table[slot], places[count + 1] = count, place + end - start + 1
                count += 1
            numbers[column, word] = table[slot]
    return numbers, distinct[: places[count]]
