"""The two passes of `score`, `analyze` and `nightly`: pairing the documents, and measuring them."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

from coref_lib.documents.batches import Step

from ..flows import Flow, Outcome
from ..io.inputs.finding import Inputs
from ..io.pairs.pair_tasks import Pairing, Side, pair_up, read_pairs
from ..io.pairs.references import LinkFiles, SplitOfSide, index_split
from ..io.work.progress import warn_of_all
from ..runners.runner import Runner

_LIGHTER = 8  # a byte to evaluate counts for this many times less work than one to resolve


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


def evaluate(
    runner: Runner,
    pairing: Pairing,
    measure: Step,
    zero: Callable[[], Any],
    conclude: Callable[[Any], Outcome],
    gives: type[Outcome],
) -> Outcome:
    """`measure` turns pairs into totals. These stay small: what grows goes through files."""
    ledger = runner.ledger("Evaluating", pairing.documents, "doc", is_strict=True)
    steps = [Step("ReadPairs", read_pairs, pairing, ledger.progress.advance), measure]
    tasks, work = list(pairing.numbers()), pairing.size // _LIGHTER
    return runner.run(Flow(tasks, steps, ledger, work, gives, zero, conclude))
