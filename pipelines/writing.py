"""Writing documents and antecedents. Workers write shards; one file is those shards in order."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any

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
from pipelines.runners.runner import Runner
from pipelines.tables import read_table, write_table
from pipelines.tally import Tally
from schemas.records import ENTITY_MENTIONS

if TYPE_CHECKING:
    from pipelines.transforms.stages import Batch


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

    def __call__(self, batch: "Batch") -> Tally:
        warnings = set()
        runs = groupby(batch.items, key=lambda record: self.format or record.source.format)
        for number, (name, records) in enumerate(runs):
            texts = []
            for record in records:
                text, lost = render(record, name, self.new_chains, self.replace_pronouns)
                texts.append(text)
                warnings |= {f".{name} output leaves out {loss}" for loss in lost}
                warnings |= {f"{quoted(record.document.id)}: {n}" for n in record.coreference.notes}
            path = storage.join(self.folder, "documents", f"{batch.name}-{number:05d}.{name}")
            storage.write(path, "".join(texts).encode())
        for name, folder in self.extras:
            EXTRAS[name](batch.items, storage.join(folder, batch.name))
        words = sum(len(record.document.words) for record in batch.items)
        entities = sum(len(record.coreference.chains) for record in batch.items)
        counts = Counter(documents=len(batch.items), words=words, entities=entities)
        return Tally(counts, warnings=sorted(warnings))


def shards_in(folder: str) -> list[str]:
    return [file.path for file in storage.matching(folder) if not file.path.endswith(".partial")]


def join_shards(folder: str, target: str, schema: pa.Schema | None = None) -> None:
    if schema is None:
        storage.concatenate(shards_in(folder), target)
        return
    with storage.create(target) as file, pq.ParquetWriter(file, schema) as writer:
        for shard in shards_in(folder):
            writer.write_table(read_table(shard, schema))


@contextmanager
def publish_documents(
    runner: Runner, out: str, kind: str, overwrite: bool
) -> Iterator[tuple[str, dict[str, Any]]]:
    """A folder for shards and a manifest to fill, which become one file or a folder at `out`."""
    if format_of(out) is None:
        with outputs.publish_folder(out, kind, overwrite) as staged:
            yield staged.path, staged.manifest
    else:
        outputs.check_file(out, overwrite)
        folder = runner.scratch("shards")
        yield folder, {}
        join_shards(storage.join(folder, "documents"), out)
