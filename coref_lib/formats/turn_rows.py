"""Results that are the input's own rows, read again: one by one, or as whole conversations."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from coref_lib.runtime.errors import InputError

TURN = "conversation_turn"  # the field

Fields = dict[str, Any]


class TurnOfRow(NamedTuple):
    conversation: str
    number: int  # in the conversation, from 0
    speaker: str
    id: str
    text_column: str


def turn_of(fields: Fields) -> TurnOfRow | None:
    given = fields.get(TURN)
    if type(given) is not dict or [*given] != [*TurnOfRow._fields]:
        return None
    return TurnOfRow(**given) if [*map(type, given.values())] == [str, int, str, str, str] else None


def line_opening(speaker: str) -> str:
    return f"{speaker}: " * bool(speaker)


def _chains(row: Fields) -> dict[int, list[list[int]]]:
    """By the numbers of their entities, which hold for the whole conversation."""
    try:
        return {
            int(entity.get("entity", number)): [
                [int(m["start"]), int(m["end"])] for m in entity["mentions"]
            ]
            for number, entity in enumerate(row["entities"])
        }
    except (AttributeError, LookupError, TypeError, ValueError):
        raise InputError(
            f"this row has a '{TURN}', but not the 'entities' that go with it"
        ) from None


def joined(rows: Sequence[Fields], name: str, with_labels: bool) -> Fields:
    """One document, with chains in characters."""
    lines, at, chains = [], 0, dict[int, list[list[int]]]()
    for row in rows:
        turn = TurnOfRow(**row[TURN])
        label = line_opening(turn.speaker) * with_labels
        for entity, spans in _chains(row).items():
            moved = ([at + len(label) + offset for offset in span] for span in spans)
            chains.setdefault(entity, []).extend(moved)
        lines.append(f"{label}{row.get(turn.text_column) or ''}")
        at += len(lines[-1]) + 1
    return {"id": name, "text": "\n".join(lines), "clusters": [*chains.values()]}


def as_a_document(row: Fields) -> Fields:
    """A row of our results that has `entities` and no words. A turn has its part of each chain."""
    if turn := turn_of(row):
        return row | joined([row], turn.id, with_labels=False)
    if "sentences" not in row and "quotations" in row and "entities" in row:
        with suppress(InputError):
            return {"clusters": [*_chains(row).values()]} | row
    return row
