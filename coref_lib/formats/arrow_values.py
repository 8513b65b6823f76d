"""Between Arrow and Python values. A column whose values share no type becomes text."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa

from coref_lib.formats.raw_text.rows import as_json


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


Types = Mapping[str, pa.DataType]
_UNFIT = pa.ArrowException, OverflowError, TypeError


def as_cell(value: Any) -> str | None:
    value = as_json(value)
    return (
        value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    )


def _as_text(values: Iterable[Any]) -> pa.Array:
    return pa.array(map(as_cell, values), pa.string())


def _column(rows: Sequence[Mapping[str, Any]], name: str, type: pa.DataType) -> pa.Array:
    values = [row.get(name) for row in rows]
    cells: list[Any] = [getattr(row, "cells", {}).get(name) for row in rows]
    try:
        if all(cells):
            return pa.concat_arrays([column.slice(at, 1) for column, at in cells])
        column = pa.array(values, None if type == pa.null() else type)
    except _UNFIT:
        return _as_text(values)
    return (
        _as_text(values) if "struct<>" in str(column.type) else column
    )  # Parquet has no such type


def table_of(rows: Sequence[Mapping[str, Any]], types: Types) -> pa.Table:
    names = dict.fromkeys([*(name for row in rows for name in row), *types])
    return pa.table({name: _column(rows, name, types.get(name, pa.null())) for name in names})


def shared_schema(schemas: Iterable[pa.Schema], types: Types) -> pa.Schema:
    """With the columns of `types` last."""
    fields: dict[str, pa.Field] = {}
    for field in (field for schema in schemas for field in schema):
        pair = pa.schema([fields.get(field.name, field)]), pa.schema([field])
        try:
            fields[field.name] = pa.unify_schemas(pair, promote_options="permissive").field(0)
        except _UNFIT:
            fields[field.name] = field.with_type(pa.string())
    last = [fields.pop(name, pa.field(name, type)) for name, type in types.items()]
    return pa.schema([*fields.values(), *last])


def fitted_to(table: pa.Table, schema: pa.Schema) -> pa.Table:
    def column(field: pa.Field) -> pa.Array:
        if field.name not in table.column_names:
            return pa.nulls(len(table), field.type)
        if (own := table[field.name]).type == field.type:
            return own
        if pa.types.is_temporal(field.type):
            return own.cast(field.type)
        values = python_values(own)
        return _as_text(values) if field.type == pa.string() else pa.array(values, field.type)

    return pa.table(list(map(column, schema)), schema)
