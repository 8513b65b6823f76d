"""What a reader sees of a marked-up text, with the place that each character came from."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from coref_lib.runtime.arrays import Integers, Mask

MARKDOWN, HTML = "markdown", "html"
# How a character is written in the file. Only the first three kinds may be rewritten.
IN_PLAIN, IN_MARKDOWN, IN_HTML, FIXED, CODE = range(5)

_STAND_IN = re.compile(r"Code\d+")
_LABEL = re.compile(r"\[([^][]{1,999})\]:")
_LINE_ENDS = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
TRANSCRIPT = "transcript"
TITLE = 0  # the level of a page's <title>
Place = tuple[int, int]


class Label(NamedTuple):
    """A speaker's name, and where the file gives it."""

    name: str
    start: int
    end: int


NOBODY = Label("", 0, 0)


class Layout(NamedTuple):
    """What chunks must respect. Offsets count in the file."""

    rows: Sequence[Place] = ()
    tables: Sequence[tuple[int, int, int]] = ()  # the start, the row after the header, and the end
    items: Sequence[Place] = ()  # of lists
    code: Sequence[Place] = ()  # in blocks
    unseen: Sequence[Place] = ()  # front matter, scripts and the like
    front_matter: int = 0  # its length


_NO_LAYOUT = Layout()


@dataclass(frozen=True)
class Prose:
    given: str
    markup: str
    text: str
    starts: Integers  # these four have an entry for each character of `text`
    ends: Integers
    kinds: Integers
    quoted: Mask  # by the markup, as in a blockquote; quotation marks are part of the text
    openings: dict[int, int]  # from an offset in `text` to where the markup before it opens
    headings: dict[int, int]  # from the offset in `text` at which one begins to its level
    turns: dict[int, Label] = field(default_factory=dict)  # by their offsets in `text`, in order
    layout: Layout = _NO_LAYOUT

    @cached_property
    def labels(self) -> set[str]:
        """Those that Markdown's links may refer to."""
        return {" ".join(label.casefold().split()) for label in _LABEL.findall(self.given)}

    def can_change(self, start: int, end: int) -> bool:
        """Not across a tag, nor in code or in the label of a link."""
        is_unbroken = (self.starts[start + 1 : end] == self.ends[start : end - 1]).all()
        return bool(is_unbroken and self.kinds[start:end].max() < FIXED)

    def has_code(self, start: int, end: int) -> bool:
        return CODE in self.kinds[start:end]

    def with_its_code(self, start: int, end: int) -> str:
        def original(match: re.Match[str]) -> str:
            at = start + match.start()
            return (
                self.given[self.starts[at] : self.ends[at]] if self.kinds[at] == CODE else match[0]
            )

        return _STAND_IN.sub(original, self.text[start:end])

    def within(self, outer: Prose) -> Prose:
        """This was read from the text of another, whose file its offsets now count in."""
        import numpy as np

        firsts, lasts = np.minimum(self.starts, len(outer.text) - 1), np.maximum(self.ends - 1, 0)
        kinds = np.where(self.kinds == FIXED, FIXED, outer.kinds[firsts])
        openings = {at: outer.cut_before(own) for at, own in self.openings.items()}
        is_heading = np.isin(self.starts, [*outer.headings]) & (self.starts < self.ends)
        turns = {
            at: Label(name, outer.starts.item(start), outer.ends.item(end - 1)) if name else NOBODY
            for at, (name, start, end) in self.turns.items()
        }
        columns = outer.starts[firsts], outer.ends[lasts], kinds, outer.quoted[firsts]
        headings = {
            at: outer.headings[self.starts.item(at)] for at in np.flatnonzero(is_heading).tolist()
        }
        found = Prose(outer.given, outer.markup, self.text, *columns, openings, headings, turns)
        return replace(found, layout=outer.layout)

    def cut_before(self, offset: int) -> int:
        """The place in the file that leaves a tag or a heading's # with the text that it opens."""
        return self.openings.get(offset, self.starts.item(offset))


class ProseWriter:
    """Takes a file's parts in order."""

    def __init__(self, given: str, markup: str) -> None:
        self.given, self._markup = given, markup
        self.open_quotations = 0
        self._texts: list[str] = []
        self._places: list[tuple[int, int, int, bool]] = []
        self._length = self._end = 0
        self._opening: int | None = None
        self._openings: dict[int, int] = {}
        self._headings: dict[int, int] = {}
        self._level: int | None = None  # of a heading whose text is to come
        self._codes: dict[str, int] = {}
        self._turns: dict[int, Label] = {}
        self._rows: list[tuple[int, int]] = []
        self._row: int | None = None
        self._kept = [(-1, -1)]

    def opens(self, at: int) -> None:
        if self._opening is None:
            self._opening = at

    def closes(self, is_heading: bool = False) -> None:
        self._opening = None
        if is_heading:
            self._level = None

    def begins_row(self, at: int) -> None:
        self.ends_row()
        self._row = at

    def ends_row(self) -> None:
        if self._row is not None and self._row < self._end:
            self._rows.append((self._row, self._end))
        self._row = None

    def keeps(self, start: int, end: int) -> None:
        """This is code, so what looks like a directive in it is an example of one."""
        self._kept.append((start, end))

    def begins_block(self, level: int | None = None) -> None:
        self._append("\n\n", self._end, self._end, FIXED)
        if level is not None:
            self._level = level

    def breaks_line(self) -> None:
        self._append("\n", self._end, self._end, FIXED)

    def leaves_space(self) -> None:
        self._append(" ", self._end, self._end, FIXED)

    def begins_turn(self, label: Label) -> None:
        self._turns[self._length] = label

    def reads(self, text: str, start: int, end: int, kind: int) -> None:
        """The file's own line ends mean nothing."""
        self.reads_lines(_LINE_ENDS.sub(" ", text), start, end, kind)

    def reads_lines(self, text: str, start: int, end: int, kind: int) -> None:
        if visible := text.lstrip():
            first = self._length + len(text) - len(visible)
            if self._opening is not None:
                self._openings[first] = self._opening
            if self._level is not None:
                self._headings[first] = self._level
            self._opening = self._level = None
        self._append(text, start, end, kind)

    def reads_code(self, start: int, end: int) -> None:
        """A made-up name keeps the sentence whole, and draws the pronouns that mean the code."""
        number = self._codes.setdefault(self.given[start:end], len(self._codes) + 1)
        self.reads(f"Code{number}", start, end, CODE)

    def _append(self, text: str, start: int, end: int, kind: int) -> None:
        self._texts.append(text)
        self._places.append((start, end, kind, self.open_quotations > 0))
        self._length, self._end = self._length + len(text), end

    def finish(self, layout: Layout = _NO_LAYOUT) -> Prose:
        import numpy as np

        self.ends_row()
        unseen, reached = [], 0
        for start, end in sorted(layout.unseen):
            if self._kept[bisect_left(self._kept, (start,)) - 1][1] <= start and reached < end:
                unseen.append((max(start, reached), reached := end))
        lengths = np.fromiter(map(len, self._texts), np.int64, len(self._texts))
        starts, ends, kinds, quoted = np.array(self._places, np.int64).reshape(-1, 4).T
        # Each character of an entity such as &amp;, or of code, stands for the whole of it.
        is_literal = np.repeat((ends - starts == lengths) & (kinds != CODE), lengths)
        within = np.arange(self._length) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        firsts = np.repeat(starts, lengths) + within * is_literal
        lasts = np.where(is_literal, firsts + 1, np.repeat(ends, lengths))
        kinds, are_quoted = np.repeat(kinds, lengths), np.repeat(quoted > 0, lengths)
        columns = "".join(self._texts), firsts, lasts, kinds, are_quoted
        marks = self._openings, self._headings, self._turns
        layout = layout._replace(rows=self._rows, unseen=unseen)
        return Prose(self.given, self._markup, *columns, *marks, layout)


class Turn(NamedTuple):
    """Offsets count in the text as it was given."""

    opening: int  # of its line
    label: Label
    start: int  # of what is said
    end: int


def prose_of_turns(given: str, turns: Iterable[Turn]) -> Prose:
    """Its lines stay, so that a turn has paragraphs as any text does."""
    writer = ProseWriter(given, TRANSCRIPT)
    for opening, label, start, end in turns:
        writer.begins_block()
        writer.opens(opening)
        writer.begins_turn(label)
        writer.reads_lines(given[start:end], start, end, IN_PLAIN)
    return writer.finish()
