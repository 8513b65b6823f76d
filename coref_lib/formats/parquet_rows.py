"""Raw text as the rows of a Parquet file."""

from collections.abc import Iterator
from functools import partial
from typing import Any, BinaryIO

from coref_lib.documents.document import Record
from coref_lib.documents.rejections import Rejection
from coref_lib.formats.pieces import Piece
from coref_lib.formats.rows import TypedRow, missing_column, name_in, record_of
from coref_lib.runtime.errors import InputError

# A piece that begins inside a row group must decode its way there, so a group gets only a few.
_PIECES_OF_A_GROUP = 16


def is_parquet(opening: bytes) -> bool:
    return opening.startswith(b"PAR1")


def _parquet(file: Any, path: str) -> Any:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        return pq.ParquetFile(file, buffer_size=1 << 20, page_checksum_verification=True)
    except (pa.ArrowException, OSError) as error:
        raise InputError("this Parquet file is damaged or cut short", path) from error


def row_ranges(file: BinaryIO, path: str, target: int) -> Iterator[tuple[int, int, int]]:
    """The first row, the end and the size in bytes of pieces of about the target size."""
    metadata, first = _parquet(file, path).metadata, 0
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        pieces = min(-(-group.total_byte_size // target), _PIECES_OF_A_GROUP)
        step, end = max(-(-group.num_rows // max(pieces, 1)), 1), first + group.num_rows
        for start in range(first, end, step):
            yield start, min(start + step, end), group.total_byte_size // max(pieces, 1)
        first = end


def _in_microseconds(batch: Any) -> Any:
    """Python's times have no nanoseconds."""
    import pyarrow as pa

    def coarser(type: Any) -> Any:
        if pa.types.is_struct(type):
            return pa.struct([field.with_type(coarser(field.type)) for field in type])
        if pa.types.is_list(type):
            return pa.list_(coarser(type.value_type))
        if getattr(type, "unit", None) != "ns":
            return type
        if pa.types.is_timestamp(type):
            return pa.timestamp("us", type.tz)
        return pa.duration("us") if pa.types.is_duration(type) else pa.time64("us")

    return batch.cast(pa.schema(list(coarser(pa.struct(batch.schema)))), safe=False)


def _typed_rows(batch: Any) -> Iterator[TypedRow]:
    columns = list(zip(batch.schema.names, batch.columns, strict=True))
    for at, row in enumerate(map(TypedRow, _in_microseconds(batch).to_pylist())):
        row.cells = {name: (column, at) for name, column in columns}
        yield row


def _rows(file: BinaryIO, piece: Piece, column: str) -> Iterator[tuple[int, dict[str, Any]]]:
    table, first = _parquet(file, piece.path), 0
    if column not in table.schema_arrow.names:
        raise InputError(missing_column(column, "--text-column", table.schema_arrow.names))
    end = table.metadata.num_rows if piece.end is None else piece.end
    for group in range(table.num_row_groups):
        at, first = first, first + table.metadata.row_group(group).num_rows
        for batch in table.iter_batches(256, [group]) if first > piece.start else ():
            if at >= end:
                return
            skipped = min(max(piece.start - at, 0), len(batch))
            yield from enumerate(_typed_rows(batch[skipped : end - at]), at + skipped + 1)
            at += len(batch)


def read_rows(file: BinaryIO, piece: Piece) -> Iterator[Record | Rejection]:
    """A rejection gives the number of its row, from 1, as its line."""
    import pyarrow as pa

    assert piece.columns is not None
    try:
        for number, row in _rows(file, piece, piece.columns.text):
            try:
                yield record_of(row, piece.columns, partial(piece.default_name, number), piece.path)
            except Exception as error:
                yield Rejection.of(error, piece.path, number, name_in(row, piece.columns))
    except InputError:
        raise
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise InputError(f"this Parquet file cannot be read: {error}", piece.path) from error
