"""Syntax for the documents that have none."""

from collections.abc import Iterator

import apache_beam as beam

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.syntax.parser import add_syntax

from ..io.inputs.parser_files import parser_named
from .dead_letters import ErrorHandler
from .stage import Stage


class AddSyntax(Stage):
    def __init__(self, parser: str | None, errors: ErrorHandler) -> None:
        super().__init__(_AddSyntaxFn(parser), errors)


class _AddSyntaxFn(beam.DoFn):
    def __init__(self, parser: str | None) -> None:
        self._name = parser

    def setup(self) -> None:
        self._parser = parser_named(self._name)  # it loads at the first document that needs it

    def process(self, batch: Batch[Record]) -> Iterator[Batch[Record]]:
        yield add_syntax(batch, self._parser)
