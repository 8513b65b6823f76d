"""Files on a disk or in an object store, all through fsspec."""

import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem
from fsspec.utils import glob_translate

from coref_lib.runtime.errors import InputError

_READ_AHEAD = 1 << 20
_WILDCARD = re.compile(r"[*?[]")
_EXTRAS = {"gs": ("gcp", "gcsfs"), "s3": ("aws", "s3fs")}


class File(NamedTuple):
    path: str
    size: int
    modified: float  # in seconds since 1970


class _Disk(LocalFileSystem):
    def info(self, path: Any, **options: Any) -> Any:
        """Listings follow links, except one that leads back to a folder above it."""
        found = super().info(path)
        if found["type"] != "other" or not os.path.exists(name := found["name"]):
            return found
        is_a_loop = any(os.path.samefile(name, above) for above in Path(name).parents)
        return found if is_a_loop else super().info(name)

    def _open(self, path: str, mode: str = "rb", **options: Any) -> Any:
        """A plain file: libraries would reopen fsspec's own by its name."""
        if "w" in mode:
            self.makedirs(self._parent(path), exist_ok=True)
        return open(path, mode)


_DISK = _Disk(auto_mkdir=True)


def is_remote(path: str) -> bool:
    return "://" in path


def can_reach(scheme: str) -> bool:
    return find_spec(_EXTRAS[scheme][1]) is not None


def _store_of(path: str) -> AbstractFileSystem:
    """Set up by Beam's options, which reach every worker. fsspec keeps one for each process."""
    from ...beam_internals import storage_options

    scheme = path.partition("://")[0]
    if scheme not in _EXTRAS:
        raise InputError(f"{scheme}:// is not supported; use a local path, gs:// or s3://", path)
    if not can_reach(scheme):
        cause = f"{scheme}:// needs an extra: pip install '.[{_EXTRAS[scheme][0]}]' in a clone"
        raise InputError(cause, path)
    option = storage_options().get
    if scheme == "gs":
        from gcsfs.core import GCSFileSystem  # the package's default needs more permissions

        return GCSFileSystem(token="anon" if option("no_auth") else None, use_listings_cache=False)
    from s3fs import S3FileSystem

    return S3FileSystem(
        endpoint_url=option("s3_endpoint_url"),
        key=option("s3_access_key_id"),
        secret=option("s3_secret_access_key"),
        token=option("s3_session_token"),
        use_ssl=not option("s3_disable_ssl"),
        client_kwargs={n: option(f"s3_{n}") for n in ("region_name", "api_version", "verify")},
        use_listings_cache=False,
    )


@contextmanager
def _at(path: str, to_change: bool = False) -> Iterator[tuple[AbstractFileSystem, str]]:
    """A path's file system and its name there. The stores' own errors become `OSError`."""
    if not is_remote(path):
        yield _DISK, path if os.path.isabs(path) else os.path.join(os.getcwd(), path)
        return
    if to_change and _WILDCARD.search(path):  # fsspec would move or remove all that it matches
        raise InputError("a remote output may not have *, ? or [ in its name", path)
    store = _store_of(path)
    try:
        yield store, path.partition("://")[2]
    except FileNotFoundError:
        raise
    except Exception as error:
        raise OSError(f"{path}: {error}") from error


def join(folder: str, *names: str) -> str:
    return "/".join([folder.rstrip("/"), *names])


def absolute(path: str) -> str:
    return path.rstrip("/") if is_remote(path) else os.path.abspath(path)


def _kind(path: str) -> str | None:
    """A store that does not answer must not pass for an empty one."""
    with suppress(FileNotFoundError if is_remote(path) else OSError), _at(path) as (system, name):
        return system.info(name)["type"]
    return None


def is_file(path: str) -> bool:
    return _kind(path) == "file"


def _listing(path: str, **options: Any) -> Iterator[tuple[str, Any]]:
    """What is at a path and under it, each with the rest of its name."""
    with suppress(FileNotFoundError), _at(path) as (system, name):
        for found, about in system.find(name.rstrip("/") or "/", detail=True, **options).items():
            yield found[len(name.rstrip("/")) :].lstrip("/"), about


def _file(path: str, about: Any) -> File:
    time = about.get("mtime", about.get("LastModified"))
    return File(path, about["size"], time.timestamp() if isinstance(time, datetime) else time)


def files_at(path: str) -> list[File]:
    """The file at a path, or those under it at any depth, in order of name."""
    return sorted(
        _file(join(path, rest) if rest else path, about)
        for rest, about in _listing(path)
        if about.get("type") == "file" and not about["name"].endswith("/")
    )


def matching(pattern: str, root: str = "") -> list[File]:
    """`files_at` each match of a glob. The start that is `root` is taken literally."""
    wildcard = _WILDCARD.search(pattern, len(root))
    if wildcard is None or _kind(pattern):
        return files_at(pattern)
    folder = pattern[: pattern.rfind("/", 0, wildcard.start()) + 1]
    # A ** in a longer name stands for any folders on a store, and for one name on a disk.
    glob = re.sub(r"\*\*(?=[^/])", "**/*" if is_remote(folder) else "*", pattern[len(folder) :])
    glob = re.sub(r"(?<=[^/])\*\*", "*", glob)
    fits, depth = re.compile(glob_translate(glob)).match, glob.count("/") + 1
    files: set[File] = set()
    for rest, about in _listing(folder, maxdepth=None if "**" in glob else depth, withdirs=True):
        if rest and fits(rest) and ("/." in f"/{glob}" or "/." not in f"/{rest}"):
            path = folder + rest
            files.update([_file(path, about)] if about["type"] == "file" else files_at(path))
    return sorted(files)


def whole_files_in(folder: str) -> list[str]:
    """Without those that `create` is writing, or was when it was killed."""
    return [file.path for file in files_at(folder) if not file.path.endswith(".partial")]


def open_file(path: str) -> BinaryIO:
    with _at(path) as (system, name):
        return system.open(name, "rb", block_size=_READ_AHEAD, cache_type="readahead")


def read(path: str) -> bytes:
    with _at(path) as (system, name):
        return system.cat_file(name)


@contextmanager
def create(path: str) -> Iterator[BinaryIO]:
    """A file that appears whole or not at all, so that a retried bundle does no harm."""
    aside = f"{path}.{uuid.uuid4().hex[:12]}.partial"
    with _at(aside, to_change=True) as (system, name):
        file = system.open(name, "wb")
    try:
        with file:
            yield file
        move(aside, path)
    except BaseException as error:
        with suppress(OSError):
            remove(aside)
        if isinstance(error, OSError) and error.errno and error.filename is None:
            error.filename = path
        raise


def write(path: str, data: bytes) -> None:
    with create(path) as file:
        file.write(data)


def concatenate(sources: Iterable[str], target: str) -> None:
    with create(target) as file:
        for path in sources:
            with open_file(path) as source:
                shutil.copyfileobj(source, file, _READ_AHEAD)


def move(source: str, target: str) -> None:
    """Within one store."""
    with _at(target, to_change=True) as (system, new), _at(source, to_change=True) as (_, old):
        system.mv(old, new)


def remove(path: str) -> None:
    """Delete a file, or a folder with all that is in it. It need not exist."""
    with suppress(FileNotFoundError), _at(path, to_change=True) as (system, name):
        system.rm(name, recursive=True)
