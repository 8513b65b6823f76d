"""Typed values as JSON: what the driver and the workers hand each other, and manifests."""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter

from coref_lib.runtime.errors import InputError
from coref_schemas import MANIFEST_VERSION
from coref_schemas.stored import Manifest

from . import storage

Value = TypeVar("Value")
_adapter: Any = cache(TypeAdapter)
MANIFEST = "manifest.json"
REJECTED, PASSED_OVER = "rejected.jsonl", "passed-over.log"  # in an output, or beside it
# How each of those lists begins.
LISTS = {REJECTED: r'\{"path": ".*", "line": .*"cause": ', PASSED_OVER: r"passed over .*: "}
TEXTS = "texts"  # the kind of folder that holds plain files


def write_value(path: str, value: object) -> None:
    """Of named tuples, dataclasses and plain values."""
    storage.write(path, json.dumps(value, default=vars).encode())


def read_value(path: str, kind: type[Value]) -> Value:
    return _adapter(kind).validate_python(json.loads(storage.read(path)))


def values_in(folder: str, kind: type[Value]) -> Iterator[Value]:
    return (read_value(path, kind) for path in storage.whole_files_in(folder))


def write_json(value: object, path: str) -> None:
    """For people to read as well."""
    if isinstance(value, BaseModel):
        value = value.model_dump(by_alias=True, exclude_unset=True)
    storage.write(path, json.dumps(value, indent=2).encode() + b"\n")


def read_manifest(folder: str, name: str = MANIFEST) -> Manifest | None:
    """None for any path but a folder that coref wrote."""
    path = storage.join(folder, name)
    if not storage.is_file(path):
        return None
    try:
        fields = json.loads(storage.read(path))
        is_later = fields["coref_manifest"] > MANIFEST_VERSION
        manifest = None if is_later else Manifest(**fields)
    except (ValueError, LookupError, TypeError):
        return None
    if manifest is None:
        raise InputError("a newer coref-beam wrote this folder; upgrade to read it", path)
    if manifest.kind != TEXTS:  # a folder from Windows has that system's separator
        manifest.files = {name.replace("\\", "/"): size for name, size in manifest.files.items()}
    if any({"", ".."} & {*name.split("/")} for name in manifest.files):
        raise InputError("the manifest lists a file outside its folder", path)
    return manifest
