"""Writing documents. Workers write shards; one file is those shards in order."""

import os
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.documents.tally import Tally
from coref_lib.formats.rendering import Rendered, Style, render_batch, with_counts
from coref_schemas import WRITTEN_FORMATS

from ..files import storage
from ..work.ledger import REJECTED, Ledger, write_rejected
from . import folders
from .extras import Extra


def format_of(path: str) -> str | None:
    """The format of a single output file, or None if the path names a folder."""
    suffix = os.path.splitext(path)[1].removeprefix(".")
    return suffix if suffix in WRITTEN_FORMATS else None


class _Written(NamedTuple):
    record: Record
    rendered: Rendered
    parts: list[list[Any]]  # for each extra


@dataclass(frozen=True)
class ShardWriter:
    folder: str
    style: Style
    extras: dict[str, Extra] = field(default_factory=dict)  # by the folders of their shards
    needs_links: bool = False

    def write(self, batch: Batch[Record]) -> Batch[Record]:
        """A document is in every output or, if one of them fails on it, in none."""
        if not batch.items:
            return batch
        done = render_batch(batch, self.style).map(self._with_parts)
        documents = (item.rendered for item in done.items if self.style.writes_documents)
        for number, (name, run) in enumerate(groupby(documents, key=lambda item: item.format)):
            path = storage.join(self.folder, "documents", f"{batch.name}-{number:05d}.{name}")
            storage.write(path, "".join(item.text for item in run).encode())
        for number, (folder, extra) in enumerate(self.extras.items()):
            parts = [part for item in done.items for part in item.parts[number]]
            extra.write_shard(parts, storage.join(folder, batch.name))
        return with_counts(done.holding([item.record for item in done.items]))

    def _with_parts(self, item: Rendered) -> _Written:
        parts = [list(extra.parts_of(item.resolution)) for extra in self.extras.values()]
        return _Written(item.record, item, parts)


def check_output(out: str, overwrite: bool) -> None:
    (folders.check_file if format_of(out) else folders.check_folder)(out, overwrite)


def publish_documents(staged: folders.StagedFolder, out: str, tally: Tally, ledger: Ledger) -> None:
    """The staged shards become one file or a folder at `out`."""
    if format_of(out):
        write_rejected([ledger], f"{out}.{REJECTED}")
        storage.concatenate(storage.whole_files_in(staged / "documents"), out)
    else:
        write_rejected([ledger], staged / REJECTED)
        folders.account_for(staged.manifest, tally)
        staged.publish(storage.absolute(out))
