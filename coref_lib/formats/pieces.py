"""The part of a file that one worker reads."""

import os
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


def is_txt(path: str) -> bool:
    return path.lower().endswith((".txt", ".txt.gz"))


def stem(path: str) -> str:
    return os.path.splitext(path.removesuffix(".gz"))[0]
