"""Raw text as the rows of a Parquet file."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from coref_lib.documents.batches import Rejection
from coref_lib.documents.document import Record
from coref_lib.formats.files import COMPRESSED, Columns, Piece
from coref_lib.formats.raw_text.rows import TypedRow, missing_column, name_in, record_of
from coref_lib.runtime.errors import InputError

# A piece that begins inside a row group must decode its way there, so a group gets only a few.
_PIECES_OF_A_GROUP = 16


def in_microseconds(type: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(type):
        return pa.struct([field.with_type(in_microseconds(field.type)) for field in type])
    if pa.types.is_list(type):
        return pa.list_(type.value_field.with_type(in_microseconds(type.value_type)))
    if getattr(type, "unit", None) != "ns":
        return type
    if pa.types.is_timestamp(type):
        return pa.timestamp("us", type.tz)
    return pa.duration("us") if pa.types.is_duration(type) else pa.time64("us")


def python_values(column: pa.Array) -> list[Any]:
    """A time beyond Python's is text."""
    column = column.cast(in_microseconds(column.type), safe=False)
    with suppress(OverflowError, ValueError):
        return column.to_pylist()
    return list(map(_python_value, column))


def _python_value(cell: pa.Scalar) -> Any:
    with suppress(OverflowError, ValueError):
        return cell.as_py()
    if isinstance(cell, pa.StructScalar):
        return {name: _python_value(part) for name, part in cell.items()}
    if isinstance(cell, pa.ListScalar):
        return list(map(_python_value, cell.values))
    if pa.types.is_temporal(cell.type) and abs(cell.value) >= 2 ** (cell.type.bit_width - 1) - 1:
        return "infinity" if cell.value > 0 else "-infinity"  # as DuckDB and PostgreSQL store it
    return cell.cast(pa.string()).as_py()


def _parquet(file: Any, path: str, unit_of_int96: str = "us") -> Any:
    try:
        return pq.ParquetFile(
            file,
            buffer_size=1 << 20,
            page_checksum_verification=True,
            coerce_int96_timestamp_unit=unit_of_int96,
        )
    except (pa.ArrowException, OSError) as error:
        fault = "must be decompressed" if COMPRESSED.search(path) else "is damaged or cut short"
        raise InputError(f"this Parquet file {fault}", path) from error


def row_ranges(file: BinaryIO, path: str, target: int) -> Iterator[tuple[int, int, int]]:
    """The first row, the end and the size in bytes of pieces of about the target size."""
    metadata, first = _parquet(file, path).metadata, 0
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        pieces = min(-(-group.total_byte_size // target), _PIECES_OF_A_GROUP)
        step, end = max(-(-group.num_rows // max(pieces, 1)), 1), first + group.num_rows
        for start in range(first, end, step):
            yield start, min(start + step, end), group.total_byte_size // max(pieces, 1)
        first = end


def _typed_rows(batch: Any) -> Iterator[TypedRow]:

    columns = dict(zip(batch.schema.names, batch.columns, strict=True))
    for at, values in enumerate(zip(*map(python_values, columns.values()), strict=True)):
        row = TypedRow(zip(columns, values, strict=True))
        row.cells = {name: (column, at) for name, column in columns.items()}
        yield row


def _batches(table: Any, in_nanoseconds: Any, group: int) -> Iterator[Any]:
    """INT96 holds any year to the nanosecond, and no type of Arrow's does both.

    Spark writes far years, so we keep nanoseconds only where there are some and the years fit.
    """
    batches = table.iter_batches(256, [group])
    if in_nanoseconds is None:
        yield from batches
        return
    for batch, finer in zip(batches, in_nanoseconds.iter_batches(256, [group]), strict=True):
        do_years_fit = finer.cast(batch.schema, safe=False).equals(batch)
        yield finer if do_years_fit and not batch.cast(finer.schema).equals(finer) else batch


def _rows(file: BinaryIO, piece: Piece, columns: Columns) -> Iterator[tuple[int, dict[str, Any]]]:
    table, first = _parquet(file, piece.path), 0
    if columns.text not in (present := table.schema_arrow.names):
        raise InputError(missing_column(columns.text, columns.text_flag, present))
    has_int96 = any(leaf.physical_type == "INT96" for leaf in table.schema)
    in_nanoseconds = _parquet(file, piece.path, "ns") if has_int96 else None
    end = table.metadata.num_rows if piece.end is None else piece.end
    for group in range(table.num_row_groups):
        at, first = first, first + table.metadata.row_group(group).num_rows
        for batch in _batches(table, in_nanoseconds, group) if first > piece.start else ():
            if at >= end:
                return
            skipped = min(max(piece.start - at, 0), len(batch))
            yield from enumerate(_typed_rows(batch[skipped : end - at]), at + skipped + 1)
            at += len(batch)


def read_rows(file: BinaryIO, piece: Piece) -> Iterator[Record | Rejection]:
    """A rejection gives the number of its row, from 1, as its line."""
    assert piece.columns is not None
    try:
        for number, row in _rows(file, piece, piece.columns):
            try:
                yield record_of(row, piece.columns, partial(piece.default_name, number), piece.path)
            except Exception as error:
                yield Rejection.of(error, piece.path, number, name_in(row, piece.columns))
    except InputError:
        raise
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise InputError(f"this Parquet file cannot be read: {error}", piece.path) from error
