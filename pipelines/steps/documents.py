"""From files to batches of documents, and through a job's steps."""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any, cast

from pipelines.inputs import SMALLEST_SPLIT, Inputs, Split
from pipelines.progress import Progress, progress_bar
from pipelines.reading import Rejection, read_piece
from pipelines.runners.runner import Runner, mode_for
from pipelines.steps.batches import Batch, store
from pipelines.tally import Tally

BATCH_WORDS = 100_000


def _batches(split: Split) -> Iterator[Batch]:
    """Prepared records stay as they were stored, since their features lie beside them."""
    batch, words = Batch("", [], Tally()), 0
    for piece in split.pieces:
        stored_at = piece.path if piece.kind == "records" else None
        for record in read_piece(piece):
            if batch.items and (stored_at != batch.stored_at or words >= BATCH_WORDS):
                yield batch._replace(is_last=False)
                batch, words = Batch("", [], Tally()), 0
            if isinstance(record, Rejection):
                batch.tally.rejections.append(record)
                batch.tally.counts["read"] += not record.passed_over
                continue
            if not batch.items:
                batch = batch._replace(stored_at=stored_at)
            batch.items.append(record)
            batch.tally.counts["read"] += 1
            if not stored_at:
                words += len(record.document.words) or len(record.source.text) // 6
    yield batch


def read_documents(split: Split, progress: Progress) -> Iterator[Batch]:
    for number, batch in enumerate(_batches(split)):
        yield batch._replace(name=f"{split.name}-{number:05d}")
        progress.advance(sum(len(record.source.text) for record in batch.items))


def process(
    runner: Runner,
    label: str,
    inputs: Inputs,
    steps: dict[str, Callable[[Batch], Batch]],
    write: Callable[[Batch], Tally],
    receipts: str | None = None,
) -> Tally:
    """Read the inputs, pass each batch through the steps, and write it."""
    every: dict[str, Callable] = {**steps, "Write": partial(store, write=write, receipts=receipts)}
    # Beam would take longer to start than a single small split does.
    if not inputs.splits or (
        not (inputs.splits[1:] or runner.options) and inputs.work < SMALLEST_SPLIT
    ):
        tally = Tally()
        for batch in (b for split in inputs.splits for b in read_documents(split, Progress())):
            tally += reduce(lambda value, step: step(value), every.values(), cast(Any, batch))
        return tally
    from pipelines.transforms.stages import Process

    splits, mode = runner.store(inputs.splits), mode_for(inputs.work)
    runner.get_ready(mode)
    with progress_bar(label, inputs.size, "B", runner.is_local) as progress:
        whole = Process(splits, partial(read_documents, progress=progress), every)
        return runner.compute(lambda pipeline: pipeline | label >> whole, mode)
