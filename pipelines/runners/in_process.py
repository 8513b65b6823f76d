"""A small job's work without Beam, whose import would take longer than the job."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import Any

from coref_lib.documents.batches import Batch, run_steps

from ..flows import Flow, Regroup, Training


def run(flow: Flow[Any]) -> Any:
    total, batches = flow.new_total(), iter(flow.tasks)
    with flow.ledger.progress.shown():
        for step in flow.steps:
            if isinstance(step, Regroup):
                batches = _regrouped(step, list(batches))
            else:
                batches = run_steps([step], batches)
        for batch in batches:
            flow.ledger.reject(batch.name, batch.rejections)
            for amount in flow.amounts(batch):
                total += amount
    return flow.conclude(total)


def _regrouped(step: Regroup, batches: list[Batch[Any]]) -> Iterator[Batch[Any]]:
    groups, shares = defaultdict(list), defaultdict(list)
    for key, part in chain.from_iterable(map(step.scatter, batches)):
        groups[key].append(part)
    for batch in run_steps(step.steps, groups.values()):
        for share in batch.items:
            shares[share.batch].append(share)
    return run_steps([step.gather], ((batch, shares[batch.name]) for batch in batches))


def train(training: Training, threads: int) -> None:
    """Kernels release the interpreter's lock, so threads serve as workers."""
    from coref_lib.learning.mixing import Change

    _, dev, checkpoints, epochs, ledger, _ = training

    def summed(
        stage: str, work: Callable[..., Batch[Any]], shards: Iterable[Any], total: Any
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

    with ledger.progress.shown():
        for epoch in epochs:
            task, start = checkpoints.task, checkpoints.load(epoch - 1)
            learn = partial(training.learn, start=start, epoch=epoch)
            mixture = start.after([summed("TrainShard", learn, training.shards(), Change.zero())])
            checkpoints.save(epoch, mixture)
            if dev:
                examine = partial(task.examine, trained=task.trained(mixture.averaged()))
                scores = summed("ScoreEpoch", examine, dev.as_stored(), task.zero())
                checkpoints.save_scores(epoch, scores)
