"""Writing documents and antecedents. Workers write shards; one file is those shards in order."""

import os
from dataclasses import dataclass, field
from itertools import groupby

import pyarrow as pa
import pyarrow.parquet as pq

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.documents.tally import Tally
from coref_lib.formats.entity_rows import mention_rows
from coref_lib.formats.link_files import antecedent_lines, antecedents_table
from coref_lib.formats.rendering import Style, for_a_terminal, render_batch
from coref_schemas import WRITTEN_FORMATS
from coref_schemas.records import ENTITY_MENTIONS

from ..files import storage
from ..files.tables import read_table, write_table
from ..work.ledger import REJECTED, Ledger, write_rejected
from . import folders


def _write_decisions(records: list[Record], path: str) -> None:
    write_table(antecedents_table(records), f"{path}.parquet")


def _write_links(records: list[Record], path: str) -> None:
    storage.write(path, "".join(map(antecedent_lines, records)).encode())


def _write_mentions(records: list[Record], path: str) -> None:
    write_table(pa.Table.from_pylist([*mention_rows(records)], ENTITY_MENTIONS), f"{path}.parquet")


def _write_tagged(records: list[Record], path: str) -> None:
    storage.write(path, "".join(map(for_a_terminal, records)).encode())


EXTRAS = {
    "antecedents": _write_decisions,
    "links": _write_links,
    "mentions": _write_mentions,
    "tagged": _write_tagged,
}


def format_of(path: str) -> str | None:
    """The format of a single output file, or None if the path names a folder."""
    suffix = os.path.splitext(path)[1].removeprefix(".")
    return suffix if suffix in WRITTEN_FORMATS else None


@dataclass(frozen=True)
class ShardWriter:
    folder: str
    style: Style
    extras: dict[str, str] = field(default_factory=dict)  # for names in EXTRAS, their folders

    @property
    def needs_links(self) -> bool:
        return bool({"antecedents", "links"} & self.extras.keys())

    def write(self, batch: Batch[Record]) -> Batch[Record]:
        if not batch.items:
            return batch
        done = render_batch(batch, self.style)
        for number, (name, run) in enumerate(groupby(done.items, key=lambda item: item.format)):
            path = storage.join(self.folder, "documents", f"{batch.name}-{number:05d}.{name}")
            storage.write(path, "".join(item.text for item in run).encode())
        records = [item.record for item in done.items]
        for name, folder in self.extras.items():
            EXTRAS[name](records, storage.join(folder, batch.name))
        return done.holding(records)


def join_shards(shards: list[str], target: str, schema: pa.Schema | None = None) -> None:
    if schema is None:
        storage.concatenate(shards, target)
        return
    with storage.create(target) as file, pq.ParquetWriter(file, schema) as writer:
        for shard in shards:
            writer.write_table(read_table(shard, schema))


def check_output(out: str, overwrite: bool) -> None:
    (folders.check_file if format_of(out) else folders.check_folder)(out, overwrite)


def publish_documents(staged: folders.StagedFolder, out: str, tally: Tally, ledger: Ledger) -> None:
    """The staged shards become one file or a folder at `out`."""
    if format_of(out):
        write_rejected([ledger], f"{out}.{REJECTED}")
        join_shards(storage.whole_files_in(staged / "documents"), out)
    else:
        write_rejected([ledger], staged / REJECTED)
        folders.account_for(staged.manifest, tally)
        staged.publish(storage.absolute(out))
