"""Finding a conversation in a text: captions, or lines of `Name: words`."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from coref_lib.formats.raw_text.captions import prose_of_captions
from coref_lib.formats.raw_text.speaker_labels import (
    ANY_NAME,
    IN_BRACKETS,
    NAME,
    REMARK,
    TIME,
    is_a_heading,
    is_set_as_a_name,
    label_of,
    speakers_among,
)
from coref_lib.markup.prose import NOBODY, Prose, Turn, prose_of_turns

_COLON = rf"{REMARK}(?:,? +{TIME})?[ ]?:(?=\s)"
_ADDRESSED = r"[^\n:]{1,90}?"
_FORMS = (  # each has one group, the name
    rf"{TIME}[ \t]+From +({ANY_NAME}){REMARK}(?: +[Tt]o +(?![Tt]o ){_ADDRESSED})? ?:(?=\s)",
    rf"(?>{TIME})[ \t]*+({IN_BRACKETS}):?(?=[ \t]++\S)",
    rf"(?>{TIME})[ \t]*+[-–|]?+[ \t]*+({ANY_NAME}){_COLON}",
    rf"(?:{TIME}\n\n?)?(?:>> ?|- )?({NAME}){_COLON}",
    rf"\[?({NAME})\]?[ \t]+{TIME}[ \t]*(?=\n)",
    rf"({IN_BRACKETS})(?::(?=\s)|(?=[ \t]++\S))",
)
_TIMED = 3  # of those forms
_LABELLED = re.compile(rf"\n(?=[\[(]|[^\n:]{{1,120}}+:)[ \t\ufeff\u200e]*+(?:{'|'.join(_FORMS)})")
_HEADING = re.compile(r"^#{1,6} ", re.MULTILINE)
_LEAST_SHARE = 0.2  # of the text, in paragraphs that begin with a speaker
_BLANK_LINE = re.compile(r"\S\s*?(?:\n[ \t]*\r?\n|\r[ \t]*\r)")


def conversation_in(text: str, marked_up: Prose | None = None) -> Prose | None:
    """`text` is the prose of `marked_up`, if that is given. None if it is no conversation."""
    if sum(map(text.count, ":[(")) < 2:
        return None
    if marked_up is None and (captions := prose_of_captions(text)):
        return captions
    if not (turns := _turns_in(text, marked_up.headings if marked_up else ())):
        return None
    found = prose_of_turns(text, turns)
    return found.within(marked_up) if marked_up else found


class _Line(NamedTuple):
    turn: Turn
    is_timed: bool


def _labelled_lines(text: str) -> list[_Line]:
    # A pattern that begins with a line feed is far quicker, but its offsets are one too high.
    found = list(_LABELLED.finditer("\n" + text.replace("\r", "\n").replace("\xa0", " ")))
    lines = []
    for line, end in zip(found, [*(line.start() for line in found[1:]), len(text)], strict=False):
        form = line.lastindex or 0
        label = label_of(line[form], line.start(form) - 1)
        lines.append(_Line(Turn(line.start(), label, line.end() - 1, end), form <= _TIMED))
    return lines


def _turns_in(text: str, headings: Iterable[int]) -> list[Turn]:
    if len(lines := _labelled_lines(text)) < 2:
        return []
    names, sayings = zip(*((t.label.name, text[t.start : t.end]) for t, _ in lines), strict=True)
    speakers = speakers_among(names, sayings, {t.label.name for t, is_timed in lines if is_timed})
    spoken = sum(
        turn.start - turn.opening + _first_paragraph(said)
        for (turn, _), said in zip(lines, sayings, strict=True)
        if turn.label.name in speakers
    )
    if spoken < _LEAST_SHARE * len(text):
        return []
    turns = [Turn(0, NOBODY, 0, 0)]
    for turn, is_timed in lines:
        if (name := turn.label.name) in speakers or not name:
            turns.append(turn)
        elif is_timed or is_set_as_a_name(name) or (name[0].isupper() and is_a_heading(name)):
            turns.append(Turn(turn.opening, NOBODY, turn.opening, 0))
    # What follows a heading of the page is not the last speaker's.
    starts = {*headings, *(match.start() for match in _HEADING.finditer(text))}
    labelled = {at for turn in turns for at in range(turn.opening, turn.start + 1)}
    turns += [Turn(at, NOBODY, at, 0) for at in starts - labelled]
    turns.sort(key=lambda turn: turn.opening)
    closed = pairwise([*turns, Turn(len(text), NOBODY, 0, 0)])
    return [turn._replace(end=following.opening) for turn, following in closed]


def _first_paragraph(said: str) -> int:
    return match.end() if (match := _BLANK_LINE.search(said)) else len(said)
