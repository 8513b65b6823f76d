"""What training an encoder keeps after each epoch: all that it goes on from, and the best model."""

import os
from collections.abc import Callable
from typing import NamedTuple

from coref_lib.runtime.errors import InputError

from ..files import storage
from ..files.values import read_value, write_value
from .checkpoints import DAMAGED, EPOCHS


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
