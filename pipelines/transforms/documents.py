"""From files to batches of documents."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam

from pipelines.inputs import Inputs, Split
from pipelines.progress import Progress
from pipelines.reading import Rejection, read_piece
from pipelines.transforms.stages import Batch, Spread, Stage, Stream, continue_with, reject

BATCH_WORDS = 100_000


def read_documents(split: Split, progress: Progress) -> Iterator[Any]:
    items: list[Any] = []
    words = batches = 0

    def flush(stored_at: str | None = None) -> Iterator[Batch]:
        nonlocal items, words, batches
        if items:
            yield Batch(f"part-{split.number:06d}-{batches:05d}", items, stored_at)
            progress.advance(sum(len(record.source.text) for record in items))
            items, words, batches = [], 0, batches + 1

    for piece in split.pieces:
        stored = piece.kind == "records"
        if stored:
            yield from flush()
        for record in read_piece(piece):
            if isinstance(record, Rejection):
                yield reject(record)
                continue
            items.append(record)
            words += len(record.document.words) or len(record.source.text) // 6
            if words >= BATCH_WORDS and not stored:
                yield from flush()
        if stored:
            yield from flush(piece.path)
    yield from flush()


class ReadDocuments(Stage):
    def __init__(self, inputs: Inputs, progress: Progress) -> None:
        super().__init__()
        self._splits, self._progress = inputs.splits, progress

    def expand(self, pipeline: Any) -> Stream:
        splits = pipeline | beam.Create([self._splits]) | Spread()
        return continue_with(Stream(splits, ()), beam.FlatMap(read_documents, self._progress))
