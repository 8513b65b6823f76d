"""Arrow's values as Python's, whose times have no nanoseconds and only the years 1 to 9999."""

from contextlib import suppress
from typing import Any

import pyarrow as pa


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
