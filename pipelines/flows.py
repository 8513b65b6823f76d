"""What a job asks of a runner. It is the same whether it then runs in one process or on Beam."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from coref_lib.documents.batches import Batch, Step, Tally

from .io.inputs.finding import Inputs
from .io.inputs.reading import read_documents
from .io.work.ledger import Ledger

if TYPE_CHECKING:  # scoring imports no kernels
    from coref_lib.learning.mixing import Change, Mixture

    from .io.work.checkpoints import Checkpoints
    from .io.work.stored_examples import Examples, Shard

Outcome = TypeVar("Outcome")


class Regroup(NamedTuple):
    """Steps that must see together what came in different batches. On Beam, two shuffles."""

    name: str
    scatter: Callable[[Batch[Any]], Iterable[tuple[int, Any]]]  # a batch's parts, by their group
    steps: Sequence[Step]  # from a group's parts to shares, each with the name of its `batch`
    gather: Step  # from a batch and its shares


@dataclass(frozen=True)
class Flow(Generic[Outcome]):
    """One pass: each task goes through the steps, and what comes out is added up."""

    tasks: Sequence[Any]
    steps: Sequence[Step | Regroup]
    ledger: Ledger
    work: int  # in bytes of CoNLL that would take as long to resolve
    gives: type[Outcome]
    zero: Callable[[], Any] | None = None  # to add the last step's items, and not the tallies
    conclude: Callable[[Any], Outcome] = lambda total: total  # on one worker
    is_followed: bool = False  # by another, whose workers are then started early

    def amounts(self, batch: Batch[Any]) -> list[Any]:
        return batch.items if self.zero else [self.ledger.sign_off(batch)]

    def new_total(self) -> Any:
        return (self.zero or Tally)()


def over_documents(inputs: Inputs, steps: Sequence[Step | Regroup], ledger: Ledger) -> Flow[Tally]:
    read = Step("ReadDocuments", read_documents, ledger.progress.advance)
    return Flow(inputs.splits, [read, *steps], ledger, inputs.work, Tally)


class Training(NamedTuple):
    """Epochs: each shard is learned from, their changes are mixed, and dev is scored."""

    train: Examples
    dev: Examples | None
    checkpoints: Checkpoints
    epochs: range
    ledger: Ledger
    work: int

    def shards(self) -> Iterable[Shard]:
        return self.train.shards(self.checkpoints.settings)

    def learn(self, shard: Shard, start: Mixture, epoch: int) -> Batch[Change]:
        seed = self.checkpoints.settings.seed, epoch, shard.number
        return self.checkpoints.task.learn(shard, start, seed, self.ledger.progress.advance)
