"""A shuffle through scratch files, since the local runner would hold one in the driver's memory.

Each task writes one file with a part for every bucket, and each later task reads one part of all.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa
from xxhash import xxh3_64_intdigest

from ..files import storage

_SCHEMA = pa.schema([("values", pa.large_string())])  # as one JSON list


class Buckets(NamedTuple):
    folder: str
    number: int

    def of(self, key: str) -> int:
        return xxh3_64_intdigest(key.encode(errors="replace")) % self.number

    def write(self, task: str, values: Iterable[tuple[int, Any]]) -> list[int]:
        """Each is given with its bucket. Returns how many each bucket got."""
        parts: list[list[Any]] = [[] for _ in range(self.number)]
        for bucket, value in values:
            parts[bucket].append(value)
        path = storage.join(self.folder, task)
        with storage.create(path) as file, pa.ipc.new_file(file, _SCHEMA) as writer:
            for part in parts:
                writer.write_batch(pa.record_batch([[json.dumps(part)]], _SCHEMA))
        return list(map(len, parts))

    def read(self, bucket: int, share: int = 0, shares: int = 1) -> Iterator[Any]:
        """Several tasks may share a large one."""
        for path in storage.whole_files_in(self.folder)[share::shares]:
            with storage.open_file(path) as file:
                part = pa.ipc.open_file(file).get_batch(bucket)[0][0].as_py()
            yield from json.loads(part)
