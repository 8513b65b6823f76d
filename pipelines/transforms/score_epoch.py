"""Scoring an epoch's model or parser on held-out examples."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.utils.shared import Shared

from coref_lib.documents.batches import Batch

from ..io.work.checkpoints import Checkpoints
from ..io.work.stored_examples import Shard
from .dead_letters import ErrorHandler
from .stage import Stage
from .sums import AddUp


class ScoreEpoch(Stage):
    """From shards to one element, once their scores are saved beside the checkpoint."""

    def __init__(self, checkpoints: Checkpoints, epoch: int, errors: ErrorHandler) -> None:
        super().__init__(_ScoreShardFn(checkpoints, epoch), errors)
        self._add = beam.CombineGlobally(AddUp(checkpoints.course.zero)).without_defaults()
        self._save = beam.Map(errors.guard(partial(checkpoints.save_scores, epoch)))

    def expand(self, shards: beam.PCollection[Shard]) -> beam.PCollection:
        results = super().expand(shards) | "Results" >> beam.FlatMap(lambda batch: batch.items)
        return results | self._add | "Save" >> self._save


class _ScoreShardFn(beam.DoFn):
    def __init__(self, checkpoints: Checkpoints, epoch: int) -> None:
        self._checkpoints, self._epoch, self._shared = checkpoints, epoch, Shared()

    def process(self, shard: Shard) -> Iterator[Batch[Any]]:
        trained = self._shared.acquire(partial(self._checkpoints.trained, self._epoch))
        yield self._checkpoints.course.examine(shard, trained)
