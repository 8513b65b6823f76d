"""Rows resolved by conversation: one shuffle brings the turns together, and one sends them back."""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.utils.shared import Shared

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.features.preparation import extract_mentions
from coref_lib.formats.conversations import RowTurn, checked_rows, turns_in
from coref_lib.formats.rows import Columns
from coref_lib.models.prediction import Deciding, resolve
from coref_lib.syntax.parser import add_syntax

from ..io.inputs.model_files import ModelFile
from ..io.inputs.parser_files import parser_named
from ..io.outputs.conversation_shards import ConversationWriter, bucket_of
from ..io.work.failures import recording
from .dead_letters import ErrorHandler
from .stage import MapFn, Stage


class CheckRows(Stage):
    def __init__(self, columns: Columns, errors: ErrorHandler) -> None:
        super().__init__(MapFn(checked_rows, columns), errors)


class ResolveConversations(beam.PTransform):
    """From batches of rows to each row's share of the results, keyed by its batch."""

    def __init__(self, columns: Columns, buckets: int, fn: "ConversationsFn") -> None:
        super().__init__()
        self._columns, self._buckets, self._fn = columns, buckets, fn

    def expand(self, rows: beam.PCollection) -> beam.PCollection:
        keyed = beam.FlatMap(_keyed_turns, self._columns, self._buckets)
        return rows | "Turns" >> keyed | beam.GroupByKey() | "Resolve" >> beam.ParDo(self._fn)


def _keyed_turns(batch: Batch[Record], columns: Columns, buckets: int) -> Iterator[tuple[int, Any]]:
    """A batch's turns for one bucket travel as one element."""
    by_bucket: dict[int, list[RowTurn]] = {}
    for turn in turns_in(batch, columns):
        by_bucket.setdefault(bucket_of(turn, buckets), []).append(turn)
    yield from by_bucket.items()


class ConversationsFn(beam.DoFn):
    def __init__(
        self,
        parser: str | None,
        model: ModelFile,
        deciding: Deciding,
        writer: ConversationWriter,
        errors: ErrorHandler,
    ) -> None:
        self._parser, self._file, self._deciding, self._writer = parser, model, deciding, writer
        self._failure, self._shared = errors.failure, Shared()

    def setup(self) -> None:
        with recording(self._failure):
            self._model = self._shared.acquire(self._file.load)

    def process(self, bucket: tuple[int, Iterable[Any]]) -> Iterator[tuple[str, Any]]:
        with recording(self._failure):
            turns = (turn for of_batch in bucket[1] for turn in of_batch)
            for share in self._writer.shares(turns, self._resolved):
                yield share.place[0], share

    def _resolved(self, batch: Batch[Record]) -> Batch[Record]:
        parsed = add_syntax(batch, parser_named(self._parser))
        return resolve(extract_mentions(parsed, self._model.settings), self._model, self._deciding)


class WriteRows(Stage):
    """Takes the batches of rows and their shares."""

    def __init__(self, writer: ConversationWriter, errors: ErrorHandler) -> None:
        super().__init__(MapFn(_write, writer), errors)

    def expand(self, sides: tuple[beam.PCollection, beam.PCollection]) -> beam.PCollection:
        rows, shares = sides
        named = rows | "Name" >> beam.Map(_named)
        return super().expand((named, shares) | beam.CoGroupByKey())


def _named(batch: Batch[Record]) -> tuple[str, Any]:
    return batch.name, batch


def _write(joined: Any, writer: ConversationWriter) -> Batch[Record]:
    _, ((batch,), shares) = joined
    return writer.write(batch, shares)
