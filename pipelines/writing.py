"""Writing documents and antecedents. Workers write shards; one file is those shards in order."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any

from coref_lib.errors import quoted
from coref_lib.formats import FORMATS
from coref_lib.formats.antecedents import antecedent_lines, antecedents_table
from coref_lib.formats.conversion import render
from pipelines import outputs, storage
from pipelines.runners.runner import Runner
from pipelines.tally import Tally

if TYPE_CHECKING:
    from pipelines.transforms.stages import Batch


def format_of(path: str) -> str | None:
    """The format of a single output file, or None if the path names a folder."""
    suffix = os.path.splitext(path)[1].removeprefix(".")
    return suffix if suffix in FORMATS else None


@dataclass(frozen=True)
class ShardWriter:
    folder: str
    format: str | None  # None keeps the format of each input
    antecedent_records: bool = False
    antecedent_lines_in: str | None = None
    new_chains: bool = True

    def __call__(self, batch: "Batch") -> Tally:
        warnings = set()
        runs = groupby(batch.items, key=lambda record: self.format or record.source.format)
        for number, (name, records) in enumerate(runs):
            texts = []
            for record in records:
                text, lost = render(record, name, self.new_chains)
                texts.append(text)
                warnings |= {f".{name} output leaves out {loss}" for loss in lost}
                warnings |= {f"{quoted(record.document.id)}: {n}" for n in record.coreference.notes}
            path = storage.join(self.folder, "documents", f"{batch.name}-{number:05d}.{name}")
            storage.write(path, "".join(texts).encode())
        if self.antecedent_records:
            from pipelines.tables import write_table

            path = storage.join(self.folder, "antecedents", f"{batch.name}.parquet")
            write_table(antecedents_table(batch.items), path)
        if self.antecedent_lines_in:
            lines = "".join(map(antecedent_lines, batch.items))
            storage.write(storage.join(self.antecedent_lines_in, batch.name), lines.encode())
        words = sum(len(record.document.words) for record in batch.items)
        entities = sum(len(record.coreference.chains) for record in batch.items)
        counts = Counter(documents=len(batch.items), words=words, entities=entities)
        return Tally(counts, warnings=sorted(warnings))


def join_shards(folder: str, target: str) -> None:
    shards = [file.path for file in storage.matching(folder) if not file.path.endswith(".partial")]
    if not target.endswith(".parquet"):
        storage.concatenate(shards, target)
        return
    import pyarrow.parquet as pq

    from pipelines.tables import read_table
    from schemas.records import ANTECEDENTS

    with storage.create(target) as file, pq.ParquetWriter(file, ANTECEDENTS) as writer:
        for shard in shards:
            writer.write_table(read_table(shard, ANTECEDENTS))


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
