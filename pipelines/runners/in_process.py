"""A pass over the documents without Beam, through the functions that the transforms wrap."""

from collections.abc import Callable, Iterable
from typing import Any

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.documents.tally import Tally

from ..io.inputs.reading import read_documents
from ..io.inputs.splits import Inputs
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
