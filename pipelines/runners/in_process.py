"""A pass over the documents without Beam, through the functions that the transforms wrap."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.documents.tally import Tally
from coref_lib.formats.conversations import checked_rows, turns_in
from coref_lib.formats.rows import Columns

from ..io.inputs.reading import read_documents
from ..io.inputs.splits import Inputs
from ..io.outputs.conversation_shards import ConversationWriter
from ..io.work.ledger import Ledger


def sum_tallies(batches: Iterable[Batch[Any]], ledger: Ledger) -> Tally:
    tally = Tally()
    with ledger.progress.shown():
        for batch in batches:
            ledger.reject(batch.name, batch.rejections)
            tally += ledger.sign_off(batch)
    return tally


def without_beam(
    inputs: Inputs, ledger: Ledger, stages: Callable[[Batch[Record]], Batch[Any]]
) -> Tally:
    batches = (b for split in inputs.splits for b in read_documents(split, ledger.progress.advance))
    return sum_tallies(map(stages, batches), ledger)


def conversations_without_beam(
    inputs: Inputs,
    ledger: Ledger,
    columns: Columns,
    writer: ConversationWriter,
    resolve: Callable[[Batch[Record]], Batch[Record]],
) -> Tally:
    """A small job's rows all fit in memory."""
    read = (b for split in inputs.splits for b in read_documents(split, ledger.progress.advance))
    batches = [checked_rows(batch, columns) for batch in read]
    shares = defaultdict(list)
    for share in writer.shares((t for batch in batches for t in turns_in(batch, columns)), resolve):
        shares[share.place[0]].append(share)
    return sum_tallies((writer.write(batch, shares[batch.name]) for batch in batches), ledger)
