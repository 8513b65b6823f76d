"""Results by conversation, on their way back to the batches that their rows came in."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import xxhash

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.documents.rejections import Rejection
from coref_lib.documents.tally import Tally
from coref_lib.formats.conversations import Place, RowTurn, conversation_of, row_results
from coref_lib.formats.rendering import with_counts
from coref_lib.formats.result_rows import row_with
from coref_lib.formats.rows import TypedRow, as_json
from coref_schemas.stored import Json

from ..inputs.reading import BATCH_WORDS
from .shards import ShardWriter, Written


class Share(NamedTuple):
    """What comes back to one row. The first of a conversation also gets what is of the whole."""

    place: Place
    results: Json | Rejection
    whole: Written | None = None
    tally: Tally | None = None


def bucket_of(turn: RowTurn, buckets: int) -> int:
    return xxhash.xxh32_intdigest(turn.conversation.encode(errors="replace")) % buckets


class ConversationWriter(NamedTuple):
    """JSON Lines and the table have a row for each of the input's. The rest is by conversation."""

    writer: ShardWriter

    @property
    def _writes_rows(self) -> bool:
        return self.writer.style.writes_documents and self.writer.style.format in (None, "jsonl")

    def shares(
        self, turns: Iterable[RowTurn], resolve: Callable[[Batch[Record]], Batch[Record]]
    ) -> Iterator[Share]:
        """`turns` are all those of their conversations, in any order."""
        waiting: list[list[RowTurn]] = []
        size, ordered = 0, sorted(turns, key=lambda turn: (turn.conversation, turn.place))
        for _, own in groupby(ordered, lambda turn: turn.conversation):
            waiting.append(list(own))
            size += sum(len(turn.text) // 6 for turn in waiting[-1])
            if size >= BATCH_WORDS:
                yield from self._of_batch(waiting, resolve)
                waiting, size = [], 0
        yield from self._of_batch(waiting, resolve)

    def _of_batch(
        self, conversations: list[list[RowTurn]], resolve: Callable[[Batch[Record]], Batch[Record]]
    ) -> Iterator[Share]:
        """A conversation's path is its number here, which leads back from a record or rejection."""
        records, rejections = [], []
        for number, turns in enumerate(conversations):
            try:
                record = conversation_of(turns)
                records.append(replace(record, source=record.source._replace(path=str(number))))
            except Exception as error:
                rejections.append(Rejection.of(error, str(number)))
        if self._writes_rows:
            writer = replace(self.writer, style=self.writer.style._replace(writes_documents=False))
        else:
            writer = self.writer
        done = writer.rendered(resolve(Batch("", records, rejections=tuple(rejections))))
        tally = with_counts(done.holding([item.record for item in done.items])).tally
        del tally.counts["documents"]  # which are the rows
        for position, (record, resolution, whole) in enumerate(done.items):
            turns = conversations[int(record.source.path)]
            first, *rest = map(
                Share, (turn.place for turn in turns), row_results(resolution, turns)
            )
            yield first._replace(whole=whole, tally=None if position else tally)
            yield from rest
        for rejection in done.rejections:
            cause = f"its conversation failed: {rejection.cause}"
            for turn in conversations[int(rejection.path)]:
                yield Share(turn.place, rejection._replace(cause=cause))

    def write(self, batch: Batch[Record], shares: Iterable[Share]) -> Batch[Record]:
        kept, written, rejections, tally = [], [], [], Tally()
        for record, share in zip(batch.items, sorted(shares, key=lambda s: s.place), strict=True):
            if isinstance(share.results, Rejection):
                own = share.results._replace(path=record.source.path, document=record.document.id)
                rejections.append(own._replace(source=record.source))
                continue
            kept.append(record)
            written.append(self._written(row_with(record, share.results), share.whole))
            tally = tally + share.tally if share.tally else tally
        tally.counts["documents"] = len(kept)
        if written:
            self.writer.store(batch.name, written)
        return replace(batch.holding(kept), rejections=(*batch.rejections, *rejections)).noting(
            tally
        )

    def _written(self, row: TypedRow, whole: Written | None) -> Written:
        extras = self.writer.extras.values()
        whole = whole or Written(self.writer.style.format or "jsonl", "", [[] for _ in extras])
        parts = [
            [row] if extra.is_by_row else own
            for extra, own in zip(extras, whole.parts, strict=True)
        ]
        text = (
            json.dumps(as_json(row), ensure_ascii=False) + "\n" if self._writes_rows else whole.text
        )
        return Written(whole.format, text, parts)
