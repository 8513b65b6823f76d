"""Outputs that are whole or absent: written aside, then published with the manifest last."""

import os
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from coref_lib.documents.rejections import Rejection
from coref_lib.documents.tally import Tally
from coref_lib.formats.brat import ANNOTATIONS
from coref_lib.runtime.errors import InputError
from coref_schemas import MANIFEST_VERSION, VERSION
from coref_schemas.stored import Manifest

from ..files import storage
from ..files.disk import WORK
from ..files.manifests import MANIFEST, TEXTS, read_manifest
from ..files.values import write_json
from ..work.unfinished import unfinished_work

_PENDING = "manifest.json.partial"  # lists our files while they are moved in or removed


def check_file(path: str, overwrite: bool) -> None:
    """Refuse before the work starts, if the result could not be written at its end."""
    if os.path.isdir(path) or path.endswith("/"):
        raise InputError("this is a folder; name a file to write", path)
    if storage.is_file(path) and not overwrite:
        raise InputError("this file exists; pass --overwrite to replace it", path)
    _check_writable(path)


def check_writable_folder(path: str) -> None:
    if storage.is_file(path):
        raise InputError("this is a file; name a folder to write", path)
    _check_writable(path)


def check_folder(path: str, overwrite: bool) -> None:
    check_writable_folder(path)
    if (manifest := read_manifest(path)) is not None:
        _spare_corrections(path, manifest)
        if not overwrite:
            raise InputError("this folder exists; pass --overwrite to replace it", path)
    elif not read_manifest(path, _PENDING) and any(
        not file.path[len(path) :].lstrip("/").partition("/")[0].endswith(WORK)
        for file in storage.files_at(path)
    ):
        raise InputError("this folder holds files that coref did not write; name another", path)


def _spare_corrections(folder: str, manifest: Manifest) -> None:
    """Annotations are written to be corrected, which is work that no job can do again."""
    if manifest.kind != TEXTS:
        return
    files = {file.path[len(folder.rstrip("/")) + 1 :]: file for file in storage.files_at(folder)}
    published = files[MANIFEST].modified + 2  # seconds, since a copy's files differ a little
    for name in manifest.files.keys() & files.keys():
        has_changed = files[name].size != manifest.files[name] or files[name].modified > published
        if has_changed and name.endswith(ANNOTATIONS):
            cause = "these annotations have been edited; name another folder, or one inside theirs"
            raise InputError(cause, files[name].path)


def _check_writable(path: str) -> None:
    if storage.is_remote(path):
        return
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        raise InputError("this is a pipe or a device, which an output would replace", path)
    parent = (
        os.path.abspath(path) if os.path.isdir(path) else os.path.dirname(os.path.abspath(path))
    )
    while not os.path.exists(parent):
        parent = os.path.dirname(parent)
    if not os.path.isdir(parent) or not os.access(parent, os.W_OK):
        raise InputError(f"this cannot be written, since {parent} is no writable folder", path)


class StagedFolder:
    """Where an output's files wait, and the manifest that they will get."""

    def __init__(self, path: str, kind: str) -> None:
        self.path, self.manifest = path, new_manifest(kind)

    def __truediv__(self, name: str) -> str:
        return storage.join(self.path, name)

    def publish(self, target: str) -> None:
        files, old = files_in(self.path), _files_of_ours(target)
        self.manifest.files = old | files
        storage.make_folder(target)
        write_json(self.manifest, storage.join(target, _PENDING))
        _remove(target, [MANIFEST])
        _remove(target, old)
        for name in files:
            storage.move(self / name, storage.join(target, name))
        self.manifest.files = files
        write_json(self.manifest, storage.join(target, MANIFEST))
        storage.remove(storage.join(target, _PENDING))


def new_manifest(kind: str) -> Manifest:
    written_by = f"coref-beam {VERSION}"
    return Manifest(coref_manifest=MANIFEST_VERSION, kind=kind, written_by=written_by, files={})


def account_for(manifest: Manifest, tally: Tally) -> None:
    """Documents read are documents done and documents rejected."""
    manifest.counts = dict(sorted(tally.counts.items())) | {"rejected": tally.rejected}
    manifest.rejected = [rejection.described() for rejection in tally.first_rejected]
    if tally.parsers:
        manifest.parsers = tally.parsers


def tally_of(manifest: Manifest) -> Tally:
    counts, first = Counter(manifest.counts), [Rejection(**dict(r)) for r in manifest.rejected]
    rejected = counts.pop("rejected", 0)
    return Tally(counts, parsers=manifest.parsers, rejected=rejected, first_rejected=first)


def files_in(folder: str) -> dict[str, int]:
    written = (file for file in storage.files_at(folder) if not file.path.endswith(WORK))
    return {file.path[len(folder) + 1 :]: file.size for file in written}


def aside(path: str, tag: str = "") -> str:
    """Inside a folder that exists, since that may be a mount point or have a read-only parent."""
    path = storage.absolute(path)
    inside = storage.join(path, f"{tag}{WORK}")
    beside = f"{path}{tag}{WORK}"
    return inside if os.path.isdir(path) and not os.path.isdir(beside) else beside


@contextmanager
def publish_folder(
    path: str, kind: str, overwrite: bool, shared_like: str | None = None
) -> Iterator[StagedFolder]:
    """A place to write files, which move to `path` only if the block succeeds."""
    check_folder(path, overwrite)
    # A store has no lock, so there each job has a place of its own.
    place = aside(path, f".{uuid.uuid4().hex[:12]}" * storage.is_remote(path))
    with unfinished_work(place, {}, False, "nothing", shared_like):
        yield (staged := StagedFolder(storage.join(place, "output"), kind))
        check_folder(path, overwrite)  # another job may have finished meanwhile
        staged.publish(storage.absolute(path))


def _files_of_ours(folder: str) -> dict[str, int]:
    """What our manifests list, and so nothing that a user has put beside it."""
    manifests = filter(None, (read_manifest(folder, name) for name in (MANIFEST, _PENDING)))
    return {name: size for manifest in manifests for name, size in manifest.files.items()}


def _remove(folder: str, names: Iterable[str]) -> None:
    paths = [storage.join(folder, name) for name in names]
    storage.remove_files([path for path in paths if not os.path.isdir(path)])
