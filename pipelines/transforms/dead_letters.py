"""Where the stages' dead letters go, and how a worker's failure reaches the driver."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import apache_beam as beam

from coref_lib.documents.rejections import Rejection

from ..io.work.failures import recording
from ..io.work.ledger import Ledger


class DeadLetters(NamedTuple):
    """What one stage rejected of one batch."""

    name: str
    rejections: Sequence[Rejection]


class ErrorHandler:
    """Collects each stage's dead-letter output, for a pipeline to use as it likes."""

    failure: str | None = None  # the path at which a worker records why it failed the job

    def __init__(self) -> None:
        self.outputs: list[beam.PCollection[DeadLetters]] = []

    def add(self, dead_letters: beam.PCollection[DeadLetters]) -> None:
        self.outputs.append(dead_letters)

    def guard(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """For a plain `Map`, so that its failure is recorded as a stage's is."""
        failure = self.failure

        def guarded(*arguments: Any) -> Any:
            with recording(failure):
                return function(*arguments)

        return guarded


class WriteErrors(ErrorHandler):
    """Writes dead letters at once. A `Flatten` would hold them back until the pass had ended."""

    def __init__(self, ledger: Ledger) -> None:
        self.failure, self._ledger = ledger.failure, ledger

    def add(self, dead_letters: beam.PCollection[DeadLetters]) -> None:
        dead_letters | "WriteDeadLetters" >> beam.Map(self.guard(_write), self._ledger)


def _write(letters: DeadLetters, ledger: Ledger) -> None:
    beam.metrics.Metrics.counter("coref", "rejections").inc(len(letters.rejections))
    ledger.reject(*letters)
