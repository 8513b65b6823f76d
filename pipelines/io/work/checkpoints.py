"""What training keeps after each epoch, and the shards' changes on their way to being mixed."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

import pyarrow as pa

from coref_lib.features.weights import weight_count
from coref_lib.learning.mixing import Change, Mixture
from coref_lib.models.kinds import ModelFile
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime.errors import InputError
from coref_schemas.model_settings import ModelSettings
from coref_schemas.records import CHANGES

from ..files import storage
from ..files.json_values import read_value, write_value
from .training_tasks import TrainingTask

EPOCHS = "epochs"
DAMAGED = "this checkpoint is damaged; leave out --resume"


def best_epoch(on_dev: list[float], last: int) -> int:
    return on_dev.index(max(on_dev)) + 1 if on_dev else last


class Checkpoints(NamedTuple):
    folder: str
    task: TrainingTask

    @property
    def settings(self) -> ModelSettings:
        return self.task.settings

    def _path(self, epoch: int, suffix: str) -> str:
        return storage.join(self.folder, EPOCHS, f"{epoch:04d}.{suffix}")

    def save(self, epoch: int, mixture: Mixture) -> None:
        with storage.create(self._path(epoch, "npz")) as file:
            mixture.write_npz(file)

    def load(self, epoch: int) -> Mixture:
        """Before the first epoch all is zero, but for the weights of a model to start from."""
        zero = Mixture.zero(weight_count(self.settings.hash_bits), self.settings.uses_adagrad)
        if not epoch:
            if self.task.from_model:
                file = ModelFile(self.task.from_model, storage.read_if_file)
                zero.weights[:] = SparseModel.from_bytes(file.content(), file.path).weights
            return zero
        path = self._path(epoch, "npz")
        try:
            return zero.filled_from_npz(storage.read(path))
        except ValueError as error:
            raise InputError(DAMAGED, path) from error

    def trained(self, epoch: int) -> Any:
        return self.task.trained(self.load(epoch).averaged())

    def save_scores(self, epoch: int, total: Any) -> None:
        write_value(self._path(epoch, "json"), self.task.to_keep(total))

    def scores(self, epoch: int) -> Any:
        return read_value(self._path(epoch, "json"), self.task.kept)

    def latest(self, with_scores: bool) -> int:
        """The last epoch that can be gone on from."""
        found = storage.files_at(storage.join(self.folder, EPOCHS))
        names = {os.path.basename(file.path) for file in found}
        latest = 0
        for epoch in range(1, self.settings.epochs + 1):
            if with_scores and f"{epoch:04d}.json" not in names:
                break
            latest = epoch if f"{epoch:04d}.npz" in names else latest
        return latest

    def remove(self, epoch: int) -> None:
        storage.remove(self._path(epoch, "npz"))


class EncoderCheckpoints(NamedTuple):
    """An epoch counts once its scores are written, which is last."""

    folder: str

    def path(self, epoch: int, suffix: str) -> str:
        return storage.join(self.folder, EPOCHS, f"{epoch:04d}.{suffix}")

    def save(self, epoch: int, state: bytes, model: bytes, on_dev: list[float]) -> None:
        storage.write(self.path(epoch, "state"), state)
        storage.write(self.path(epoch, "model"), model)
        write_value(self.path(epoch, "json"), on_dev)

    def latest(self) -> tuple[int, list[float]]:
        """The last epoch that can be gone on from, and the dev scores up to it."""
        paths = storage.whole_files_in(storage.join(self.folder, EPOCHS))
        if not (last := max((path for path in paths if path.endswith(".json")), default=None)):
            return 0, []
        try:
            return int(os.path.basename(last).partition(".")[0]), read_value(last, list[float])
        except ValueError as error:
            raise InputError(DAMAGED, last) from error

    def restore(self, epoch: int, take_state: Callable[[bytes], None]) -> None:
        try:
            take_state(storage.read(path := self.path(epoch, "state")))
        except ValueError as error:
            raise InputError(DAMAGED, path) from error

    def keep_only(self, last: int, best: int) -> None:
        wanted = {self.path(last, "json"), self.path(last, "state"), self.path(best, "model")}
        for path in {*storage.whole_files_in(storage.join(self.folder, EPOCHS))} - wanted:
            storage.remove(path)


class StoredChange(NamedTuple):
    path: str
    part: int

    def read(self) -> Change:
        with storage.open_file(self.path) as file:
            return Change.from_arrow(
                *pa.ipc.open_file(file).get_batch_with_custom_metadata(self.part)
            )


def store_changes(parts: list[Change], path: str) -> list[StoredChange]:
    with storage.create(path) as file, pa.ipc.new_file(file, CHANGES) as writer:
        for part in parts:
            writer.write_batch(*part.to_arrow())
    return [StoredChange(path, number) for number in range(len(parts))]
