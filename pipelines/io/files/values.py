"""Typed values as JSON: how the driver and the workers hand things to each other."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, TypeAdapter

from . import storage

Value = TypeVar("Value")
_adapter: Any = cache(TypeAdapter)


def write_value(path: str, value: object) -> None:
    """Of named tuples, dataclasses and plain values."""
    storage.write(path, json.dumps(value, default=vars).encode())


def read_value(path: str, kind: type[Value]) -> Value:
    return _adapter(kind).validate_python(json.loads(storage.read(path)))


def values_in(folder: str, kind: type[Value]) -> Iterator[Value]:
    return (read_value(path, kind) for path in storage.whole_files_in(folder))


@dataclass(frozen=True)
class StoredValue(Generic[Value]):
    """A place for one value. In a job's graph it takes no more room than its path."""

    path: str
    kind: type[Value]

    def write(self, value: Value) -> None:
        write_value(self.path, value)

    def read(self) -> Value:
        return read_value(self.path, self.kind)


def write_json(value: object, path: str) -> None:
    """For people to read as well."""
    if isinstance(value, BaseModel):
        value = value.model_dump(by_alias=True, exclude_unset=True)
    storage.write(path, json.dumps(value, indent=2).encode() + b"\n")
