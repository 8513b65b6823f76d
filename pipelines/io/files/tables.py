"""Parquet files."""

import pyarrow as pa
import pyarrow.parquet as pq

from coref_lib.runtime.errors import InputError
from coref_lib.runtime.stored_files import require_version
from coref_schemas import RECORDS_VERSION
from coref_schemas.records import VERSION_KEY

from . import storage


def write_table(table: pa.Table, path: str) -> None:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", write_page_checksum=True)
    storage.write(path, sink.getvalue().to_pybytes())


def read_table(path: str, schema: pa.Schema, columns: list[str] | None = None) -> pa.Table:
    try:
        file = pq.ParquetFile(pa.BufferReader(storage.read(path)), page_checksum_verification=True)
        version = int((file.schema_arrow.metadata or {})[VERSION_KEY])
        require_version(version, RECORDS_VERSION, "this file of records", path)
        if file.schema_arrow.names != schema.names:
            raise KeyError(path)
        return file.read(columns, use_threads=False)
    except (pa.ArrowException, OSError, KeyError) as error:
        raise InputError("these are not the records expected, or they are damaged", path) from error


def join_tables(shards: list[str], target: str, schema: pa.Schema) -> None:
    with storage.create(target) as file, pq.ParquetWriter(file, schema) as writer:
        for shard in shards:
            writer.write_table(read_table(shard, schema))
