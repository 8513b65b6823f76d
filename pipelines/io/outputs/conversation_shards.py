"""Results by conversation, on their way back to the batches that their rows came in."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby
from typing import Any, NamedTuple

import xxhash

from coref_lib.documents.batches import Aside, Batch, Rejection, Tally, batch_of
from coref_lib.documents.document import Record, Source
from coref_lib.entities.resolution import Resolution
from coref_lib.formats.files import Columns
from coref_lib.formats.output.conversations import (
    Place,
    RowTurn,
    conversation_of,
    row_results,
    turns_in,
)
from coref_lib.formats.output.rendering import with_counts
from coref_lib.formats.output.rows import row_with
from coref_lib.formats.raw_text.rows import TypedRow, as_json
from coref_schemas.stored import Json

from ..inputs.reading import BATCH_WORDS
from .shards import ShardWriter, Written


class Share(NamedTuple):
    """What comes back to one row. The first of a conversation also gets what is of the whole."""

    place: Place
    results: Json | Rejection
    whole: Written | None = None
    tally: Tally | None = None

    @property
    def batch(self) -> str:
        return self.place[0]


def by_bucket(
    batch: Batch[Record], columns: Columns, buckets: int
) -> list[tuple[int, list[RowTurn]]]:
    """A batch's turns for one bucket travel together."""
    found = defaultdict(list)
    for turn in turns_in(batch, columns):
        key = xxhash.xxh32_intdigest(turn.conversation.encode(errors="replace"))
        found[key % buckets].append(turn)
    return list(found.items())


def join_turns(parts: list[Any]) -> Iterator[Batch[Record]]:
    """From all turns of some conversations, in any order. Each source keeps its turns."""
    found: list[Record | Aside] = []
    size, turns = 0, sorted(chain(*parts), key=lambda turn: (turn.conversation, turn.place))
    for own in (list(each) for _, each in groupby(turns, lambda turn: turn.conversation)):
        try:
            record = conversation_of(own)
            found.append(replace(record, source=record.source._replace(element=own)))
        except Exception as error:
            found.append(Rejection.of(error, "")._replace(source=Source("", "", "", element=own)))
        if (size := size + sum(len(turn.text) // 6 for turn in own)) >= BATCH_WORDS:
            yield batch_of("", found)
            found, size = [], 0
    yield batch_of("", found)


class ConversationWriter(NamedTuple):
    """JSON Lines and the table have a row for each of the input's. The rest is by conversation."""

    writer: ShardWriter

    @property
    def _writes_rows(self) -> bool:
        return self.writer.style.writes_documents and self.writer.style.format in (None, "jsonl")

    def shares(self, batch: Batch[Resolution]) -> Batch[Share]:
        writer, shares = self.writer, []
        if self._writes_rows:
            writer = replace(writer, style=writer.style._replace(writes_documents=False))
        done = writer.rendered(batch)
        tally = with_counts(done.holding([item.record for item in done.items])).tally
        del tally.counts["read"], tally.counts["documents"]  # which are the rows
        for position, (record, resolution, whole) in enumerate(done.items):
            turns: Any = record.source.element
            first, *rest = map(Share, (it.place for it in turns), row_results(resolution, turns))
            shares.append(first._replace(whole=whole, tally=None if position else tally))
            for share in rest:
                if share.batch != shares[-1].batch:
                    parts = [[*it.later_parts_of(resolution)] for it in writer.extras.values()]
                    share = share._replace(whole=Written(whole.format, "", parts))
                shares.append(share)
        for rejection in done.rejections:
            turns = rejection.source and rejection.source.element
            own = rejection._replace(
                cause=f"its conversation failed: {rejection.cause}", source=None
            )
            shares += [Share(turn.place, own) for turn in turns]
        return Batch("", shares)

    def write(self, gathered: tuple[Any, Any]) -> Batch[Record]:
        batch, shares = gathered
        kept, written, rejections, tally = [], [], [], Tally()
        for record, share in zip(batch.items, sorted(shares, key=lambda s: s.place), strict=True):
            if isinstance(share.results, Rejection):
                own = share.results._replace(path=record.source.path, document=record.document.id)
                rejections.append(own._replace(source=record.source))
                continue
            kept.append(record)
            written.append(
                self._written(row_with(record, record.source.element, share.results), share.whole)
            )
            tally = tally + share.tally if share.tally else tally
        tally.counts["documents"] = len(kept)
        if written:
            self.writer.store(batch.name, written)
        return replace(batch, items=kept, rejections=(*batch.rejections, *rejections)).noting(tally)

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
