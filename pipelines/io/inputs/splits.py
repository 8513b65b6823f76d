"""Inputs as pieces of work that are cheap to send to a worker."""

import os
from dataclasses import dataclass, replace
from typing import NamedTuple

from coref_lib.formats.pieces import Piece
from coref_lib.runtime.errors import as_text, shown_path


class Split(NamedTuple):
    number: int
    pieces: list[Piece]

    @property
    def name(self) -> str:
        return f"part-{self.number:06d}"

    def uncut(self) -> "Split":
        """With the whole of each file that begins in it, for one process that takes all splits."""
        return self._replace(pieces=[it._replace(end=None) for it in self.pieces if not it.start])


@dataclass(frozen=True)
class Inputs:
    names: tuple[str, ...]
    splits: list[Split]
    size: int  # in bytes of text, estimated
    work: int  # in bytes of CoNLL that would take as long
    fingerprint: str  # of the files' names, sizes and times

    @property
    def base_names(self) -> list[str]:
        """For a file that others may get: without the folders of this machine."""
        return [as_text(os.path.basename(name.rstrip("/"))) for name in self.names]

    def read_by_kernels(self) -> "Inputs":
        """Faster, for a job that loads kernels in any case."""
        splits = [
            Split(number, [piece._replace(may_use_kernels=True) for piece in pieces])
            for number, pieces in self.splits
        ]
        return replace(self, splits=splits)

    def __str__(self) -> str:
        return ", ".join(map(shown_path, self.names[:3])) + (", …" if len(self.names) > 3 else "")
