"""The prose of a conversation: what is said, without the labels and times around it."""

from collections.abc import Iterable
from typing import NamedTuple

from coref_lib.markup.prose import IN_PLAIN, Label, Prose, ProseWriter

TRANSCRIPT = "transcript"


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
