"""Where a text is cut: before headings, and between sentences, rows, items or lines of code."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence, Set
from itertools import accumulate, compress, pairwise
from operator import itemgetter, or_
from typing import NamedTuple

from coref_lib.documents.language import is_unspaced
from coref_lib.documents.offsets import LIST_MARKER, OffsetMap, paragraph_of_each_word

_SLACK = 50  # words over the limit, by which a sentence or a row may stay whole
_FEW = 8  # words; a chunk of fewer says nothing alone
_TAG = re.compile(r"</?[A-Za-z][^<>\n]*>")  # of highlighted code
_LINE, _WORD = re.compile(r"\S[^\r\n]*"), re.compile(r"\S+")


class Cut(NamedTuple):
    """A chunk's offsets in the text as it was given."""

    start: int
    end: int
    body: int  # where the most of it begins, past any headings


class _Unit(NamedTuple):
    """What no cut may part."""

    start: int  # of its first word
    word: int | None  # its number, unless it is code
    words: int
    is_heading: bool = False


class _Run(NamedTuple):
    """The units of one chunk, by their numbers."""

    first: int
    stop: int
    body: int
    words: int  # apart from any that it repeats


def cuts_of(offsets: OffsetMap, headings: Set[int], most_words: int, overlap: int) -> list[Cut]:
    """`headings` has the first word of each. Without an overlap, the chunks add up to the text."""
    found = [*_sentences(offsets, headings, most_words), *_lines_of_code(offsets, most_words)]
    found.sort(key=itemgetter(0))
    if not (units := _kept_whole(found, list(_blocks(offsets, most_words)))):
        return [Cut(0, len(offsets.text), 0)] if offsets.text else []
    runs = _joined(list(_runs(units, most_words, overlap)), units, min(_FEW, most_words // 4))
    inner = {number for run in runs for number in run[:2]} - {0, len(units)}
    places = {n: _cut_before(offsets, units[n], units[n - 1].start) for n in inner}
    places |= {0: 0, len(units): len(offsets.text)}
    return [Cut(places[run.first], places[run.stop], units[run.body].start) for run in runs]


def _pieces(starts: Sequence[int], most_words: int) -> Iterator[tuple[int, int]]:
    """The start and length of each, from the starts of a sentence's or a line's words."""
    length = most_words if len(starts) > most_words + _SLACK else len(starts)
    return ((starts[n], min(length, len(starts) - n)) for n in range(0, len(starts), length))


def _sentences(offsets: OffsetMap, headings: Set[int], most_words: int) -> Iterator[_Unit]:
    are_spaced = [True, *(offsets.plain_starts[1:] > offsets.plain_ends[:-1]).tolist()]
    if offsets.document.spaced:  # without spaces, each character counts as a word
        are_spaced = list(map(or_, are_spaced, map(is_unspaced, offsets.document.words)))
    for start, end in offsets.document.sentences:
        firsts = [start, *compress(range(start + 1, end), are_spaced[start + 1 : end])]
        for word, words in _pieces(firsts, most_words):
            yield _Unit(offsets.starts.item(word), word, words, word in headings)


def _lines_of_code(offsets: OffsetMap, most_words: int) -> Iterator[_Unit]:
    for start, end in offsets.prose.layout.code if offsets.prose else ():
        code = _TAG.sub(lambda tag: "_" * len(tag[0]), offsets.text[start:end])
        for line in _LINE.finditer(code):
            starts = [start + word.start() for word in _WORD.finditer(code, *line.span())]
            yield from (_Unit(at, None, words) for at, words in _pieces(starts, most_words))


def _blocks(offsets: OffsetMap, most_words: int) -> Iterator[tuple[int, int, int]]:
    """The start and end of each, and up to how many words it stays whole."""
    if offsets.prose:
        layout = offsets.prose.layout
        yield from ((*row, most_words + _SLACK) for row in layout.rows)
        yield from ((*block, most_words) for block in (*layout.items, *layout.code))
    elif offsets.is_exact and offsets.document.words:
        paragraphs = paragraph_of_each_word(offsets.document)
        firsts = [0, *((paragraphs[1:] != paragraphs[:-1]).nonzero()[0] + 1).tolist()]
        for start, end in pairwise([*offsets.starts[firsts].tolist(), len(offsets.text)]):
            if (marker := LIST_MARKER.match(offsets.text, start)) and marker[0][0] != "#":
                yield start, end, most_words


def _kept_whole(units: list[_Unit], blocks: list[tuple[int, int, int]]) -> list[_Unit]:
    """Those of a block that fits become one. So do those that start at one character."""
    starts, before = [unit.start for unit in units], [0, *accumulate(u.words for u in units)]
    depths = [0] * (len(units) + 1)
    for start, end, most_words in blocks:
        first, stop = bisect_left(starts, start), bisect_left(starts, end)
        if first < stop and before[stop] - before[first] <= most_words:
            depths[first + 1] += 1
            depths[stop] -= 1
    whole: list[_Unit] = []
    for unit, depth in zip(units, accumulate(depths), strict=False):
        if depth or (whole and whole[-1].start == unit.start):
            whole[-1] = whole[-1]._replace(words=whole[-1].words + unit.words, is_heading=False)
        else:
            whole.append(unit)
    return whole


def _runs(units: list[_Unit], most_words: int, overlap: int) -> Iterator[_Run]:
    """A heading stays with what follows it, and nothing before it is repeated."""
    first, body, words, repeated = 0, None, 0, 0
    for number, unit in enumerate(units):
        if body is not None and (unit.is_heading or repeated + words + unit.words > most_words):
            yield _Run(first, number, body, words)
            earliest, first, body, words, repeated = max(body, first + 1), number, None, 0, 0
            room = 0 if unit.is_heading or not overlap else most_words - unit.words
            while first > earliest and (more := repeated + units[first - 1].words) <= room:
                if more > (overlap if repeated else max(overlap, most_words // 2)):
                    break
                first, repeated = first - 1, more
        words += unit.words
        if body is None and (not unit.is_heading or words > most_words):
            body = number
    yield _Run(first, len(units), len(units) - 1 if body is None else body, words)


def _joined(runs: list[_Run], units: list[_Unit], few: int) -> list[_Run]:
    """A few words that open a section go with the next chunk, and any others with the last."""
    joined = runs[:1]
    for run in runs[1:]:
        last, is_closing = joined[-1], run is runs[-1] or not units[run.first].is_heading
        if last.words < few or (run.words < few and is_closing):
            body = run.body if run.words > last.words else last.body
            joined[-1] = _Run(last.first, run.stop, body, last.words + run.words)
        else:
            joined.append(run)
    return joined


def _cut_before(offsets: OffsetMap, unit: _Unit, previous: int) -> int:
    """With the markup that opens it, and any indent or marks of a quotation before that."""
    cut, prose = unit.start, offsets.prose
    if prose and unit.word is not None:
        cut = prose.cut_before(offsets.plain_starts.item(unit.word))
        row = bisect_right(prose.layout.rows, previous, key=itemgetter(0))
        if row < len(prose.layout.rows):  # its first cells may be empty
            cut = min(cut, prose.layout.rows[row][0])
        cut = cut if cut > previous else unit.start
    _, newline, indent = offsets.text[previous:cut].rpartition("\n")
    return cut - len(indent) if newline and not indent.strip(" \t>") else cut
