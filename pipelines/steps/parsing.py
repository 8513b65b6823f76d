"""Syntax for the documents that have none."""

from collections import Counter
from dataclasses import replace

from coref_lib.document import Record
from coref_lib.errors import InputError
from coref_lib.parsing.annotation import annotate, is_plainly_not_english, needs_parsing
from pipelines.steps.batches import Batch, each_document
from pipelines.tally import Tally


def add_syntax(batch: Batch, parser: str | None) -> Batch:
    documents = [record.document for record in batch.items]
    if not any(map(needs_parsing, documents)):
        return batch
    parsed = annotate(documents, parser)
    foreign = [d.id for d in parsed if not isinstance(d, InputError) and is_plainly_not_english(d)]
    if foreign:
        batch = batch.noting(Tally(Counter(not_english=len(foreign)), not_english=foreign[0]))
    results = iter(parsed)

    def with_syntax(record: Record) -> Record:
        if isinstance(document := next(results), InputError):
            raise document
        return replace(record, document=document)

    return each_document(batch, with_syntax)
