"""Iterative parameter mixing: the shards' changes are added up, a range of weights at a time."""

import apache_beam as beam

from coref_lib.learning.mixing import Change

from ..io.files import storage
from ..io.work.checkpoints import Checkpoints
from .dead_letters import ErrorHandler
from .sums import AddUp


class ChangeCoder(beam.coders.Coder):
    def encode(self, change: Change) -> bytes:
        return change.to_arrow()

    def decode(self, encoded: bytes) -> Change:
        return Change.from_arrow(encoded)

    def estimate_size(self, change: Change) -> int:
        return change.slots.nbytes + change.values.nbytes


beam.coders.registry.register_coder(Change, ChangeCoder)


@beam.typehints.with_input_types(Change)
@beam.typehints.with_output_types(Change)
class MixChanges(AddUp):
    """The sums are integers, so the order in which shards finish changes no bit."""

    def __init__(self) -> None:
        super().__init__(Change.zero)

    def get_accumulator_coder(self) -> beam.coders.Coder:
        return ChangeCoder()


class SaveCheckpoint(beam.PTransform):
    """From the mixed ranges to one element, once the epoch's checkpoint is written."""

    def __init__(
        self, checkpoints: Checkpoints, epoch: int, scratch: str, errors: ErrorHandler
    ) -> None:
        super().__init__()
        # Together, the ranges would be too large for one record of Flink's shuffle.
        self._store = beam.Map(errors.guard(_store), storage.join(scratch, str(epoch)))
        self._apply = beam.Map(errors.guard(_apply), checkpoints, epoch)

    def expand(self, mixed: beam.PCollection[tuple[int, Change]]) -> beam.PCollection:
        paths = mixed | "Store" >> self._store
        return paths | beam.CombineGlobally(AddUp(list)).without_defaults() | "Apply" >> self._apply


def _store(mixed: tuple[int, Change], folder: str) -> list[str]:
    path = storage.join(folder, f"{mixed[0]:05d}.arrow")
    storage.write(path, mixed[1].to_arrow())
    return [path]


def _apply(paths: list[str], checkpoints: Checkpoints, epoch: int) -> None:
    change = Change.of_ranges([Change.from_arrow(storage.read(path)) for path in sorted(paths)])
    checkpoints.save(epoch, checkpoints.load(epoch - 1).after(change))
