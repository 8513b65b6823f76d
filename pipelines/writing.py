"""Writing documents and antecedents. Workers write shards; one file is those shards in order."""

import os
import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby

import pyarrow as pa
import pyarrow.parquet as pq

from coref_lib.document import Record
from coref_lib.entities import Placed
from coref_lib.errors import quoted
from coref_lib.formats import FORMATS
from coref_lib.formats.antecedents import antecedent_lines, antecedents_table
from coref_lib.formats.conversion import render
from coref_lib.formats.entity_rows import mention_rows
from coref_lib.rewriting import with_tags
from pipelines import outputs, storage
from pipelines.steps.batches import Batch, each_document
from pipelines.tables import read_table, write_table
from pipelines.tally import REJECTED, Tally
from schemas.records import ENTITY_MENTIONS


def _write_decisions(records: list[Record], path: str) -> None:
    write_table(antecedents_table(records), f"{path}.parquet")


def _write_links(records: list[Record], path: str) -> None:
    storage.write(path, "".join(map(antecedent_lines, records)).encode())


def _write_mentions(records: list[Record], path: str) -> None:
    table = pa.Table.from_pylist(list(mention_rows(records)), ENTITY_MENTIONS)
    write_table(table, f"{path}.parquet")


def _write_tagged(records: list[Record], path: str) -> None:
    texts = []
    for record in records:
        placed = Placed(record.document)
        tagged = with_tags(placed.text, placed.entities(record.coreference))
        texts.append(f"# {record.document.id}\n{tagged.strip()}\n\n")
    # These go to a terminal, which would obey control characters.
    storage.write(path, _CONTROL.sub("\ufffd", "".join(texts).replace("\r\n", "\n")).encode())


_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
EXTRAS = {
    "antecedents": _write_decisions,
    "links": _write_links,
    "mentions": _write_mentions,
    "tagged": _write_tagged,
}


def format_of(path: str) -> str | None:
    """The format of a single output file, or None if the path names a folder."""
    suffix = os.path.splitext(path)[1].removeprefix(".")
    return suffix if suffix in FORMATS else None


@dataclass(frozen=True)
class ShardWriter:
    folder: str
    format: str | None  # None keeps the format of each input
    new_chains: bool = True
    replace_pronouns: bool = False
    extras: tuple[tuple[str, str], ...] = ()  # a name in EXTRAS, and the folder for its shards

    def __call__(self, batch: Batch) -> Tally:
        warnings: set[str] = set()

        def rendered(record: Record) -> tuple[Record, str, str]:
            name = self.format or record.source.format
            text, lost = render(record, name, self.new_chains, self.replace_pronouns)
            warnings.update(f".{name} output leaves out {loss}" for loss in lost)
            warnings.update(f"{quoted(record.document.id)}: {n}" for n in record.coreference.notes)
            return record, name, text

        done = each_document(batch._replace(tally=Tally()), rendered)
        records = [record for record, _, _ in done.items]
        for number, (name, run) in enumerate(groupby(done.items, key=lambda item: item[1])):
            path = storage.join(self.folder, "documents", f"{batch.name}-{number:05d}.{name}")
            storage.write(path, "".join(text for _, _, text in run).encode())
        for name, folder in self.extras:
            EXTRAS[name](records, storage.join(folder, batch.name))
        words = sum(len(record.document.words) for record in records)
        entities = sum(len(record.coreference.chains) for record in records)
        counts = Counter(documents=len(records), words=words, entities=entities)
        return Tally(counts, rejections=done.tally.rejections, warnings=sorted(warnings))


def shards_in(folder: str) -> list[str]:
    return [file.path for file in storage.matching(folder) if not file.path.endswith(".partial")]


def join_shards(folder: str, target: str, schema: pa.Schema | None = None) -> None:
    if schema is None:
        storage.concatenate(shards_in(folder), target)
        return
    with storage.create(target) as file, pq.ParquetWriter(file, schema) as writer:
        for shard in shards_in(folder):
            writer.write_table(read_table(shard, schema))


def check_output(out: str, overwrite: bool) -> None:
    (outputs.check_file if format_of(out) else outputs.check_folder)(out, overwrite)


def publish_documents(staged: outputs.StagedFolder, out: str, tally: Tally) -> None:
    """The staged shards become one file or a folder at `out`."""
    if format_of(out):
        tally.write_rejected(f"{out}.{REJECTED}")
        join_shards(staged / "documents", out)
    else:
        tally.write_rejected(staged / REJECTED)
        staged.manifest |= tally.summary()
        staged.publish(storage.absolute(out))
