"""Putting corpus entities' ids into shards that were written before the corpus was linked.

Until then each entity has its summary's id. A bearer's own id stays, so twice does no harm.
"""

import io
import json
import re
from collections.abc import Iterable, Mapping

import pyarrow as pa
import pyarrow.parquet as pq

from ..files import storage
from ..files.tables import write_table

# Inside a string of JSON, these quotation marks would be escaped.
_STRING = r'"(?:[^"\\]|\\.)*"'
_ONE = re.compile(rb'("corpus_entity": ?)"(ce-[0-9a-f]+)"')
_SEVERAL = re.compile(rf'"corpus_entities": (\[{_STRING}(?:, {_STRING})*\])'.encode())


def put_ids(shard: str, bearers: Mapping[str, str]) -> None:
    data = storage.read(shard)
    if shard.endswith(".parquet"):
        write_table(_in_table(pq.read_table(pa.BufferReader(data)), bearers), shard)
    elif data[:1] == b"\xff":  # the mark of a stream of Arrow's
        table, file = _in_table(pa.ipc.open_stream(data).read_all(), bearers), io.BytesIO()
        with pa.ipc.new_stream(file, table.schema) as writer:
            writer.write_table(table)
        storage.write(shard, file.getvalue())
    else:
        storage.write(shard, _in_json(data, bearers))


def _each_once(ids: Iterable[str], bearers: Mapping[str, str]) -> list[str]:
    return list(dict.fromkeys(bearers.get(id, id) for id in ids))


def _written(value: object) -> bytes:
    """A user's id may go into the script of a page."""
    return json.dumps(value).replace("<", r"\u003c").encode()


def _in_json(data: bytes, bearers: Mapping[str, str]) -> bytes:
    def one(found: re.Match[bytes]) -> bytes:
        bearer = bearers.get(found[2].decode())
        return found[1] + _written(bearer) if bearer else found[0]

    def several(found: re.Match[bytes]) -> bytes:
        return b'"corpus_entities": ' + _written(_each_once(json.loads(found[1]), bearers))

    return _SEVERAL.sub(several, _ONE.sub(one, data))


def _in_table(table: pa.Table, bearers: Mapping[str, str]) -> pa.Table:
    def changed(name: str, column: pa.Array) -> pa.Array:
        type = column.type
        if name == "corpus_entity" and type == pa.string():
            return pa.array([bearers.get(id, id) for id in column.to_pylist()], type)
        if name == "corpus_entities" and type == pa.list_(pa.string()):
            return pa.array([ids and _each_once(ids, bearers) for ids in column.to_pylist()], type)
        if name == "entities" and pa.types.is_list(type) and pa.types.is_struct(type.value_type):
            fields = list(type.value_type)
            parts = map(changed, (field.name for field in fields), column.values.flatten())
            entities = pa.StructArray.from_arrays(list(parts), fields=fields)
            return pa.ListArray.from_arrays(column.offsets, entities, type, mask=column.is_null())
        return column

    columns = (column.combine_chunks() for column in table.columns)
    return pa.table(list(map(changed, table.column_names, columns)), table.schema)
