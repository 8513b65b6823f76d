"""Scoring an epoch's model on held-out examples."""

from collections.abc import Iterator
from functools import partial

import apache_beam as beam
from apache_beam.utils.shared import Shared

from coref_lib.documents.batches import Batch
from coref_lib.metrics.result import Result
from coref_lib.models.held_out import score_held_out

from ..io.work.checkpoints import Checkpoints
from ..io.work.stored_examples import Shard, read_shard
from .dead_letters import ErrorHandler
from .stage import Stage
from .sums import AddUp


class ScoreEpoch(Stage):
    """From shards to one element, once their scores are saved beside the checkpoint."""

    def __init__(self, checkpoints: Checkpoints, epoch: int, errors: ErrorHandler) -> None:
        super().__init__(_ScoreShardFn(checkpoints, epoch), errors)
        self._save = beam.Map(errors.guard(partial(checkpoints.save_scores, epoch)))

    def expand(self, shards: beam.PCollection[Shard]) -> beam.PCollection:
        results = super().expand(shards) | "Results" >> beam.FlatMap(lambda batch: batch.items)
        return (
            results | beam.CombineGlobally(AddUp(Result)).without_defaults() | "Save" >> self._save
        )


class _ScoreShardFn(beam.DoFn):
    def __init__(self, checkpoints: Checkpoints, epoch: int) -> None:
        self._checkpoints, self._epoch, self._shared = checkpoints, epoch, Shared()

    def process(self, shard: Shard) -> Iterator[Batch[Result]]:
        model = self._shared.acquire(partial(self._checkpoints.model, self._epoch))
        yield score_held_out(read_shard(shard, model.settings), model)
