"""Batches of documents, each with a tally of what has been counted or rejected on its way."""

from collections.abc import Callable
from typing import Any, NamedTuple

from coref_lib.errors import InputError
from pipelines import storage
from pipelines.decoding import LineFinder
from pipelines.reading import Rejection
from pipelines.tally import Tally


class Batch(NamedTuple):
    """Documents that travel together inside a fused stage, and never cross a shuffle."""

    name: str  # sorts in input order, and names the batch's output files
    items: list[Any]
    tally: Tally  # what has been counted or rejected on the way
    is_last: bool = True  # of its split
    stored_at: str | None = None  # the prepared records that these were read from

    def noting(self, tally: Tally) -> "Batch":
        tally += self.tally
        return self._replace(tally=tally)


def each_document(batch: Batch, function: Callable[[Any], Any]) -> Batch:
    """The batch with the function applied to each item, and a rejection for each that fails."""
    items, rejections, lines = [], [], LineFinder()
    for item in batch.items:
        try:
            items.append(function(item))
        except (OSError, MemoryError):
            raise  # the machine's fault and not the document's, so the runner may try again
        except Exception as error:
            cause = error.cause if isinstance(error, InputError) else f"it failed with {error!r}"
            record = getattr(item, "record", item)
            path, _, _, offset = record.source
            line = None if offset is None else lines.at(path, offset)
            rejections.append(Rejection(path, line, cause, document=record.document.id))
    stored_at = None if rejections else batch.stored_at
    return batch._replace(items=items, stored_at=stored_at).noting(Tally(rejections=rejections))


def store(batch: Batch, write: Callable[[Batch], Tally], receipts: str | None) -> Tally:
    """A receipt for each batch lets a later run go on."""
    tally = write(batch) if batch.items else Tally()
    tally += batch.tally
    if receipts:
        name = batch.name + (".last" if batch.is_last else "")
        storage.write(storage.join(receipts, name), tally.to_json().encode())
    return tally
