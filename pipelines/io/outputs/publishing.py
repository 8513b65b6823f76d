"""Publishing a job's outputs together: all are written aside, and only then moved into place.

A failure among the moves undoes them. A kill cannot, so a journal first lists the new files. Until
the job has ended well, a rerun may replace those of them that nobody has changed.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

import xxhash

from coref_lib.runtime.errors import InputError

from ..files import storage
from ..files.json_values import (
    LISTS,
    MANIFEST,
    TEXTS,
    read_manifest,
    read_value,
    write_json,
    write_value,
)
from ..work.ledger import Ledger, is_our_list, list_what_is_left_out
from ..work.progress import say
from ..work.unfinished import unfinished_work
from .folders import (
    FILE_EXISTS,
    PENDING,
    StagedFolder,
    aside,
    check_file,
    check_folder,
    files_in,
    files_of_ours,
    guard_corrections,
)

Move = tuple[str, str]  # from where, and to where
Journal = set[tuple[str, str]]  # the path of each new file, and its signature
_HASHED_BYTES = 1 << 16


class _Replacement(NamedTuple):
    old: list[Move]  # out of the way
    new: list[Move]
    deleted: Sequence[str] = ()  # old files too many to copy aside in a store, the manifest first


def _signature(path: str) -> str:
    """What a move keeps and an edit does not. In a store, a move changes the time."""
    if not storage.is_remote(path):
        status = os.stat(path)
        return f"{status.st_size} {status.st_mtime_ns}"
    with storage.open_file(path) as file:
        opening = file.read(_HASHED_BYTES)
        return f"{file.seek(0, os.SEEK_END)} {xxhash.xxh3_64_hexdigest(opening)}"


def _journal_of(main: str) -> str:
    return aside(main, ".published")


def is_unfinished(main: str) -> bool:
    """Whether the job that began to publish this output never ended."""
    return storage.is_file(_journal_of(main))


class Publication:
    """Wraps a job's work, which it refuses at once if the outputs could not be written."""

    def __init__(
        self, outputs: Mapping[str, bool], overwrite: bool, optional: Collection[str] = ()
    ) -> None:
        """`outputs` says of each path whether it is a folder. The main one is first.

        An `optional` folder that gets no files is not made, and that of an earlier job goes.
        """
        self._outputs, self._overwrite, self._optional = outputs, overwrite, optional
        self._main = next(iter(outputs), "")
        self._journal = self._main and _journal_of(self._main)
        self._places: dict[str, str] = {}
        self._folders: dict[str, StagedFolder] = {}
        self._listed: Journal = set()
        if self._journal and storage.is_file(self._journal):
            self._listed = read_value(self._journal, Journal)
        for path, is_folder in outputs.items():
            files = _published_in(path) if is_folder else filter(storage.is_file, [path])
            may_replace = overwrite or all(map(self._is_ours, files))
            (check_folder if is_folder else check_file)(path, may_replace)

    def __enter__(self) -> "Publication":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._journal and not failure:
            storage.remove(self._journal)
        elif self._places:
            with suppress(OSError):
                if storage.is_file(self._journal):
                    say("Some outputs are already in place; run the job again to finish it")

    def _is_ours(self, path: str) -> bool:
        return (
            bool(self._listed)
            and storage.is_file(path)
            and (storage.absolute(path), _signature(path)) in self._listed
        )

    def take_back(self, staged: StagedFolder, target: str) -> bool:
        """The files that a stopped job moved to `target`. False if one has changed or gone."""
        if (manifest := read_manifest(staged.path, PENDING)) is None:
            return True
        gone = manifest.files.keys() - files_in(staged.path).keys()
        if not all(self._is_ours(storage.join(target, name)) for name in gone):
            return False
        if self._is_ours(path := storage.join(target, MANIFEST)):
            storage.move(path, storage.join(target, PENDING))
        for name in sorted(gone):
            storage.move(storage.join(target, name), staged / name)
        return True

    def place_for(self, target: str) -> str:
        """Where to write an output, within `staging`. It has the output's name."""
        return storage.join(self._places[target], "new", os.path.basename(storage.absolute(target)))

    def add_folder(self, staged: StagedFolder, target: str) -> None:
        """Its files wait among the job's work. Any other folder is one of plain texts."""
        self._folders[target] = staged

    @contextmanager
    def staging(self, ledgers: Sequence[Ledger] = ()) -> Iterator[None]:
        """The block writes the outputs. They are then published, with the ledgers' lists."""
        with ExitStack() as stack:
            for target in self._outputs:  # each on its own disk or store, where a move is cheap
                self._places[target] = stack.enter_context(unfinished_work(aside(target, ".new")))
            yield
            if self._main:
                self._publish(ledgers)
        for folder in filter(os.path.isdir, self._optional):
            with suppress(OSError):  # it has files
                os.rmdir(folder)

    def write(self, content: bytes, ledgers: Sequence[Ledger]) -> None:
        """Publish the job's one file."""
        with self.staging(ledgers):
            storage.write(self.place_for(self._main), content)

    def _stage_lists(self, ledgers: Sequence[Ledger]) -> _Replacement:
        """The list of an earlier run goes even if this one has none."""
        if self._main in self._folders:
            list_what_is_left_out(ledgers, self._folders[self._main].path)
            return _Replacement([], [])
        place, old, new = self._places[self._main], [], []
        list_what_is_left_out(ledgers, place)
        for name in LISTS:
            target = storage.absolute(f"{self._main.rstrip('/')}.{name}")
            if is_our_list(target, name):
                old.append((target, storage.join(place, f"old-{name}")))
            elif storage.is_file(target) and storage.is_file(storage.join(place, name)):
                old += self._making_room([target], storage.join(place, f"old-{name}"))
            if storage.is_file(storage.join(place, name)):
                new.append((storage.join(place, name), target))
        return _Replacement(old, new)

    def _making_room(self, paths: Iterable[str], place: str) -> list[Move]:
        """Files may have appeared since the job began, so this checks them again."""
        moves = []
        for number, path in enumerate(paths):
            if not (self._overwrite or self._is_ours(path)):
                raise InputError(FILE_EXISTS, path)
            moves.append((path, storage.join(place, str(number))))
        return moves

    def _stage_folder(self, target: str) -> _Replacement:
        """The old manifest goes first, and the new one comes last."""
        place, folder = self._places[target], storage.absolute(target)
        staged = self._folders.get(target) or StagedFolder(self.place_for(target), TEXTS)
        guard_corrections(folder)
        files, manifest = files_in(staged.path), staged.manifest
        manifest.files = files_of_ours(folder) | files
        write_json(manifest, storage.join(place, PENDING))
        present = files_in(folder)
        old = [storage.join(folder, n) for n in (MANIFEST, *manifest.files) if n in present]
        manifest.files = files
        write_json(manifest, storage.join(place, MANIFEST))
        write_json(manifest, staged / PENDING)  # for `take_back`
        new = [(staged / name, storage.join(folder, name)) for name in files]
        if files or target not in self._optional:
            new.append((storage.join(place, MANIFEST), storage.join(folder, MANIFEST)))
        moves = self._making_room(old, storage.join(place, "old"))
        return _Replacement([], new, old) if storage.is_remote(folder) else _Replacement(moves, new)

    def _stage_file(self, target: str) -> _Replacement:
        path, place = storage.absolute(target), storage.join(self._places[target], "old")
        old = self._making_room(filter(storage.is_file, [path]), place)
        # The main file replaces the old one in one step, which is the last and is never undone.
        return _Replacement([] if target == self._main else old, [(self.place_for(target), path)])

    def _is_needless(self, target: str) -> bool:
        """An optional folder with nothing to move in or out."""
        return target in self._optional and not (
            files_in(self._folders[target].path) or files_of_ours(target)
        )

    def _publish(self, ledgers: Sequence[Ledger]) -> None:
        targets = [target for target in self._outputs if not self._is_needless(target)]
        folders = [target for target in targets if self._outputs[target]]
        staged = [self._stage_lists(ledgers)]
        for target in reversed(targets):
            staged.append((self._stage_folder if target in folders else self._stage_file)(target))
        self._listed |= {(path, _signature(source)) for each in staged for source, path in each.new}
        write_value(journal := storage.join(self._places[self._main], "journal"), [*self._listed])
        pending = [
            (storage.join(self._places[f], PENDING), storage.join(f, PENDING)) for f in folders
        ]
        records = [(journal, self._journal), *pending]
        moves = [move for each in staged for move in each.old + each.new]
        # An earlier job's records must stay, as must those of a folder that cannot be restored.
        made = [path for _, path in records if not storage.is_file(path)]
        made = [] if any(each.deleted for each in staged) else made[::-1]
        absent, begun = [folder for folder in folders if not os.path.exists(folder)], 0
        try:
            for record in records:
                storage.move(*record)
            for each in staged:
                storage.remove_files(each.deleted[:1])
                storage.remove_files(each.deleted[1:])
            for move in moves:
                begun += 1
                self._move(*move)
        except BaseException:
            with suppress(OSError):
                if begun < len(moves) or not self._is_ours(moves[-1][1]):
                    self._undo(moves[: min(begun, len(moves) - 1)], made, absent)
            raise
        for _, path in pending:
            storage.remove(path)

    def _move(self, source: str, target: str) -> None:
        """A folder that this leaves empty goes, since a new file may need its name."""
        if os.path.isdir(target):
            raise InputError("a folder is in the way of this file", target)
        storage.move(source, target)
        self._remove_folders_above(source)

    def _remove_folders_above(self, path: str) -> None:
        for output in self._outputs:
            storage.remove_empty_folders(path, below=storage.absolute(output))

    def _undo(self, moves: list[Move], records: list[str], folders: list[str]) -> None:
        for source, target in reversed(moves):
            if storage.is_file(target):
                self._move(target, source)
            else:
                self._remove_folders_above(target)
        for path in records:
            storage.remove(path)
        for folder in filter(os.path.isdir, folders):
            os.rmdir(folder)


def _published_in(folder: str) -> Iterator[str]:
    present = files_in(storage.absolute(folder))
    names = (MANIFEST, *files_of_ours(folder))
    return (storage.join(folder, name) for name in names if name in present)


@contextmanager
def publish_folder(
    path: str, kind: str, overwrite: bool, shared_like: str | None, ledgers: Sequence[Ledger] = ()
) -> Iterator[StagedFolder]:
    """A place to write files, which move to `path` only if the block succeeds."""
    with (
        Publication({path: True}, overwrite) as publication,
        unfinished_work(aside(path), shared_like=shared_like) as work,
    ):
        yield (staged := StagedFolder(storage.join(work, "output"), kind))
        with publication.staging(ledgers):
            publication.add_folder(staged, path)
