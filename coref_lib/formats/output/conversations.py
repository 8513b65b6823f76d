"""Rows that are the turns of conversations: joining them, and giving each its part of a result."""

import json
import os
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Coreference, Document, Record, Source
from coref_lib.entities.resolution import Resolution
from coref_lib.entities.rewriting.edits import edited
from coref_lib.formats.annotated.jsonlines import TURN, TurnOfRow, line_opening
from coref_lib.formats.files import Columns, stem
from coref_lib.formats.output.rows import result_fields
from coref_lib.formats.raw_text.rows import as_json, checked_text, missing_column
from coref_lib.markup.prose import Label, Turn, prose_of_turns
from coref_lib.runtime.errors import InputError, as_text
from coref_schemas.stored import Json

Place = tuple[str, int]  # a row's batch, and its number there; these sort in the input's order


class RowTurn(NamedTuple):
    conversation: str  # what its rows share
    place: Place
    name: Any  # of the conversation
    id: str
    speaker: str
    text: str
    text_column: str


def checked_rows(batch: Batch[Record], columns: Columns) -> Batch[Record]:
    """A row may leave out a null, but a name that no row of the batch has is misspelt."""
    rows = [r.source.element for r in batch.items if isinstance(r.source.element, Mapping)]
    flags = {"--speaker-column": columns.speaker, "--group-by": columns.group}
    missing = [(n, flag) for flag, n in flags.items() if n and not any(n in row for row in rows)]

    def checked(record: Record) -> Record:
        if not isinstance(row := record.source.element, Mapping):
            raise InputError("--speaker-column and --group-by take rows of raw text")
        if missing:
            raise InputError(missing_column(*missing[0], list(row)))
        return record

    return batch.map(checked)


def turns_in(batch: Batch[Record], columns: Columns) -> Iterator[RowTurn]:
    """Without a column to group by, a file is one conversation. A null is one of its own."""
    for number, (document, source) in enumerate((r.document, r.source) for r in batch.items):
        row: Any = source.element
        if columns.group is None:
            key, name = f"file {source.path}", as_text(stem(os.path.basename(source.path)))
        elif (name := as_json(row.get(columns.group))) not in (None, ""):
            key = f"value {name}"
        else:
            key, name = f"row {batch.name} {number}", document.id
        speaker = as_json(row.get(columns.speaker))
        label = "" if speaker is None else " ".join(str(speaker).split())
        text = document.raw_text or ""
        yield RowTurn(key, (batch.name, number), name, document.id, label, text, columns.text)


def _lines(turns: Sequence[RowTurn]) -> Iterator[tuple[str, Turn]]:
    at = 0
    for turn in turns:
        line = line_opening(turn.speaker) + turn.text + "\n"
        label, end = Label(turn.speaker, at, at + len(turn.speaker)), at + len(line) - 1
        yield line, Turn(at, label, end - len(turn.text), end)
        at += len(line)


def conversation_of(turns: Sequence[RowTurn]) -> Record:
    """As a transcript with a `Name: words` line for each row."""
    lines, located = zip(*_lines(turns), strict=True)
    text, name = checked_text("".join(lines)), turns[0].name
    prose = prose_of_turns(text, located)
    source = Source("", "jsonl", json.dumps({"id": name, "text": text}))
    document = Document(str(name), [], [], raw_text=prose.text, prose=prose)
    return Record(document, Coreference([]), source)


def row_results(resolution: Resolution, turns: Sequence[RowTurn]) -> list[Json]:
    """Offsets count in a row's own text. What may lie in another row says which."""
    whole = result_fields(resolution, is_null=False)
    ends = list(accumulate(len(line) for line, _ in _lines(turns)))
    starts = [end - 1 - len(turn.text) for end, turn in zip(ends, turns, strict=True)]
    rows: list[Json] = [{name: [] for name in whole} for _ in turns]

    def within(span: Json) -> tuple[int, Json]:
        row = bisect_right(ends, span["start"])
        return row, span | {"start": span["start"] - starts[row], "end": span["end"] - starts[row]}

    def anywhere(span: Json) -> Json | None:
        row, moved = within(span)
        return moved | {"row": turns[row].id} if moved["start"] >= 0 else None  # or a label

    for number, entity in enumerate(whole["entities"]):
        about = {"entity": number} | entity | {"representative": anywhere(entity["representative"])}
        by_row: dict[int, list[Json]] = {}
        for row, mention in map(within, entity["mentions"]):
            by_row.setdefault(row, []).append(mention)
        for row, mentions in by_row.items():
            rows[row]["entities"].append(about | {"mentions": mentions})
    for row, quotation in map(within, whole.get("quotations", ())):
        rows[row]["quotations"].append(quotation)
    if "edits" in whole:
        edits: list[list[Any]] = [[] for _ in turns]
        for edit, (row, fields) in zip(resolution.edits, map(within, whole["edits"]), strict=True):
            rows[row]["edits"].append(fields | {"source": anywhere(fields["source"])})
            edits[row].append(replace(edit, start=fields["start"], end=fields["end"]))
        for fields, turn, own in zip(rows, turns, edits, strict=True):
            fields["resolved_text"] = edited(turn.text, own)
    for number, (fields, turn) in enumerate(zip(rows, turns, strict=True)):
        place = TurnOfRow(str(turns[0].name), number, turn.speaker, turn.id, turn.text_column)
        fields[TURN] = place._asdict()
    return rows
