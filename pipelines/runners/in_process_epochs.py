"""An epoch without Beam, through the functions that `TrainEpoch` wraps, with threads as workers."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from coref_lib.documents.batches import Batch
from coref_lib.learning.mixing import Change

from ..io.work.checkpoints import Checkpoints
from ..io.work.ledger import Ledger
from ..io.work.stored_examples import Examples, Shard


def epoch_without_beam(
    train: Examples,
    dev: Examples | None,
    checkpoints: Checkpoints,
    epoch: int,
    ledger: Ledger,
    threads: int,
) -> None:
    course, start, settings = checkpoints.course, checkpoints.load(epoch - 1), checkpoints.settings

    def summed(
        stage: str, work: Callable[[Shard], Batch[Any]], shards: Iterable[Shard], total: Any
    ) -> Any:
        pool = ThreadPoolExecutor(threads)
        try:
            for batch in pool.map(work, shards):
                ledger.reject(f"{batch.name}.{stage}", batch.rejections)
                for item in batch.items:
                    total += item
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C waits for no shard
        return total

    def learn(shard: Shard) -> Batch[Change]:
        seed = settings.seed, epoch, shard.number
        return course.learn(shard, start, seed, ledger.progress.advance)

    with ledger.progress.shown():
        mixture = start.after([summed("TrainShard", learn, train.shards(settings), Change.zero())])
        checkpoints.save(epoch, mixture)
        if dev:
            examine = partial(course.examine, trained=course.trained(mixture.averaged()))
            scores = summed("ScoreEpoch", examine, dev.as_stored(), course.zero())
            checkpoints.save_scores(epoch, scores)
