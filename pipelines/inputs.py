"""From the paths that a user names to splits: pieces of work that are cheap to send to a worker."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from coref_lib.errors import InputError
from pipelines import decoding, outputs, storage

SMALLEST_SPLIT, LARGEST_SPLIT = 256 << 10, 4 << 20
_SPLITS_WANTED = 16
_PARQUET_EXPANSION = 8  # roughly, bytes of CoNLL for a byte of prepared records


class Piece(NamedTuple):
    """The documents of one file that begin from byte `start` up to `end`."""

    path: str
    kind: Literal["named", "found", "records"]  # a found file may be passed over
    start: int = 0
    end: int | None = None


class Split(NamedTuple):
    number: int
    pieces: list[Piece]


@dataclass(frozen=True)
class Inputs:
    names: tuple[str, ...]
    splits: list[Split]
    size: int  # in bytes of text, estimated

    def __str__(self) -> str:
        return ", ".join(self.names[:3]) + (", …" if len(self.names) > 3 else "")


def find_inputs(names: Sequence[str]) -> Inputs:
    files = dict(file for name in names for file in _files(name))
    size = sum(files.values())
    target = min(max(size // _SPLITS_WANTED, SMALLEST_SPLIT), LARGEST_SPLIT)
    splits: list[Split] = []
    room = 0
    for file, file_size in files.items():
        for piece, piece_size in _cut(file, file_size, target):
            if room <= 0:
                splits.append(Split(len(splits), []))
                room = target
            splits[-1].pieces.append(piece)
            room -= piece_size
    return Inputs(tuple(names), splits, size)


def _cut(file: Piece, size: int, target: int) -> Iterator[tuple[Piece, int]]:
    if size <= target or file.kind == "records" or not decoding.is_plain(file.path):
        yield file, size
        return
    for start in range(0, size, target):
        yield file._replace(start=start, end=start + target), min(target, size - start)


def _files(name: str) -> Iterator[tuple[Piece, int]]:
    # A local path stays as it was typed, for messages; local workers share the working folder.
    path = name.rstrip("/") or "/"
    if (manifest := outputs.read_manifest(path)) is not None:
        yield from _published(path, manifest)
        return
    found = [file for file in storage.matching(path) if not _is_hidden(file.path, path)]
    if not found:
        if os.path.exists(path) and not os.path.isdir(path):
            raise InputError("this is a pipe or a device; save its content to a file first", name)
        cause = "the folder is empty" if os.path.isdir(path) else "no such file or folder"
        raise InputError(cause, name)
    for file in found:
        yield Piece(file.path, "named" if file.path == path else "found"), file.size


def _is_hidden(path: str, asked: str) -> bool:
    """Such as .git, and what an interrupted job left behind."""
    below = path.split("/")[asked.count("/") + 1 :]
    return any(part.startswith(".") or part.endswith(".partial") for part in below)


def _published(folder: str, manifest: dict) -> Iterator[tuple[Piece, int]]:
    names = [name for name in manifest["files"] if name.startswith("documents/")]
    if not names:
        raise InputError("coref wrote this folder, but it holds no documents itself", folder)
    for name in names:
        path, size = storage.join(folder, name), manifest["files"][name]
        if name.endswith(".parquet"):
            yield Piece(path, "records"), size * _PARQUET_EXPANSION
        else:
            yield Piece(path, "named"), size
