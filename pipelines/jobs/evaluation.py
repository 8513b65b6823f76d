"""The two passes of `score`, `analyze` and `nightly`: pairing the documents, and measuring them."""

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

from coref_lib.metrics.measure import Measure, Summary

from ..io.inputs.splits import Inputs
from ..io.pairs.links import LinkFiles
from ..io.pairs.pair_tasks import Pairing, Side, pair_up, read_pairs
from ..io.pairs.references import SplitOfSide, index_split
from ..io.work.progress import warn_of_all
from ..runners.in_process import sum_tallies
from ..runners.runner import Runner, mode_for

_LIGHTER = 8  # a byte to evaluate counts for this many times less work than one to resolve


def pair_documents(
    runner: Runner, inputs: Sequence[Inputs], antecedents: Sequence[LinkFiles] = ()
) -> Pairing:
    """The first input is the key. Each may have files of antecedents."""
    folder, ledger = runner.scratch("pairs"), runner.ledger("Pairing", 0, is_strict=True)
    sides = [Side(str(each), it or LinkFiles()) for each, it in zip_longest(inputs, antecedents)]
    tasks = [SplitOfSide(n, split) for n, each in enumerate(inputs) for split in each.splits]
    work, pair = (
        sum(each.size for each in inputs) // _LIGHTER,
        partial(pair_up, sides=sides, folder=folder),
    )
    if runner.needs_beam(work):
        import apache_beam as beam

        from ..transforms.dead_letters import WriteErrors
        from ..transforms.deal import Deal
        from ..transforms.evaluate import IndexDocuments
        from ..transforms.sums import SendToDriver, SumTallies

        splits, errors = runner.place_for(list[SplitOfSide], tasks), WriteErrors(ledger)
        paired = runner.place_for(Pairing)
        with runner.pipeline(ledger, mode_for(work), is_followed=True) as pipeline:
            (
                pipeline
                | Deal(splits.read, errors)
                | IndexDocuments(folder, errors)
                | SumTallies(ledger)
                | "PairUp" >> beam.Map(errors.guard(pair))
                | SendToDriver(paired)
            )
        pairing = paired.read()
    else:
        indexed = (index_split(task._replace(split=task.split.uncut()), folder) for task in tasks)
        pairing = pair(sum_tallies(indexed, ledger))
    warn_of_all(pairing.remarks)
    return pairing


def evaluate(runner: Runner, pairing: Pairing, measure: Measure[Any, Any, Summary]) -> Summary:
    ledger = runner.ledger("Evaluating", pairing.documents, "doc", is_strict=True)
    if not runner.needs_beam(work := pairing.size // _LIGHTER):
        total, of_document = measure.zero(), measure.load()
        with ledger.progress.shown():
            for task in pairing.numbers():
                measured = read_pairs(task, pairing, ledger.progress.advance).map(of_document)
                ledger.reject(measured.name, measured.rejections)
                total += measure.add_up(measured)
        return measure.conclude(total)
    import apache_beam as beam

    from ..transforms.dead_letters import WriteErrors
    from ..transforms.deal import Deal
    from ..transforms.evaluate import Evaluate, ReadPairs
    from ..transforms.sums import AddUp, SendToDriver

    errors, summary = WriteErrors(ledger), runner.place_for(measure.summary_type)
    with runner.pipeline(ledger, mode_for(work)) as pipeline:
        (
            pipeline
            | Deal(pairing.numbers, errors)
            | ReadPairs(pairing, ledger.progress, errors)
            | Evaluate(measure, errors)
            | beam.CombineGlobally(AddUp(measure.zero))
            | "Conclude" >> beam.Map(errors.guard(measure.conclude))
            | SendToDriver(summary)
        )
    return summary.read()
