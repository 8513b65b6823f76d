"""The two passes of `score`, `analyze` and `nightly`: pairing the documents, and measuring them."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any, Protocol, TypeVar

from coref_lib.documents.batches import Batch, Step
from coref_lib.metrics.pairing import Paired

from ..flows import Flow
from ..io.inputs.finding import Inputs
from ..io.pairs.pair_tasks import Pairing, Side, pair_up, read_pairs
from ..io.pairs.references import LinkFiles, SplitOfSide, index_split
from ..io.work.progress import warn_of_all
from ..runners.runner import Runner

_LIGHTER = 8  # a byte to evaluate counts for this many times less work than one to resolve
Found = TypeVar("Found")
Total = TypeVar("Total")
Summary = TypeVar("Summary", covariant=True)


class Measure(Protocol[Found, Total, Summary]):
    """What a job does with the paired documents."""

    @property
    def zero(self) -> Callable[[], Total]:
        """Totals add with `+=`."""

    @property
    def summary_type(self) -> type[Summary]: ...

    def load(self) -> Callable[[Paired], Found]:
        """What is done with each document, with any models that it needs."""

    def add_up(self, batch: Batch[Found]) -> Total:
        """A total must stay small, so what grows with the corpus is written to a file."""

    def conclude(self, total: Total) -> Summary:
        """From the total of all batches, on one worker, to what the driver gets."""


def pair_documents(
    runner: Runner, inputs: Sequence[Inputs], antecedents: Sequence[LinkFiles] = ()
) -> Pairing:
    """The first input is the key. Each may have files of antecedents."""
    folder, ledger = runner.scratch("pairs"), runner.ledger("Pairing", 0, is_strict=True)
    sides = [Side(str(each), it or LinkFiles()) for each, it in zip_longest(inputs, antecedents)]
    work = sum(each.size for each in inputs) // _LIGHTER
    tasks = [SplitOfSide(n, s) for n, it in enumerate(inputs) for s in runner.splits_for(it, work)]
    steps = [Step("IndexDocuments", index_split, folder)]
    pair = partial(pair_up, sides=sides, folder=folder)
    pairing = runner.run(Flow(tasks, steps, ledger, work, Pairing, conclude=pair, is_followed=True))
    warn_of_all(pairing.remarks)
    return pairing


def evaluate(runner: Runner, pairing: Pairing, measure: Measure[Any, Any, Summary]) -> Summary:
    ledger = runner.ledger("Evaluating", pairing.documents, "doc", is_strict=True)
    steps = [
        Step("ReadPairs", read_pairs, pairing, ledger.progress.advance),
        Step("Evaluate", _measured, measure, load=measure.load),
    ]
    tasks, work = list(pairing.numbers()), pairing.size // _LIGHTER
    sums = measure.summary_type, measure.zero, measure.conclude
    return runner.run(Flow(tasks, steps, ledger, work, *sums))


def _measured(
    batch: Batch[Paired], of_document: Callable[[Paired], Any], measure: Measure[Any, Any, Any]
) -> Batch[object]:
    measured = batch.map(of_document)
    return measured.holding([measure.add_up(measured)])
