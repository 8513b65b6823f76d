"""What all stages share: batches as their main output, and dead letters beside them."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import replace
from inspect import signature
from typing import Any, get_args, get_type_hints

import apache_beam as beam

from coref_lib.documents.batches import Batch

from ..io.work.failures import recording
from .dead_letters import DeadLetters, ErrorHandler

_REJECTED = "rejected"


class Stage(beam.PTransform):
    """A `DoFn` that yields batches, typed by its annotations."""

    def __init__(self, fn: beam.DoFn, errors: ErrorHandler) -> None:
        super().__init__()
        self._fn, self._errors = fn, errors

    def expand(self, elements: beam.PCollection) -> beam.PCollection:
        takes, gives = _types_of(self._fn)
        beam.coders.registry.register_coder(gives, _BatchCoder)
        guarded = beam.ParDo(_Guarded(self._fn, type(self).__name__, self._errors.failure))
        typed = guarded.with_input_types(takes).with_output_types(gives)
        outputs = elements | "Process" >> typed.with_outputs(_REJECTED, main="batches")
        self._errors.add(outputs[_REJECTED])
        return outputs.batches


class MapFn(beam.DoFn):
    """For a stage with nothing to load: a function that gives a batch, as in `beam.Map`."""

    def __init__(self, function: Callable[..., Batch[Any]], *arguments: object) -> None:
        self.function, self._arguments = function, arguments

    def process(self, element: Any) -> Iterator[Batch[Any]]:
        yield self.function(element, *self._arguments)


def _types_of(fn: beam.DoFn) -> tuple[Any, Any]:
    function = fn.function if isinstance(fn, MapFn) else fn.process
    hints, element = get_type_hints(function), next(iter(signature(function).parameters))
    if not {element, "return"} <= hints.keys():
        raise TypeError(f"{function.__qualname__} must annotate its element and its result")
    gives = hints["return"]
    return hints[element], gives if isinstance(fn, MapFn) else get_args(gives)[0]


class _Guarded(beam.DoFn):
    """Sends rejections to the dead-letter output, and records a failure of the whole job."""

    def __init__(self, fn: beam.DoFn, stage: str, failure: str | None) -> None:
        self._fn, self._stage, self._failure = fn, stage, failure

    def setup(self) -> None:
        with recording(self._failure):
            self._fn.setup()

    def process(self, element: Any) -> Iterator[Any]:
        with recording(self._failure):
            for batch in self._fn.process(element):
                if batch.rejections:
                    name = f"{batch.name}.{self._stage}"
                    yield beam.pvalue.TaggedOutput(_REJECTED, DeadLetters(name, batch.rejections))
                yield replace(batch, rejections=())


class _BatchCoder(beam.coders.Coder):
    """Stages fuse, so no batch is shuffled. But Beam would encode some just to measure them."""

    def encode(self, batch: Batch[Any]) -> bytes:
        return pickle.dumps(batch)

    def decode(self, encoded: bytes) -> Batch[Any]:
        return pickle.loads(encoded)

    def estimate_size(self, batch: Batch[Any]) -> int:
        return len(batch.items) << 16
