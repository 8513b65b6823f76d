"""Changes of weights as Arrow files. Only their places are shuffled."""

from typing import NamedTuple

import pyarrow as pa

from coref_lib.learning.mixing import Change
from coref_schemas.records import CHANGES

from ..files import storage


class StoredChange(NamedTuple):
    path: str
    part: int

    def read(self) -> Change:
        with storage.open_file(self.path) as file:
            return Change.from_arrow(
                *pa.ipc.open_file(file).get_batch_with_custom_metadata(self.part)
            )


def store_changes(parts: list[Change], path: str) -> list[StoredChange]:
    with storage.create(path) as file, pa.ipc.new_file(file, CHANGES) as writer:
        for part in parts:
            writer.write_batch(*part.to_arrow())
    return [StoredChange(path, number) for number in range(len(parts))]
