"""Inputs as pieces of work that are cheap to send to a worker."""

from dataclasses import dataclass
from typing import NamedTuple

from coref_lib.formats.pieces import Piece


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
