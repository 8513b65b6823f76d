"""Iterative parameter mixing: the shards' changes are added up, a range of weights at a time."""

import apache_beam as beam

from coref_lib.learning.mixing import Change

from ..io.work.changes import StoredChange, store_changes
from ..io.work.checkpoints import Checkpoints
from .dead_letters import ErrorHandler
from .sums import AddUp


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


class SaveCheckpoint(beam.PTransform):
    """From the mixed ranges to one element, once the epoch's checkpoint is written."""

    def __init__(self, checkpoints: Checkpoints, epoch: int, errors: ErrorHandler) -> None:
        super().__init__()
        self._apply = beam.Map(errors.guard(_apply), checkpoints, epoch)

    def expand(self, mixed: beam.PCollection) -> beam.PCollection:
        return mixed | beam.CombineGlobally(AddUp(list)).without_defaults() | "Apply" >> self._apply


def _apply(mixed: list[StoredChange], checkpoints: Checkpoints, epoch: int) -> None:
    checkpoints.save(epoch, checkpoints.load(epoch - 1).after([part.read() for part in mixed]))
