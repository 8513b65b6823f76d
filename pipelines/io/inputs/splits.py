"""Inputs as pieces of work that are cheap to send to a worker."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from coref_lib.formats.rows import Columns


class Piece(NamedTuple):
    """The documents of one file that begin from byte `start` up to `end`; in Parquet, from row."""

    path: str
    kind: Literal["named", "found", "records"]  # a found file may be passed over
    start: int = 0
    end: int | None = None
    columns: Columns | None = None  # set where the job takes raw text
    name: str = ""  # of the document in a .txt file


class Split(NamedTuple):
    number: int
    pieces: list[Piece]

    @property
    def name(self) -> str:
        return f"part-{self.number:06d}"


@dataclass(frozen=True)
class Inputs:
    names: tuple[str, ...]
    splits: list[Split]
    size: int  # in bytes of text, estimated
    work: int  # in bytes of CoNLL that would take as long
    fingerprint: str  # of the files' names, sizes and times

    def __str__(self) -> str:
        return ", ".join(self.names[:3]) + (", …" if len(self.names) > 3 else "")
