"""Files on a disk or in an object store, all through fsspec."""

import io
import os
import re
import shutil
import stat
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem
from fsspec.utils import glob_translate

from coref_lib.runtime.errors import InputError, how_to_install

WORK = ".partial"  # how the name of all that is unfinished ends
FILE, CLOSED_FOLDER, OTHER = "file", "closed folder", "other"
_READ_AHEAD, _COPIED_AT_ONCE = 256 << 10, 4 << 20
_S3_ATTEMPTS = 8
WILDCARD = re.compile(r"[*?[]")
_STRAY = re.compile(rf"\.[0-9a-f]{{12}}{re.escape(WORK)}$")
_EXTRAS = {"gs": ("gcp", "gcsfs"), "s3": ("aws", "s3fs")}


class Disk(LocalFileSystem):
    def info(self, path: Any, **options: Any) -> Any:
        """Listings follow links, except one that leads back to a folder above it."""
        found = super().info(path)
        name = found["name"]
        if found["type"] == OTHER and os.path.exists(name):
            is_a_loop = any(os.path.samefile(name, above) for above in Path(name).parents)
            found = found if is_a_loop else super().info(name)
        if found["type"] == "directory" and not os.access(name, os.R_OK | os.X_OK):
            return found | {"type": CLOSED_FOLDER, "size": 0}  # fsspec would list it as empty
        return found

    def _open(self, path: str, mode: str = "rb", **options: Any) -> Any:
        """A plain file: libraries would reopen fsspec's own by its name."""
        if "w" in mode:
            _make_for_writing(Path(path).parent)
        return open(path, mode)


def _make_for_writing(folder: Path) -> None:
    """Only the driver makes a folder of work, so where one is missing, a shard would be lost."""
    if folder.is_dir():
        return
    if folder.name.endswith(WORK):
        raise OSError(f"{folder} is not on this machine; every worker must reach the job's paths")
    _make_for_writing(folder.parent)
    with suppress(FileExistsError):
        folder.mkdir()
        if any(part.endswith(WORK) for part in folder.parts):
            open_like(str(folder), str(folder.parent))


def open_like(folder: str, model: str) -> None:
    """Whoever may write in the model may then write in the folder, and remove others' files."""
    with suppress(PermissionError):  # some file systems have no modes
        os.chmod(folder, stat.S_IMODE(os.stat(model).st_mode) & ~stat.S_ISVTX)


_DISK = Disk(auto_mkdir=True)


class File(NamedTuple):
    path: str
    size: int
    modified: float  # in seconds since 1970
    kind: str = FILE  # a disk also has pipes, links to nowhere and folders that cannot be listed


def is_remote(path: str) -> bool:
    return "://" in path


def can_reach(scheme: str) -> bool:
    return find_spec(_EXTRAS[scheme][1]) is not None


def installed_libraries() -> list[str]:
    return [library for scheme, (_, library) in _EXTRAS.items() if can_reach(scheme)]


def _store_of(path: str) -> AbstractFileSystem:
    """Set up by Beam's options, which reach every worker. fsspec keeps one for each process."""
    from ...beam_internals import storage_options

    scheme = path.partition("://")[0]
    if scheme not in _EXTRAS:
        raise InputError(f"{scheme}:// is not supported; use a local path, gs:// or s3://", path)
    if not can_reach(scheme):
        cause = f"{scheme}:// needs more packages; run: {how_to_install(_EXTRAS[scheme][0])}"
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
        # The pauses double from about a second, and so outlast a short outage.
        config_kwargs={"retries": {"mode": "standard", "total_max_attempts": _S3_ATTEMPTS}},
        use_listings_cache=False,
    )


@contextmanager
def _at(path: str) -> Iterator[tuple[AbstractFileSystem, str]]:
    """A path's file system and its name there. The stores' own errors become `OSError`."""
    if not is_remote(path):
        yield _DISK, path if os.path.isabs(path) else os.path.join(os.getcwd(), path)
        return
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


def resolved(path: str) -> str:
    """Without links."""
    return path.rstrip("/") if is_remote(path) else os.path.realpath(path)


def _kind(path: str) -> str | None:
    """A store that does not answer must not pass for an empty one."""
    with suppress(FileNotFoundError if is_remote(path) else OSError), _at(path) as (system, name):
        return system.info(name)["type"]
    return None


def is_file(path: str) -> bool:
    return _kind(path) == FILE


def _listing(path: str, **options: Any) -> Iterator[tuple[str, Any]]:
    """What is at a path and under it, each with the rest of its name."""
    with suppress(FileNotFoundError), _at(path) as (system, name):
        for found, about in system.find(name.rstrip("/") or "/", detail=True, **options).items():
            yield found[len(name.rstrip("/")) :].lstrip("/"), about


def _file(path: str, about: Any) -> File:
    time = about.get("mtime", about.get("LastModified"))
    seconds = time.timestamp() if isinstance(time, datetime) else time
    return File(path, about["size"], seconds, about["type"])


def _all_at(path: str) -> Iterator[File]:
    for rest, about in _listing(path):
        if about.get("type") != "directory" and not about["name"].endswith("/"):
            yield _file(join(path, rest) if rest else path, about)


def files_at(path: str) -> list[File]:
    """The file at a path, or those under it at any depth, in order of name."""
    return sorted(file for file in _all_at(path) if file.kind == FILE)


def matching(pattern: str) -> list[File]:
    """All at or under each match of a glob. As much of it as exists is a name, and no pattern."""
    wildcard = WILDCARD.search(pattern)
    while wildcard and _kind(pattern[: (end := f"{pattern}/".index("/", wildcard.start()))]):
        wildcard = WILDCARD.search(pattern, end)
    if wildcard is None:
        return sorted(_all_at(pattern))
    folder = pattern[: pattern.rfind("/", 0, wildcard.start()) + 1]
    # A ** in a longer name stands for any folders on a store, and for one name on a disk.
    glob = re.sub(r"\*\*(?=[^/])", "**/*" if is_remote(folder) else "*", pattern[len(folder) :])
    glob = re.sub(r"(?<=[^/])\*\*", "*", glob)
    fits, depth = re.compile(glob_translate(glob)).match, glob.count("/") + 1
    files: set[File] = set()
    for rest, about in _listing(folder, maxdepth=None if "**" in glob else depth, withdirs=True):
        is_wanted = fits(rest) or (about["type"] == CLOSED_FOLDER and glob.startswith("**/"))
        if rest and is_wanted and ("/." in f"/{glob}" or "/." not in f"/{rest}"):
            path = folder + rest
            files.update(_all_at(path) if about["type"] == "directory" else [_file(path, about)])
    return sorted(files)


def whole_files_in(folder: str) -> list[str]:
    """Without those that `create` is writing, or was when it was killed."""
    return [file.path for file in files_at(folder) if not file.path.endswith(WORK)]


def open_file(path: str) -> BinaryIO:
    with _at(path) as (system, name):
        file = system.open(name, "rb", block_size=_READ_AHEAD, cache_type="readahead")
        if (
            path.startswith("gs://")
            and file.details.get("contentEncoding", "identity") != "identity"
        ):
            import pyarrow as pa

            with file:
                whole = _transcoded(path, file.details.get("generation"))
            return io.BufferedReader(pa.BufferReader(whole))
        return file


@lru_cache(maxsize=2)
def _transcoded(path: str, generation: str | None) -> Any:
    """An object that Cloud Storage decompresses as it sends it. Its size and ranges are false."""
    import pyarrow as pa

    with _at(path) as (system, name), tempfile.TemporaryDirectory() as folder:
        system.get_file(name, copy := f"{folder}/whole", headers={"Accept-Encoding": "gzip"})
        with pa.memory_map(copy) as mapped:
            return mapped.read_buffer()


def read(path: str) -> bytes:
    with _at(path) as (system, name):
        return system.cat_file(name)


def read_if_file(path: str) -> bytes | None:
    return read(path) if is_file(path) else None


@contextmanager
def create(path: str) -> Iterator[BinaryIO]:
    """A file that appears whole or not at all, so that a retried bundle does no harm."""
    aside = f"{path}.{uuid.uuid4().hex[:12]}{WORK}"
    with _at(aside) as (system, name):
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


def strays_in(folder: str) -> list[File]:
    """What `create` is writing there, or was when it was killed."""
    return [file for file in files_at(folder) if _STRAY.search(file.path)]


def write(path: str, data: bytes) -> None:
    if is_remote(path):
        with _at(path) as (system, name):
            system.pipe_file(name, data)  # one request, and an object appears whole by itself
    else:
        with create(path) as file:
            file.write(data)


def concatenate(sources: Iterable[str], target: str) -> None:
    with create(target) as file:
        for path in sources:
            with open_file(path) as source:
                shutil.copyfileobj(source, file, _COPIED_AT_ONCE)


def make_folder(path: str) -> None:
    if not is_remote(path):
        os.makedirs(path, exist_ok=True)


def _is_taken_as_a_pattern(path: str) -> bool:
    """A store's `mv` and `rm` would act on all that it matches."""
    return is_remote(path) and bool(WILDCARD.search(path))


def move(source: str, target: str) -> None:
    """Within one store."""
    with _at(target) as (system, new), _at(source) as (_, old):
        if _is_taken_as_a_pattern(source) or _is_taken_as_a_pattern(target):
            system.cp_file(old, new)
            system.rm_file(old)
        else:
            system.mv(old, new)


def remove(path: str) -> None:
    """Delete a file, or a folder with all that is in it. It need not exist."""
    if _is_taken_as_a_pattern(path):
        remove_files([file.path for file in files_at(path)])
        return
    with suppress(FileNotFoundError), _at(path) as (system, name):
        system.rm(name, recursive=True)


def remove_empty_folders(above: str, below: str) -> None:
    """Those between two paths of a disk. A store has no empty folders."""
    if above.startswith(f"{below}/") and not is_remote(above) and WORK not in above[len(below) :]:
        with suppress(OSError):
            for folder in Path(above).relative_to(below).parents[:-1]:
                os.rmdir(below / folder)


def remove_files(paths: Sequence[str]) -> None:
    """Of one store, in as few requests as it allows."""
    together = []
    for path in paths:
        with suppress(FileNotFoundError), _at(path) as (system, name):
            if is_remote(path) and not _is_taken_as_a_pattern(path):
                together.append(name)
            else:
                system.rm_file(name)
    if together:
        with suppress(FileNotFoundError), _at(paths[0]) as (system, _):
            system.rm(together)
