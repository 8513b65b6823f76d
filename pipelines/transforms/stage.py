"""What all stages share: batches as their main output, and dead letters beside them."""

import pickle
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, get_args, get_type_hints

import apache_beam as beam

from coref_lib.documents.batches import Batch

from ..io.work.failures import recording
from .errors import DeadLetters, ErrorHandler

_REJECTED = "rejected"


class Stage(beam.PTransform):
    """A `DoFn` that yields batches, typed by the annotations of its `process`."""

    def __init__(self, fn: beam.DoFn, errors: ErrorHandler) -> None:
        super().__init__()
        self._fn, self._errors = fn, errors

    def expand(self, elements: beam.PCollection) -> beam.PCollection:
        takes, yields = get_type_hints(self._fn.process).values()
        (gives,) = get_args(yields)
        beam.coders.registry.register_coder(gives, _BatchCoder)
        guarded = beam.ParDo(_Guarded(self._fn, self._errors.failure))
        typed = guarded.with_input_types(takes).with_output_types(gives)
        outputs = elements | "Process" >> typed.with_outputs(_REJECTED, main="batches")
        self._errors.add(outputs[_REJECTED])
        return outputs.batches


class _Guarded(beam.DoFn):
    def __init__(self, fn: beam.DoFn, failure: str | None) -> None:
        self._fn, self._failure = fn, failure

    def setup(self) -> None:
        with recording(self._failure):
            self._fn.setup()

    def process(self, element: Any) -> Iterator[Any]:
        with recording(self._failure):
            for batch in self._fn.process(element):
                if batch.rejections:
                    name = f"{batch.name}.{type(self._fn).__name__}"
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
