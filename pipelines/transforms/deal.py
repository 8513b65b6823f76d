"""Spreading tasks over the workers."""

from collections.abc import Callable, Iterable
from typing import Any

import apache_beam as beam

from .dead_letters import ErrorHandler


class Deal(beam.PTransform):
    """Lists tasks on a worker and deals them out, at the start or after one element has come."""

    def __init__(self, tasks: Callable[[], Iterable[Any]], errors: ErrorHandler) -> None:
        super().__init__()
        self._numbered = errors.guard(lambda _: list(enumerate(tasks())))

    def expand(self, start: Any) -> beam.PCollection:
        if not isinstance(start, beam.PCollection):
            start |= beam.Impulse()
        # Beam's Reshuffle draws random keys, which can leave one of two workers with all the work.
        numbered = start | "List" >> beam.FlatMap(self._numbered).with_output_types(tuple[int, Any])
        return numbered | beam.GroupByKey() | "Tasks" >> beam.FlatMapTuple(lambda _, tasks: tasks)
