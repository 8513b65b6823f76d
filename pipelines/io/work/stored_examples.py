"""A corpus as Arrow examples in a job's scratch folder, and the shards that are drawn from it."""

from collections.abc import Iterator
from itertools import groupby, starmap
from typing import Any, NamedTuple

import pyarrow as pa

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.features.preparation import Prepared
from coref_lib.learning.examples import Labelled, examples_table, label_examples
from coref_lib.learning.sharding import Fold, assign_shards
from coref_lib.learning.treebanks import TreebankDocument, label_syntax, treebank_table
from coref_lib.runtime.stored_files import fingerprint
from coref_schemas.model_settings import ModelSettings

from ..files import storage
from ..files.json_values import read_value, values_in, write_value


class StoredExample(NamedTuple):
    identity: str
    cost: int  # of learning from it, in arcs or in words
    file: str
    row: int


class Shard(NamedTuple):
    number: int
    members: str  # the path of a list of stored examples

    @property
    def name(self) -> str:
        return f"shard-{self.number:05d}"

    def rows(self) -> pa.RecordBatch:
        members, rows = read_value(self.members, list[StoredExample]), {}
        for path, in_file in groupby(
            sorted(members, key=lambda it: it[2:]), key=lambda it: it.file
        ):
            with storage.open_file(path) as file:
                reader = pa.ipc.open_file(file)
                rows.update({member: reader.get_batch(member.row) for member in in_file})
        return pa.concat_batches([rows.pop(member) for member in members])


class Examples(NamedTuple):
    folder: str
    held_out: Fold | None = None

    def without(self, fold: Fold) -> "Examples":
        return self._replace(held_out=fold)

    def is_empty(self) -> bool:
        return next(self._index(), None) is None

    def write(self, prepared: Batch[Prepared], settings: ModelSettings) -> Batch[Labelled]:
        batch = label_examples(prepared, settings)
        if batch.items:
            costs = [it.example.candidates.arcs() for it in batch.items]
            self._store(batch, examples_table(batch.items), costs)
        return batch

    def write_treebank(self, records: Batch[Record]) -> Batch[TreebankDocument]:
        batch = label_syntax(records)
        if batch.items:
            costs = [len(it.annotated.words) for it in batch.items]
            self._store(batch, treebank_table(batch.items), costs)
        return batch

    def _store(self, batch: Batch[Any], table: pa.Table, costs: list[int]) -> None:
        path = f"{self.folder}/records/{batch.name}.arrow"
        with storage.create(path) as file, pa.ipc.new_file(file, table.schema) as writer:
            writer.write_table(table, max_chunksize=1)  # so that a shard can read just its own
        stored = [StoredExample(it.identity, costs[n], path, n) for n, it in enumerate(batch.items)]
        write_value(f"{self.folder}/index/{batch.name}", stored)

    def _index(self) -> Iterator[StoredExample]:
        for part in values_in(f"{self.folder}/index", list[StoredExample]):
            for stored in part:
                if not (self.held_out and self.held_out.holds(stored.identity.rpartition(" ")[0])):
                    yield stored

    def fingerprint(self) -> str:
        return fingerprint(sorted(stored.identity for stored in self._index()))

    def as_stored(self) -> list[Shard]:
        return list(starmap(Shard, enumerate(storage.whole_files_in(f"{self.folder}/index"))))

    def shards(self, settings: ModelSettings) -> Iterator[Shard]:
        index, count = list(self._index()), settings.shards or 1
        identities, costs = [it.identity for it in index], [it.cost for it in index]
        for number, members in enumerate(assign_shards(identities, costs, count, settings.seed)):
            name = "-".join(map(str, (*(self.held_out or ()), count, settings.seed, number)))
            shard = Shard(number, f"{self.folder}/shards/{name}")
            write_value(shard.members, [index[member] for member in members])
            yield shard
