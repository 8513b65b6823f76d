"""Rows resolved by conversation without Beam, as `transforms/conversations.py` does with it."""

from collections import defaultdict
from collections.abc import Callable

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.documents.tally import Tally
from coref_lib.formats.conversations import checked_rows, turns_in
from coref_lib.formats.rows import Columns

from ..io.inputs.reading import read_documents
from ..io.inputs.splits import Inputs
from ..io.outputs.conversation_shards import ConversationWriter
from ..io.work.ledger import Ledger
from .in_process import sum_tallies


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
