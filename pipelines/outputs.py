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


def read_manifest(folder: str) -> dict[str, Any] | None:
    """The manifest of a folder that coref wrote, or None for any other path."""
    path = storage.join(folder, MANIFEST)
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
    elif storage.matching(path):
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
    def __init__(self, path: str, kind: str) -> None:
        self.path = path
        self.manifest: dict[str, Any] = {
            "coref_manifest": MANIFEST_VERSION,
            "kind": kind,
            "written_by": f"coref-beam {VERSION}",
        }

    def __truediv__(self, name: str) -> str:
        return storage.join(self.path, name)


@contextmanager
def publish_folder(path: str, kind: str, overwrite: bool) -> Iterator[StagedFolder]:
    """A place to write files, which move to `path` only if the block succeeds."""
    check_folder(path, overwrite)
    path = storage.absolute(path)
    # Inside a folder that exists, since that may be a mount point or have a read-only parent.
    aside = storage.join(path, "") if os.path.isdir(path) else path
    staged = StagedFolder(f"{aside}.{uuid.uuid4().hex[:12]}.partial", kind)
    try:
        yield staged
        written = [f for f in storage.matching(staged.path) if not f.path.endswith(".partial")]
        files = {file.path[len(staged.path) + 1 :]: file.size for file in written}
        _remove_published(path)
        for name in files:
            storage.move(staged / name, storage.join(path, name))
        write_json(staged.manifest | {"files": files}, storage.join(path, MANIFEST))
    finally:
        with suppress(OSError):
            storage.remove(staged.path)


def _remove_published(folder: str) -> None:
    """Delete what the manifest lists, and so nothing that a user has put beside it."""
    if (manifest := read_manifest(folder)) is not None:
        for name in (MANIFEST, *manifest["files"]):
            if storage.is_file(path := storage.join(folder, name)):
                storage.remove(path)


def write_json(value: Any, path: str) -> None:
    storage.write(path, json.dumps(value, indent=2).encode() + b"\n")
