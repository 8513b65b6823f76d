"""One epoch of iterative parameter mixing. The next can follow it in the same pipeline."""

from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.utils.shared import Shared

from coref_lib.documents.batches import Batch, Step
from coref_lib.learning.mixing import Change

from ..flows import Training
from ..io.work.checkpoints import Checkpoints, StoredChange, store_changes
from ..io.work.stored_examples import Shard
from .flow import AddUp, Deal
from .stage import ErrorHandler, Stage, WriteErrors


class TrainEpoch(beam.PTransform):
    """Starts at once, or after one element has come. Gives one when all is saved."""

    def __init__(self, training: Training, epoch: int, scratch: str) -> None:
        super().__init__(f"Epoch {epoch}")
        self._training, self._epoch, self._folder = training, epoch, f"{scratch}/{epoch}"

    def expand(self, start: Any) -> beam.PCollection:
        training, epoch, checkpoints = self._training, self._epoch, self._training.checkpoints
        errors = WriteErrors(training.ledger)
        saved = (
            start
            | "Shards" >> Deal(training.shards, errors)
            | Stage(
                Step("TrainShard", _train_shard, training, epoch, Shared(), self._folder), errors
            )
            | "Ranges" >> beam.FlatMap(_by_range)
            | MixByRange(self._folder, errors)
            | "GatherRanges" >> beam.CombineGlobally(AddUp(list)).without_defaults()
            | "SaveCheckpoint" >> beam.Map(errors.guard(_save), checkpoints, epoch)
        )
        if training.dev is None:
            return saved
        return (
            saved
            | "Dev" >> Deal(training.dev.as_stored, errors)
            | Stage(Step("ScoreEpoch", _score_shard, checkpoints, epoch, Shared()), errors)
            | "Scores" >> beam.FlatMap(lambda batch: batch.items)
            | "AddScores" >> beam.CombineGlobally(AddUp(checkpoints.task.zero)).without_defaults()
            | "SaveScores" >> beam.Map(errors.guard(partial(checkpoints.save_scores, epoch)))
        )


def _train_shard(
    shard: Shard, training: Training, epoch: int, shared: Shared, folder: str
) -> Batch[StoredChange]:
    """Its change is stored in parts, one for each range of weights."""
    # Not in `setup`: with several epochs in a job, that may run before the checkpoint exists.
    start = shared.acquire(partial(training.checkpoints.load, epoch - 1))
    learned = training.learn(shard, start, epoch)
    parts = list(learned.items[0].by_range(len(start.weights)))
    return learned.holding(store_changes(parts, f"{folder}/{shard.name}.arrow"))


def _by_range(shard: Batch[StoredChange]) -> list[tuple[int, StoredChange]]:
    return list(enumerate(shard.items))


class MixChanges(AddUp):
    """The sums are integers, so the order in which shards finish changes no bit."""

    def __init__(self) -> None:
        super().__init__(Change.zero)

    def add_input(self, total: Change, stored: StoredChange) -> Change:
        return total + stored.read()


class MixByRange(beam.PTransform):
    """From each shard's stored parts, keyed by their range, to each range's stored sum."""

    def __init__(self, folder: str, errors: ErrorHandler) -> None:
        super().__init__()
        self._store = beam.Map(errors.guard(_store), folder)

    def expand(self, parts: beam.PCollection[tuple[int, StoredChange]]) -> beam.PCollection:
        # CombinePerKey would add before the shuffle too, and so send the weights through it.
        return parts | beam.GroupByKey() | beam.CombineValues(MixChanges()) | "Store" >> self._store


def _store(mixed: tuple[int, Change], folder: str) -> list[StoredChange]:
    return store_changes([mixed[1]], f"{folder}/range-{mixed[0]}.arrow")


def _save(mixed: list[StoredChange], checkpoints: Checkpoints, epoch: int) -> None:
    checkpoints.save(epoch, checkpoints.load(epoch - 1).after([part.read() for part in mixed]))


def _score_shard(
    shard: Shard, checkpoints: Checkpoints, epoch: int, shared: Shared
) -> Batch[object]:
    return checkpoints.task.examine(shard, shared.acquire(partial(checkpoints.trained, epoch)))
