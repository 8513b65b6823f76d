"""Pairing a key with responses by reference, so that no document crosses a shuffle."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, BinaryIO, NamedTuple

from coref_lib.document import Record, Source, document_id
from coref_lib.errors import InputError, quoted
from coref_lib.formats import FORMATS
from coref_lib.formats.raw import RawDocument
from pipelines import decoding, storage
from pipelines.inputs import Piece, Split
from pipelines.links import StoredLinks
from pipelines.reading import Rejection, locate
from pipelines.tally import Tally


class Reference(NamedTuple):
    """Where one document is. References sort in input order."""

    order: tuple[int, int, int]
    name: str
    part: int | None
    path: str
    readable_at: str  # the path, or a plain copy of a compressed file
    format: str | None  # None for prepared records, where `offset` is a row
    offset: int
    size: int
    declarations: str = ""
    links: StoredLinks | None = None

    @property
    def id(self) -> str:
        return document_id(self.name, self.part)

    def error(self, cause: str, line: int | None = None) -> InputError:
        if self.format is None:
            return InputError(cause, self.path)
        before = decoding.lines_before(self.readable_at, self.offset)
        return InputError(cause, self.path, before + (line or 1))


def index_split(split: Split, scratch: str) -> Tally:
    tally = Tally()
    for number, piece in enumerate(split.pieces):
        order = split.number, number
        if piece.kind == "records":
            tally.products += _index_records(piece.path, order)
            continue
        for found in _index_text(piece, order, storage.join(scratch, f"{split.number}-{number}")):
            (tally.rejections if isinstance(found, Rejection) else tally.products).append(found)
    tally.counts = Counter(documents=len(tally.products))
    return tally


def _index_text(piece: Piece, order: tuple[int, int], copy: str) -> Iterator[Any]:
    with ExitStack() as stack:
        spool, readable_at = None, None
        for located in locate(piece):
            if isinstance(located, Rejection):
                yield located
                continue
            if readable_at is None:
                readable_at = piece.path if decoding.is_plain(piece.path) else copy
                spool = stack.enter_context(storage.create(copy)) if readable_at == copy else None
            if spool is not None:
                spool.write(located.data)
            format, offset = located.file.format, located.offset
            try:
                raw = located.raw()
                name, part = format.identify(raw)
            except InputError as error:
                yield located.reject(error)
                continue
            place = piece.path, readable_at, format.name, offset, len(located.data)
            yield Reference((*order, offset), name, part, *place, raw.declarations)


def _index_records(path: str, order: tuple[int, int]) -> list[Reference]:
    from pipelines.tables import read_table
    from schemas.records import DOCUMENTS

    table = read_table(path, DOCUMENTS, ["name", "part", "source_text"])
    return [
        Reference(
            (*order, n), row["name"], row["part"], path, path, None, n, len(row["source_text"])
        )
        for n, row in enumerate(table.to_pylist())
    ]


def require_distinct(references: list[Reference]) -> None:
    seen: dict[str, Reference] = {}
    for reference in references:
        if (first := seen.setdefault(reference.id, reference)) is not reference:
            place = first.error("")
            where = place.path if place.line is None else f"{place.path}:{place.line}"
            raise reference.error(f"the document {quoted(reference.id)} is also at {where}")


class Reader:
    """Reads references, keeping the latest file open."""

    def __init__(self, is_key: bool) -> None:
        self._is_key = is_key
        self._path: str | None = None
        self._file: BinaryIO | None = None
        self._table: Any = None

    def read(self, reference: Reference) -> Record:
        record = self._read(reference)
        if reference.links is None:
            return record
        return replace(
            record, coreference=replace(record.coreference, links=reference.links.read())
        )

    def _read(self, reference: Reference) -> Record:
        if reference.readable_at != self._path:
            self.close()
            self._path = reference.readable_at
        if reference.format is None:
            return self._read_row(reference)
        self._file = self._file or storage.open_file(reference.readable_at)
        self._file.seek(reference.offset)
        try:
            text = decoding.decode(self._file.read(reference.size))
            raw = RawDocument(text, lambda: reference.name, reference.declarations, self._is_key)
            parsed = FORMATS[reference.format].parse(raw)
        except InputError as error:
            raise reference.error(error.cause, error.line) from None
        return Record(*parsed, Source(reference.path, reference.format, text))

    def _read_row(self, reference: Reference) -> Record:
        from coref_lib.formats.arrow import records_in
        from pipelines.tables import read_table
        from schemas.records import DOCUMENTS

        if self._table is None:
            self._table = read_table(reference.path, DOCUMENTS)
        return next(records_in(self._table.slice(reference.offset, 1)))

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
        self._path = self._file = self._table = None
