"""From the paths that a user names to splits, which are cheap to send to a worker."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from coref_lib.formats.files import (
    CONVERTED,
    TEXT,
    UNREADABLE,
    Columns,
    Piece,
    ending,
    is_parquet,
    may_be_parquet,
    named_as,
    stem,
)
from coref_lib.formats.reading import is_one_text, reader_from_the_top
from coref_lib.markup.languages import MARKUPS, PLAIN
from coref_lib.runtime.errors import InputError, as_text, shown_path
from coref_lib.runtime.stored_files import fingerprint
from coref_schemas.settings import Settings
from coref_schemas.stored import Manifest

from ..files import decoding, storage
from ..files.json_values import MANIFEST, PASSED_OVER, REJECTED, TEXTS, read_manifest
from ..files.storage import OTHER, WORK
from .brat_pairs import is_standoff, paired
from .own_outputs import SHARDS, in_own_folders, is_a_shard

SMALLEST_SPLIT, LARGEST_SPLIT = 256 << 10, 4 << 20
_SPLITS_WANTED = 16
_PIECES_FROM_THE_TOP = 32  # of a file in which each piece must read all that comes before it
_PARSING = 16  # a byte of raw text counts for this many, since parsing it is far slower
_PARQUET_EXPANSION = 8  # roughly, bytes of CoNLL for a byte of prepared records
_OF_COLUMNS = {"id_column", "text_column", "speaker_column", "group_by"}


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

    @property
    def busy_splits(self) -> int:
        """At least one. A text is read whole where it starts, so its later pieces are no work."""
        is_busy = (
            any(not (it.start and named_as(it.path) == TEXT) for it in split.pieces)
            for split in self.splits
        )
        return max(sum(is_busy), 1)

    def read_by_kernels(self) -> "Inputs":
        """Faster, for a job that loads kernels in any case."""
        splits = [
            Split(number, [piece._replace(may_use_kernels=True) for piece in pieces])
            for number, pieces in self.splits
        ]
        return replace(self, splits=splits)

    def __str__(self) -> str:
        return ", ".join(map(shown_path, self.names[:3])) + (", …" if len(self.names) > 3 else "")


def columns_of(settings: Settings) -> Columns:
    named = (getattr(settings, name) for name in settings.model_fields_set & _OF_COLUMNS)
    return Columns(settings.id_column, settings.text_column, settings.markup, were_named=any(named))


def columns_of_turns(settings: Settings) -> Columns | None:
    """Where rows are to be resolved by conversation."""
    speaker, group = settings.speaker_column, settings.group_by
    if speaker is None and group is None:
        return None
    if settings.markup in MARKUPS:
        raise InputError(f"--speaker-column and --group-by need plain text, not {settings.markup}")
    return columns_of(settings)._replace(markup=PLAIN, speaker=speaker, group=group)


def find_inputs(
    names: Sequence[str],
    columns: Columns | None = None,
    effort: int = 1,
    needs_chains: bool = True,
    encoding: str | None = None,
    outputs: Sequence[str] = (),
) -> Inputs:
    """With `columns`, raw text is an input too. With more `effort`, splits are smaller.

    The job's own `outputs` are left out, so that its input is the same when it is resumed.
    """
    lists = "", f".{REJECTED}", f".{PASSED_OVER}"
    ours = tuple(f"{storage.absolute(path)}{end}/" for path in outputs for end in lists)
    found = [
        file
        for name in names
        for file in files_named(name, columns is not None, needs_chains, encoding)
        if not (ours and f"{storage.absolute(file[0].path)}/".startswith(ours))
    ]
    files = {piece: size for piece, size, _ in found}
    stamps: list[Any] = [encoding] * bool(encoding)
    stamps += [
        (storage.absolute(p.path), size, time) for p, size, time in found if p.kind != "other"
    ]
    files = paired(files, wants_text_alone=columns is not None and not needs_chains)
    if columns is not None:
        files = _taking_text(files, columns)
    work = sum(size * effort * _work_per_byte(file) for file, size in files.items())
    target = min(max(work // _SPLITS_WANTED, SMALLEST_SPLIT), LARGEST_SPLIT)
    splits: list[Split] = []
    room = 0
    for file, file_size in files.items():
        per_byte = effort * _work_per_byte(file)
        for piece, piece_size in _cut(file, file_size, target // per_byte):
            if room <= 0:
                splits.append(Split(len(splits), []))
                room = target
            splits[-1].pieces.append(piece)
            room -= piece_size * per_byte
    return Inputs(tuple(names), splits, sum(files.values()), work, fingerprint(stamps))


def work_to_share(inputs: Inputs) -> int:
    """None of it, if it is all one text, which workers could only wait for."""
    if len(inputs.splits) < 2:  # a small job in any case, or one that was not opened to be cut
        return inputs.work
    first = inputs.splits[0].pieces[0]
    is_one_file = all(p.path == first.path for split in inputs.splits for p in split.pieces)
    return 0 if is_one_file and is_one_text(first, decoding.content_of(first)) else inputs.work


def _taking_text(files: dict[Piece, int], columns: Columns) -> dict[Piece, int]:
    texts = [file for file in files if named_as(file.path) in (TEXT, CONVERTED)]
    uses = Counter(name for file in texts for name in {file.name, file.name + ending(file.path)})

    def told_apart(file: Piece) -> str:
        names = file.name, file.name + ending(file.path)
        return as_text(next((name for name in names if uses[name] <= 1), stem(file.path)))

    return {f._replace(columns=columns, name=told_apart(f)): size for f, size in files.items()}


def _work_per_byte(file: Piece) -> int:
    may_need_parsing = file.columns and file.kind != "records" and "conll" not in file.path[-10:]
    return _PARSING if may_need_parsing else 1


def _can_cut(file: Piece) -> bool:
    if (
        file.kind == "records"
        or is_standoff(file)
        or named_as(file.path) in (CONVERTED, UNREADABLE)
    ):
        return False
    try:
        return decoding.is_plain(file.path, file.encoding)
    except PermissionError:
        return False  # the worker that reads it rejects it


def _cut(file: Piece, size: int, target: int) -> Iterator[tuple[Piece, int]]:
    if size <= target or not _can_cut(file):
        yield file, size
        return
    ranges: Sequence[tuple[int, int | None, int]]
    with storage.open_file(file.path) as content:
        if file.columns and may_be_parquet(file.path) and is_parquet(content.read(64)):
            from coref_lib.formats.raw_text.parquet import row_ranges

            try:
                ranges = list(row_ranges(content, file.path, target))
            except InputError:
                ranges = [(0, None, size)]  # the worker that reads it rejects it
        else:
            size = content.seek(0, os.SEEK_END)  # a store may list the size of a compressed form
            if reader_from_the_top(file, decoding.content_of(file)):
                target = max(target, size // _PIECES_FROM_THE_TOP + 1)
            ranges = [(at, at + target, min(target, size - at)) for at in range(0, size, target)]
    yield from ((file._replace(start=start, end=end), size) for start, end, size in ranges)


def files_named(
    name: str, takes_text: bool = False, needs_chains: bool = True, encoding: str | None = None
) -> Iterator[tuple[Piece, int, float]]:
    """Each with its size, and the time when it last changed."""
    # A local path stays as it was typed, for messages; local workers share the working folder.
    path = name.rstrip("/") or "/"
    if (manifest := read_manifest(path)) is not None and manifest.kind != TEXTS:
        for piece, size, time in _published(path, manifest):
            yield piece._replace(needs_chains=needs_chains), size, time
        return
    found = [file for file in storage.matching(path) if not _is_hidden(file.path, path)]
    found = [file for file in found if not manifest or file.path != storage.join(path, MANIFEST)]
    if all(file.kind == OTHER for file in found):
        if os.path.exists(path) and not os.path.isdir(path):
            raise InputError(
                "this is a pipe or a device; pipe it to the input -, or save it first", name
            )
        cause = "the folder is empty" if os.path.isdir(path) else "no such file or folder"
        raise InputError(cause, name)
    _require_whole_shards(found)
    if takes_text and not manifest:
        ours = in_own_folders([file.path for file in found], path, needs_chains)
        found = [file for file in found if file.path not in ours]
    for file in found:
        is_ours = manifest or is_a_shard(file.path)  # and so in UTF-8
        in_folder = file.path.startswith(f"{path}/")
        own_name = file.path[len(path) + 1 :] if in_folder else os.path.basename(file.path)
        kind: Any = "other" if file.kind == OTHER else "named" if file.path == path else "found"
        size = 0 if file.kind == OTHER else file.size
        piece = Piece(file.path, kind, name=stem(own_name), needs_chains=needs_chains)
        yield piece._replace(encoding=None if is_ours else encoding), size, file.modified


def _require_whole_shards(found: list[storage.File]) -> None:
    """For those of our outputs that are reached through a glob, or a folder above or below."""
    manifest_in = cache(read_manifest)
    for file in found:
        folder, is_inside, rest = f"./{file.path}".rpartition(f"/{SHARDS}part-")
        if is_inside and (manifest := manifest_in(folder[2:] or ".")):
            _require_size(file.path, file.size, manifest.files.get(f"{SHARDS}part-{rest}"))


def _require_size(path: str, size: int | None, listed: int | None) -> None:
    if listed not in (size, None):
        cause = "is missing" if size is None else f"has {size:,} bytes"
        raise InputError(f"this shard {cause}, but {MANIFEST} says that it had {listed:,}", path)


def _is_hidden(path: str, asked: str) -> bool:
    """Such as .git, and what an interrupted job left behind."""
    below = path.split("/")[asked.count("/") + 1 :]
    return any(part.startswith(".") or part.endswith(WORK) for part in below)


def _published(folder: str, manifest: Manifest) -> Iterator[tuple[Piece, int, float]]:
    names = [name for name in manifest.files if name.startswith(SHARDS)]
    if not names:
        raise InputError("coref wrote this folder, but it holds no documents itself", folder)
    (written,) = storage.files_at(storage.join(folder, MANIFEST))
    sizes = {file.path: file.size for file in storage.files_at(storage.join(folder, SHARDS[:-1]))}
    for name in names:
        path, size = storage.join(folder, name), manifest.files[name]
        _require_size(path, sizes.get(path), size)
        if name.endswith(".parquet"):
            yield Piece(path, "records"), size * _PARQUET_EXPANSION, written.modified
        else:
            yield Piece(path, "named"), size, written.modified
