"""One file of rows, as Parquet, CSV, TSV or JSON Lines by its name. Workers write its shards."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from xopen import xopen

from coref_lib.formats.files import COMPRESSED, ending
from coref_lib.formats.output.arrow import Types, as_cell, fitted_to, shared_schema, table_of
from coref_lib.formats.raw_text.rows import as_json
from coref_lib.runtime.errors import InputError
from coref_schemas import RECORDS_VERSION
from coref_schemas.records import VERSION_KEY

from ..files import storage

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?[0-9]*[.,]?[0-9]+")


class RowFile(NamedTuple):
    path: str
    types: Types

    @property
    def _ending(self) -> str:
        return ending(self.path).lower()

    @property
    def shard_format(self) -> str:
        return "arrow" if self._ending == ".parquet" else "json"

    def check(self) -> None:
        is_parquet = self.path.lower().endswith(".parquet")
        if not (is_parquet or self._ending in (".jsonl", *_DELIMITERS)):
            endings = (
                ".parquet, .csv, .tsv or .jsonl; the last three may add .gz, .bz2, .xz or .zst"
            )
            raise InputError(f"end this name in {endings}", self.path)

    def write_shard(self, rows: Sequence[Mapping[str, Any]], path: str) -> None:
        with storage.create(path) as file:
            if self.shard_format == "arrow":
                table = table_of(rows, self.types)
                with pa.ipc.new_stream(file, table.schema) as writer:
                    writer.write_table(table)
            else:
                file.writelines(_json_line(row) for row in rows)

    def join(self, shards: list[str], target: str) -> None:
        with storage.create(target) as file:
            if self._ending == ".parquet":
                self._join_parquet(shards, file)
                return
            with _compressing(file, self.path) as stream:
                if self._ending == ".jsonl":
                    stream.writelines(map(storage.read, shards))
                else:
                    stream.writelines(self._csv_lines(shards))

    def _join_parquet(self, shards: list[str], file: BinaryIO) -> None:
        schema = shared_schema(map(_schema_of, shards), self.types)
        schema = schema.with_metadata({VERSION_KEY: str(RECORDS_VERSION)})
        with pq.ParquetWriter(file, schema, compression="zstd") as writer:
            for shard in shards:
                writer.write_table(
                    fitted_to(pa.ipc.open_stream(storage.read(shard)).read_all(), schema)
                )

    def _csv_lines(self, shards: list[str]) -> Iterator[bytes]:
        def line(values: Sequence[Any]) -> bytes:
            buffer, delimiter = io.StringIO(), _DELIMITERS[self._ending]
            writer = csv.writer(buffer, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
            writer.writerow(map(_inert, values))
            return buffer.getvalue().encode()

        found = dict.fromkeys(name for row in rows_in(shards) for name in row)
        names = [*(name for name in found if name not in self.types), *self.types]
        # Without the mark, Excel assumes a local encoding. With ASCII, that does no harm.
        is_ascii = all(storage.read(shard).isascii() for shard in shards)
        yield (b"" if is_ascii else codecs.BOM_UTF8) + line(names)
        for row in rows_in(shards):
            yield line(list(map(row.get, names)))


def _json_line(row: Mapping[str, Any]) -> bytes:
    try:
        line = json.dumps(row, ensure_ascii=False, allow_nan=False, default=as_json)
    except ValueError:  # NaN, which is no JSON
        line = json.dumps(as_json(row), ensure_ascii=False)
    return f"{line}\n".encode()


def rows_in(shards: list[str]) -> Iterator[dict[str, Any]]:
    return (json.loads(line) for shard in shards for line in storage.read(shard).splitlines())


def _schema_of(shard: str) -> pa.Schema:
    with storage.open_file(shard) as file:
        return pa.ipc.open_stream(file).schema


@contextmanager
def _compressing(file: BinaryIO, path: str) -> Iterator[BinaryIO]:
    if suffix := COMPRESSED.search(path):
        with xopen(file, "wb", threads=0, format=suffix[1].lower()) as stream:
            yield stream
    else:
        yield file


def _inert(value: Any) -> Any:
    """A spreadsheet takes a cell that begins with an apostrophe as text."""
    if type(value) in (int, float):
        return value
    cell = as_cell(value) or ""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
