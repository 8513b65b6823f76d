"""Outputs that are whole or absent: written aside, then published with the manifest last."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from coref_lib.errors import InputError
from pipelines import storage
from schemas import MANIFEST_VERSION, VERSION

MANIFEST = "manifest.json"
_PENDING = "manifest.json.partial"  # lists our files while they are moved in or removed


def read_manifest(folder: str, name: str = MANIFEST) -> dict[str, Any] | None:
    """The manifest of a folder that coref wrote, or None for any other path."""
    path = storage.join(folder, name)
    if not storage.is_file(path):
        return None
    try:
        manifest = json.loads(storage.read(path))
        version, files = int(manifest["coref_manifest"]), manifest["files"]
        escapes = any({"", ".."} & {*name.split("/")} for name in files)
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
    if version > MANIFEST_VERSION:
        raise InputError("a later coref-beam wrote this folder; upgrade to read it", path)
    if escapes:
        raise InputError("the manifest lists a file outside its folder", path)
    return manifest


def check_file(path: str, overwrite: bool) -> None:
    """Refuse before the work starts, if the result could not be written at its end."""
    if os.path.isdir(path):
        raise InputError("this is a folder; name a file to write", path)
    if storage.is_file(path) and not overwrite:
        raise InputError("this file exists; pass --overwrite to replace it", path)
    _check_writable(path)


def check_folder(path: str, overwrite: bool) -> None:
    if storage.is_file(path):
        raise InputError("this is a file; name a folder to write", path)
    if read_manifest(path) is not None:
        if not overwrite:
            raise InputError("this folder exists; pass --overwrite to replace it", path)
    elif not read_manifest(path, _PENDING) and any(
        not file.path[len(path) :].lstrip("/").partition("/")[0].endswith(".partial")
        for file in storage.matching(path)
    ):
        raise InputError("this folder holds files that coref did not write; name another", path)
    _check_writable(path)


def _check_writable(path: str) -> None:
    if storage.is_remote(path):
        return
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
        files = files_in(self.path)
        manifest, old = self.manifest | {"files": files}, _files_of_ours(target)
        write_json(manifest | {"files": old | files}, storage.join(target, _PENDING))
        _remove(target, [MANIFEST, *old])
        storage.move({self / name: storage.join(target, name) for name in files})
        write_json(manifest, storage.join(target, MANIFEST))
        storage.remove(storage.join(target, _PENDING))


def new_manifest(kind: str) -> dict[str, Any]:
    return {"coref_manifest": MANIFEST_VERSION, "kind": kind, "written_by": f"coref-beam {VERSION}"}


def files_in(folder: str) -> dict[str, int]:
    written = (file for file in storage.matching(folder) if not file.path.endswith(".partial"))
    return {file.path[len(folder) + 1 :]: file.size for file in written}


def aside(path: str, tag: str = "") -> str:
    """Inside a folder that exists, since that may be a mount point or have a read-only parent."""
    path = storage.absolute(path)
    inside = storage.join(path, f"{tag}.partial")
    beside = f"{path}{tag}.partial"
    return inside if os.path.isdir(path) and not os.path.isdir(beside) else beside


@contextmanager
def publish_folder(path: str, kind: str, overwrite: bool) -> Iterator[StagedFolder]:
    """A place to write files, which move to `path` only if the block succeeds."""
    check_folder(path, overwrite)
    staged = StagedFolder(aside(path, f".{uuid.uuid4().hex[:12]}"), kind)
    try:
        yield staged
        staged.publish(storage.absolute(path))
    finally:
        with suppress(OSError):
            storage.remove(staged.path)


def _files_of_ours(folder: str) -> dict[str, int]:
    """What our manifests list, and so nothing that a user has put beside it."""
    manifests = (read_manifest(folder, name) or {} for name in (MANIFEST, _PENDING))
    return {
        name: size for manifest in manifests for name, size in manifest.get("files", {}).items()
    }


def _remove(folder: str, names: list[str]) -> None:
    for name in names:
        if storage.is_file(path := storage.join(folder, name)):
            storage.remove(path)


def write_json(value: Any, path: str) -> None:
    storage.write(path, json.dumps(value, indent=2).encode() + b"\n")
