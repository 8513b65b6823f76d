"""Rows of any shape as Arrow. A column whose values share no type becomes text."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from coref_lib.formats.raw_text.parquet import python_values
from coref_lib.formats.raw_text.rows import as_json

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
        if cells and all(cells):
            return pa.concat_arrays([column.slice(at, 1) for column, at in cells])
        column = pa.array(values, None if type == pa.null() else type)
    except _UNFIT:
        return _as_text(values)
    # Parquet has no empty struct.
    return _as_text(values) if "struct<>" in str(column.type) else column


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
