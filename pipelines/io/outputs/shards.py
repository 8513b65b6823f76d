"""Writing documents. Workers write shards; one file is those shards in order."""

import os
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from coref_lib.documents.batches import Batch, Tally
from coref_lib.documents.document import Record
from coref_lib.entities.resolution import Resolution
from coref_lib.formats.output.conllu_joining import OneFile
from coref_lib.formats.output.rendering import Rendered, Style, render_batch, with_counts
from coref_schemas import WRITTEN_FORMATS

from ..files import storage
from ..work.progress import warn
from . import folders
from .extras import Extra
from .publishing import Publication


def format_of(path: str) -> str | None:
    """The format of a single output file, or None if the path names a folder."""
    suffix = os.path.splitext(path)[1].removeprefix(".")
    return suffix if suffix in WRITTEN_FORMATS else None


class Written(NamedTuple):
    """A document as it goes into the shards."""

    format: str
    text: str
    parts: list[list[Any]]  # for each extra


class _Ready(NamedTuple):
    record: Record
    resolution: Resolution
    written: Written


@dataclass(frozen=True)
class ShardWriter:
    folder: str
    style: Style
    extras: dict[str, Extra] = field(default_factory=dict)  # by the folders of their shards
    needs_links: bool = False
    will_be_joined: bool = False  # otherwise each shard is a file in its own right

    def write(self, batch: Batch[Resolution]) -> Batch[Record]:
        """A document is in every output or, if one of them fails on it, in none."""
        if not batch.items:
            return batch.holding([])
        done = self.rendered(batch)
        self.store(batch.name, [item.written for item in done.items])
        return with_counts(done.holding([item.record for item in done.items]))

    def rendered(self, batch: Batch[Resolution]) -> Batch[_Ready]:
        def ready(item: Rendered) -> _Ready:
            parts = [list(extra.parts_of(item.resolution)) for extra in self.extras.values()]
            return _Ready(item.record, item.resolution, Written(item.format, item.text, parts))

        return render_batch(batch, self.style).map(ready)

    def store(self, batch: str, items: list[Written]) -> None:
        documents = items if self.style.writes_documents else []
        for number, (name, run) in enumerate(groupby(documents, key=lambda item: item.format)):
            path = storage.join(self.folder, "documents", f"{batch}-{number:05d}.{name}")
            text = "".join(item.text for item in run)
            if name == "conllu" and not self.will_be_joined:
                text = OneFile().next_part(text)
            storage.write(path, text.encode())
        for number, (folder, extra) in enumerate(self.extras.items()):
            parts = [part for item in items for part in item.parts[number]]
            extra.write_shard(parts, storage.join(folder, batch))


def _join_conllu(shards: list[str], out: str) -> None:
    whole = OneFile()
    with storage.create(out) as file:
        for shard in shards:
            file.write(whole.next_part(storage.read(shard).decode()).encode())
    warn(whole.warnings())


def stage_documents(
    staged: folders.StagedFolder, out: str, tally: Tally, publication: Publication
) -> None:
    """The shards become the file or folder that will be published at `out`."""
    if format_of(out):
        join = _join_conllu if format_of(out) == "conllu" else storage.concatenate
        join(storage.whole_files_in(staged / "documents"), publication.place_for(out))
    else:
        folders.account_for(staged.manifest, tally)
        publication.add_folder(staged, out)
