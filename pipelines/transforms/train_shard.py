"""One pass over each shard, from the weights of the epoch before."""

from collections.abc import Iterator
from functools import partial

import apache_beam as beam
from apache_beam.utils.shared import Shared

from coref_lib.documents.batches import Batch
from coref_lib.features.slots import weight_count
from coref_lib.learning.mixing import Change

from ..io.work.changes import StoredChange, store_changes
from ..io.work.checkpoints import Checkpoints
from ..io.work.progress import Progress
from ..io.work.stored_examples import Shard
from .dead_letters import ErrorHandler
from .stage import Stage


class TrainShard(Stage):
    """Stores each shard's change in parts, and gives those keyed by their range of weights."""

    def __init__(
        self,
        checkpoints: Checkpoints,
        epoch: int,
        folder: str,
        progress: Progress,
        errors: ErrorHandler,
    ) -> None:
        super().__init__(_TrainShardFn(checkpoints, epoch, progress), errors)
        size = weight_count(checkpoints.settings.hash_bits)
        self._store = beam.FlatMap(errors.guard(_store), size, folder)

    def expand(self, shards: beam.PCollection[Shard]) -> beam.PCollection:
        return super().expand(shards) | "Store" >> self._store.with_output_types(
            tuple[int, StoredChange]
        )


def _store(shard: Batch[Change], size: int, folder: str) -> list[tuple[int, StoredChange]]:
    parts = list(shard.items[0].by_range(size))
    return list(enumerate(store_changes(parts, f"{folder}/{shard.name}.arrow")))


class _TrainShardFn(beam.DoFn):
    def __init__(self, checkpoints: Checkpoints, epoch: int, progress: Progress) -> None:
        self._checkpoints, self._epoch, self._progress = checkpoints, epoch, progress
        self._settings, self._shared = checkpoints.settings, Shared()

    def process(self, shard: Shard) -> Iterator[Batch[Change]]:
        # Not in `setup`: with several epochs in a job, that may run before the checkpoint exists.
        start = self._shared.acquire(partial(self._checkpoints.load, self._epoch - 1))
        seed = self._settings.seed, self._epoch, shard.number
        yield self._checkpoints.course.learn(shard, start, seed, self._progress.advance)
