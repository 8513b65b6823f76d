"""A system's antecedent decisions: as cort's tab-separated lines, or as records with scores."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from coref_lib.documents.document import Link, Record, Span
from coref_lib.formats.annotated.conll_rows import parse_header
from coref_lib.formats.files import Utf8File, decode
from coref_lib.formats.output.conll import header
from coref_lib.runtime.errors import InputError, quoted

if TYPE_CHECKING:
    import pyarrow as pa

_SPAN = r"\( *([0-9]{1,9}) *, *([0-9]{1,9}) *\)"
_LINE = re.compile(rf'"?([^\t]+?)"? *\t\s*"?{_SPAN}"?\s+"?{_SPAN}"?')
_parse_header = lru_cache(maxsize=1)(parse_header)


def parse_line(line: str) -> tuple[tuple[str, int | None], Link]:
    match = _LINE.fullmatch(line) if len(line) < 10_000 else None
    if match is None:
        expected = "a document, (first, last) of the anaphor and of its antecedent, between tabs"
        raise InputError(f"expected {expected}, found {quoted(line)}")
    a, b, c, d = map(int, match.groups()[1:])
    return _parse_header(match[1]), Link(Span(a, b + 1), Span(c, d + 1))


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
    from coref_schemas.records import ANTECEDENTS, from_rows

    rows = [
        (record.document.id, *anaphor[:2], *(antecedent or (None, None))[:2], score)
        for record in records
        for anaphor, antecedent, score in record.coreference.links or ()
    ]
    return from_rows(rows, ANTECEDENTS)


def links_in_lines(content: Utf8File) -> Iterator[tuple[tuple[str, int | None], Link]]:
    for number, (_, data) in enumerate(content.cut(re.compile(rb"\n")), 1):
        try:
            if line := decode(data).strip():
                yield parse_line(line)
        except InputError as error:
            raise InputError(error.cause, content.path, number) from None


def links_in_table(table: "pa.Table") -> Iterator[tuple[tuple[str, int | None], Link]]:
    for batch in table.to_batches(10_000):
        for name, a, b, c, d, score in zip(*batch.to_pydict().values(), strict=True):
            yield (name, None), Link(Span(a, b), None if c is None else Span(c, d), score)
