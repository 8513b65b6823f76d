"""Finding a conversation in a text: captions, or lines of `Name: words`."""

import re
from itertools import pairwise

from coref_lib.formats.captions import prose_of_captions
from coref_lib.formats.labels import NAME, REMARK, TIME, is_a_heading, speakers_among
from coref_lib.markup.prose import NOBODY, Label, Prose
from coref_lib.markup.turns import Turn, prose_of_turns

_LABELLED = re.compile(
    r"\n(?=[^\n:]{1,120}+:)[ \t\ufeff]*+"
    rf"(?:{TIME}(?:[ \t]*[-–|]?[ \t]*|\n\n?))?(?:>> ?|- )?(?P<name>{NAME})"
    rf"(?:{REMARK}(?:,? +{TIME})?[ ]?:(?=\s)|[ \t]+{TIME}[ \t]*(?=\n))"
)
_LEAST_SHARE = 0.2  # of the text, in paragraphs that begin with a speaker
_BLANK_LINE = re.compile(r"\S\s*?(?:\n[ \t]*\r?\n|\r[ \t]*\r)")


def conversation_in(text: str, marked_up: Prose | None = None) -> Prose | None:
    """`text` is the prose of `marked_up`, if that is given. None if it is no conversation."""
    if text.count(":") < 2:
        return None
    if marked_up is None and (captions := prose_of_captions(text)):
        return captions
    if not (turns := _turns_in(text)):
        return None
    found = prose_of_turns(text, turns)
    return found.within(marked_up) if marked_up else found


def _turns_in(text: str) -> list[Turn]:
    # A pattern that begins with a line feed is far quicker, but its offsets are one too high.
    lines = list(_LABELLED.finditer("\n" + text.replace("\r", "\n")))
    if len(lines) < 2:
        return []
    ends = [*(line.start() for line in lines[1:]), len(text)]
    sayings = [text[line.end() - 1 : end] for line, end in zip(lines, ends, strict=True)]
    speakers = speakers_among([line["name"] for line in lines], sayings)
    spoken = (said for line, said in zip(lines, sayings, strict=True) if line["name"] in speakers)
    if (
        sum(map(_first_paragraph, spoken)) < _LEAST_SHARE * len(text) - 40 * len(lines)
        or not speakers
    ):
        return []
    turns = [Turn(0, NOBODY, 0, 0)]
    for line in lines:
        if line["name"] in speakers:
            label = Label(line["name"], line.start("name") - 1, line.end("name") - 1)
            turns.append(Turn(line.start(), label, line.end() - 1, 0))
        elif line["name"][0].isupper() and is_a_heading(line["name"]):
            turns.append(Turn(line.start(), NOBODY, line.start(), 0))
    closed = pairwise([*turns, Turn(len(text), NOBODY, 0, 0)])
    return [turn._replace(end=following.opening) for turn, following in closed]


def _first_paragraph(said: str) -> int:
    return match.end() if (match := _BLANK_LINE.search(said)) else len(said)
