"""Where an output may go, where it waits, and the manifest that makes a folder complete."""

import os
from collections import Counter

from coref_lib.documents.batches import Rejection, Tally
from coref_lib.formats.annotated.brat import ANNOTATIONS
from coref_lib.runtime.errors import InputError
from coref_schemas import MANIFEST_VERSION, VERSION
from coref_schemas.stored import Manifest

from ..files import storage
from ..files.json_values import MANIFEST, TEXTS, read_manifest
from ..files.storage import WORK

PENDING = "manifest.json.partial"  # lists our files while they are moved in or removed
FILE_EXISTS = "this file exists; pass --overwrite to replace it"


def check_file(path: str, overwrite: bool) -> None:
    """Refuse before the work starts, if the result could not be written at its end."""
    if os.path.isdir(path) or path.endswith("/"):
        raise InputError("this is a folder; name a file to write", path)
    if storage.is_file(path) and not overwrite:
        raise InputError(FILE_EXISTS, path)
    _check_writable(path)


def check_writable_folder(path: str) -> None:
    if storage.is_file(path):
        raise InputError("this is a file; name a folder to write", path)
    _check_writable(path)


def check_folder(path: str, overwrite: bool) -> None:
    check_writable_folder(path)
    guard_corrections(path)
    if read_manifest(path) or read_manifest(path, PENDING):
        if not overwrite:
            raise InputError("this folder exists; pass --overwrite to replace it", path)
    elif files_in(storage.absolute(path)):
        raise InputError("this folder holds files that coref did not write; name another", path)


def guard_corrections(folder: str) -> None:
    """Annotations are written to be corrected, which is work that no job can do again."""
    if (manifest := read_manifest(folder)) is None or manifest.kind != TEXTS:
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
        raise InputError(f"this cannot be written, since {parent} is not a writable folder", path)


class StagedFolder:
    """Where an output's files wait, and the manifest that they will get."""

    def __init__(self, path: str, kind: str) -> None:
        self.path, self.manifest = path, new_manifest(kind)

    def __truediv__(self, name: str) -> str:
        return storage.join(self.path, name)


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
    """Their names and sizes, without any job's unfinished work."""
    sizes = {file.path[len(folder) + 1 :]: file.size for file in storage.files_at(folder)}
    return {name: size for name, size in sizes.items() if f"{WORK}/" not in f"{name}/"}


def aside(path: str, tag: str = "") -> str:
    """Inside a folder that exists, since that may be a mount point or have a read-only parent."""
    path = storage.absolute(path)
    inside = storage.join(path, f"{tag}{WORK}")
    beside = f"{path}{tag}{WORK}"
    return inside if os.path.isdir(path) and not os.path.exists(beside) else beside


def files_of_ours(folder: str) -> dict[str, int]:
    """What our manifests list, and so nothing that a user has put beside it."""
    manifests = filter(None, (read_manifest(folder, name) for name in (MANIFEST, PENDING)))
    return {name: size for manifest in manifests for name, size in manifest.files.items()}
