"""Any step as a named, typed stage: batches are its main output, with dead letters beside them."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from inspect import signature
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

import apache_beam as beam
from apache_beam.utils.shared import Shared

from coref_lib.documents.batches import Batch, Rejection, Step

from ..io.work.failures import recording
from ..io.work.ledger import Ledger

_REJECTED = "rejected"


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


class Stage(beam.PTransform):
    """Without `errors`, what it rejects stays in its batches."""

    def __init__(self, step: Step, errors: ErrorHandler | None, failure: str | None = None) -> None:
        super().__init__(step.name)
        self._step = step
        self._errors = errors
        self._failure = errors.failure if errors else failure

    def expand(self, elements: beam.PCollection) -> beam.PCollection:
        takes, gives = element_types(self._step)
        beam.coders.registry.register_coder(gives, _BatchCoder)
        process = beam.ParDo(_StepFn(self._step, self._failure, self._errors is not None))
        typed = process.with_input_types(takes).with_output_types(gives)
        outputs = elements | "Process" >> typed.with_outputs(_REJECTED, main="batches")
        if self._errors:
            self._errors.add(outputs[_REJECTED])
        return outputs.batches


def element_types(step: Step) -> tuple[Any, Any]:
    """Of what it takes, and of the batches that it gives."""
    hints, element = get_type_hints(step.function), next(iter(signature(step.function).parameters))
    if not {element, "return"} <= hints.keys():
        raise TypeError(f"{step.function.__qualname__} must annotate its element and its result")
    gives = hints["return"]
    return hints[element], get_args(gives)[0] if get_origin(gives) is Iterator else gives


class _StepFn(beam.DoFn):
    def __init__(self, step: Step, failure: str | None, has_dead_letters: bool) -> None:
        self._step, self._failure, self._has_dead_letters = step, failure, has_dead_letters
        self._shared = Shared()  # one model for all threads of a process

    def setup(self) -> None:
        with recording(self._failure):
            self._loaded = self._step.load and self._shared.acquire(self._step.load)

    def process(self, element: Any) -> Iterator[Any]:
        with recording(self._failure):
            for batch in self._step.apply(element, self._loaded):
                if batch.rejections and self._has_dead_letters:
                    letters = DeadLetters(f"{batch.name}.{self._step.name}", batch.rejections)
                    yield beam.pvalue.TaggedOutput(_REJECTED, letters)
                    batch = replace(batch, rejections=())
                yield batch


class _BatchCoder(beam.coders.Coder):
    """Stages fuse, so no batch is shuffled. But Beam would encode some just to measure them."""

    def encode(self, batch: Batch[Any]) -> bytes:
        return pickle.dumps(batch)

    def decode(self, encoded: bytes) -> Batch[Any]:
        return pickle.loads(encoded)

    def estimate_size(self, batch: Batch[Any]) -> int:
        return len(batch.items) << 16
