"""Adding up what the stages counted."""

import operator
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import apache_beam as beam

from coref_lib.documents.batches import Batch
from coref_lib.documents.tally import Tally

from ..io.files.values import StoredValue
from ..io.work.ledger import Ledger
from .dead_letters import WriteErrors

# Beam's name for each count, which a runner's console shows while the job goes on.
COUNTERS = {"documents": "documents", "tokens": "words", "mentions": "mentions", "arcs": "arcs"}


class AddUp(beam.CombineFn):
    """Sums values that have a zero and `+=`."""

    def __init__(self, zero: Callable[[], Any]) -> None:
        self._zero = zero

    def create_accumulator(self) -> Any:
        return self._zero()

    def add_input(self, total: Any, value: Any) -> Any:
        total += value
        return total

    def merge_accumulators(self, totals: Iterable[Any]) -> Any:
        return reduce(operator.iadd, totals, self._zero())

    def extract_output(self, total: Any) -> Any:
        return total


class SumTallies(beam.PTransform):
    """The end of a pass: it signs each batch off, and gives the one tally of them all."""

    def __init__(self, ledger: Ledger) -> None:
        super().__init__()
        self._ledger = ledger

    def expand(self, batches: beam.PCollection) -> beam.PCollection[Tally]:
        sign_off = beam.Map(WriteErrors(self._ledger).guard(_sign_off), self._ledger)
        return batches | "SignOff" >> sign_off | beam.CombineGlobally(AddUp(Tally))


def _sign_off(batch: Batch[Any], ledger: Ledger) -> Tally:
    for counter, name in COUNTERS.items():
        beam.metrics.Metrics.counter("coref", counter).inc(batch.tally.counts[name])
    beam.metrics.Metrics.counter("coref", "rejections").inc(0)  # shown even if there are none
    return ledger.sign_off(batch)


class SendToDriver(beam.PTransform):
    """Stores a pipeline's one result where the driver can read it."""

    def __init__(self, place: StoredValue[Any]) -> None:
        super().__init__()
        self._place = place

    def expand(self, result: beam.PCollection) -> beam.PCollection:
        return result | "Write" >> beam.Map(lambda value, place: place.write(value), self._place)
