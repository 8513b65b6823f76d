"""What training keeps after each epoch: the mixture, and its scores on dev."""

import os
from typing import Any, NamedTuple

from coref_lib.features.slots import weight_count
from coref_lib.learning.mixing import Mixture
from coref_lib.models.kinds import ModelFile
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime.errors import InputError
from coref_schemas.settings import ModelSettings

from ..files import storage
from ..files.values import read_value, write_value
from .courses import Course

EPOCHS = "epochs"
DAMAGED = "this checkpoint is damaged; leave out --resume"


def best_epoch(on_dev: list[float], last: int) -> int:
    return on_dev.index(max(on_dev)) + 1 if on_dev else last


class Checkpoints(NamedTuple):
    folder: str
    course: Course

    @property
    def settings(self) -> ModelSettings:
        return self.course.settings

    def _path(self, epoch: int, suffix: str) -> str:
        return storage.join(self.folder, EPOCHS, f"{epoch:04d}.{suffix}")

    def save(self, epoch: int, mixture: Mixture) -> None:
        with storage.create(self._path(epoch, "npz")) as file:
            mixture.write_npz(file)

    def load(self, epoch: int) -> Mixture:
        """Before the first epoch all is zero, but for the weights of a model to start from."""
        zero = Mixture.zero(weight_count(self.settings.hash_bits), self.settings.uses_adagrad)
        if not epoch:
            if self.course.from_model:
                file = ModelFile(self.course.from_model, storage.read_if_file)
                zero.weights[:] = SparseModel.from_bytes(file.content(), file.path).weights
            return zero
        path = self._path(epoch, "npz")
        try:
            return zero.filled_from_npz(storage.read(path))
        except ValueError as error:
            raise InputError(DAMAGED, path) from error

    def trained(self, epoch: int) -> Any:
        return self.course.trained(self.load(epoch).averaged())

    def save_scores(self, epoch: int, total: Any) -> None:
        write_value(self._path(epoch, "json"), self.course.to_keep(total))

    def scores(self, epoch: int) -> Any:
        return read_value(self._path(epoch, "json"), self.course.kept)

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
