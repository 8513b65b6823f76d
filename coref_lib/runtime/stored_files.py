"""What stored files share: being found, known again, and refused if damaged or too new."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import xxhash

from coref_lib.runtime.errors import InputError

ReadFile = Callable[[str], bytes | None]  # from a path to its content, if it is a file


def read_local(path: str) -> bytes | None:
    return Path(path).read_bytes() if os.path.isfile(path) else None


def read_required(path: str, kind: str, read: ReadFile) -> bytes:
    if (content := read(path)) is None:
        raise InputError(f"no such {kind} file", path)
    return content


@contextmanager
def refusing_damage(path: str, kind: str = "a coref model") -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError, ImportError):
        raise
    except Exception as error:  # each library has errors of its own
        raise InputError(f"this is not {kind}, or it is damaged", path) from error


def require_version(found: int, latest: int, what: str, path: str) -> None:
    if found > latest:
        raise InputError(f"a newer coref-beam wrote {what}; upgrade to read it", path)


def fingerprint(value: object) -> str:
    """A short name for a value, by which stored work is known again."""
    return xxhash.xxh3_64_hexdigest(json.dumps(value, sort_keys=True, default=str).encode())
