"""Syntax for the documents that have none."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import apache_beam as beam

from coref_lib.document import Record
from coref_lib.errors import InputError
from coref_lib.parsing.annotation import annotate, is_plainly_not_english, needs_parsing
from pipelines.tally import Tally
from pipelines.transforms.stages import Batch, Stage, Stream, continue_with, each_document, note


def add_syntax(batch: Batch, parser: str | None) -> Iterator[Any]:
    documents = [record.document for record in batch.items]
    if not any(map(needs_parsing, documents)):
        yield batch
        return
    parsed = annotate(documents, parser)
    foreign = [d.id for d in parsed if not isinstance(d, InputError) and is_plainly_not_english(d)]
    if foreign:
        yield note(Tally(Counter(not_english=len(foreign)), not_english=foreign[0]))
    results = iter(parsed)

    def with_syntax(record: Record) -> Record:
        if isinstance(document := next(results), InputError):
            raise document
        return replace(record, document=document)

    yield from each_document(batch, with_syntax)


class AddSyntax(Stage):
    def __init__(self, parser: str | None) -> None:
        super().__init__()
        self._parser = parser

    def expand(self, stream: Stream) -> Stream:
        return continue_with(stream, beam.FlatMap(add_syntax, self._parser))
