"""One epoch of training. The next can follow it in the same pipeline."""

from functools import partial
from typing import Any, NamedTuple

import apache_beam as beam

from ..io.work.checkpoints import Checkpoints
from ..io.work.ledger import Ledger
from ..io.work.stored_examples import Examples
from .dead_letters import WriteErrors
from .deal import Deal
from .mix import MixByRange, SaveCheckpoint
from .score_epoch import ScoreEpoch
from .train_shard import TrainShard


class Training(NamedTuple):
    train: Examples
    dev: Examples | None
    checkpoints: Checkpoints
    scratch: str
    ledger: Ledger


class TrainEpoch(beam.PTransform):
    """Starts at once, or after one element has come. Gives one when all is saved."""

    def __init__(self, training: Training, epoch: int) -> None:
        super().__init__()
        self._training, self._epoch = training, epoch

    def expand(self, start: Any) -> beam.PCollection:
        (train, dev, checkpoints, scratch, ledger), epoch = self._training, self._epoch
        errors, changes = WriteErrors(ledger), f"{scratch}/{epoch}"
        saved = (
            start
            | "Shards" >> Deal(partial(train.shards, checkpoints.settings), errors)
            | TrainShard(checkpoints, epoch, changes, ledger.progress, errors)
            | MixByRange(changes, errors)
            | SaveCheckpoint(checkpoints, epoch, errors)
        )
        if dev is None:
            return saved
        return saved | "Dev" >> Deal(dev.as_stored, errors) | ScoreEpoch(checkpoints, epoch, errors)
