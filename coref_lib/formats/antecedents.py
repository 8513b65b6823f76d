"""A system's antecedent decisions: as cort's tab-separated lines, or as records with scores."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from coref_lib.document import Record, Span
from coref_lib.formats.conll import header

if TYPE_CHECKING:
    import pyarrow as pa


def _inclusive(span: Span) -> str:
    return f"({span.start}, {span.end - 1})"


def antecedent_lines(record: Record) -> str:
    name = header(record.document)
    return "".join(
        f"{name}\t{_inclusive(anaphor)}\t{_inclusive(antecedent)}\n"
        for anaphor, antecedent, _ in record.coreference.links or ()
        if antecedent is not None
    )


def antecedents_table(records: Iterable[Record]) -> "pa.Table":
    import pyarrow as pa

    from schemas.records import ANTECEDENTS

    rows = [
        (record.document.id, *anaphor[:2], *(antecedent or (None, None))[:2], score)
        for record in records
        for anaphor, antecedent, score in record.coreference.links or ()
    ]
    if not rows:
        return ANTECEDENTS.empty_table()
    return pa.Table.from_arrays(list(zip(*rows, strict=True)), schema=ANTECEDENTS)
