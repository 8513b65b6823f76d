"""From files to batches of documents."""

from collections.abc import Iterator

import apache_beam as beam

from pipelines.inputs import Inputs, Split
from pipelines.progress import Progress, progress_bar
from pipelines.reading import Rejection, read_piece
from pipelines.runners.runner import Runner, mode_for
from pipelines.tally import Tally
from pipelines.transforms.stages import Batch, Deal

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


def process(runner: Runner, label: str, inputs: Inputs, stages: beam.PTransform) -> Tally:
    """Run a pipeline that reads the inputs and passes them through stages that end in `Write`."""
    if not inputs.splits:
        return Tally()
    splits = runner.store(inputs.splits)
    with progress_bar(label, inputs.size, "B", runner.is_local) as progress:
        read = Deal(splits) | beam.FlatMap(read_documents, progress)
        return runner.compute(
            lambda pipeline: pipeline | "Read" >> read | label >> stages, mode_for(inputs.work)
        )
