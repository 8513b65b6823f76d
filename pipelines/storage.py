"""Files, wherever they are. A URL goes through Beam's `FileSystems`.

Local paths do not, because importing Beam takes longer than a small job does.
"""

import glob
import io
import os
import shutil
import stat
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from types import SimpleNamespace
from typing import Any, BinaryIO, NamedTuple, cast

from coref_lib.errors import InputError

_READ_AHEAD, _KEPT_IN_MEMORY = 1 << 20, 64 << 20


class File(NamedTuple):
    path: str
    size: int
    modified: float  # in seconds since 1970


def is_remote(path: str) -> bool:
    return "://" in path


@cache
def _beam() -> Any:
    from apache_beam.io.filesystems import FileSystems

    if has_extra("aws"):
        _share_s3_clients()
    return FileSystems


def _share_s3_clients() -> None:
    """Beam makes a client for every call, which takes far longer than the call."""
    import boto3
    from apache_beam.io.aws.clients.s3 import boto3_client

    @cache
    def client_of(process: int, **options: Any) -> Any:
        return boto3.session.Session().client(**options)

    session = SimpleNamespace(client=lambda **options: client_of(os.getpid(), **options))
    boto3_client.boto3 = SimpleNamespace(session=SimpleNamespace(Session=lambda: session))


@contextmanager
def _asking(path: str) -> Iterator[None]:
    """Each store's client has errors of its own; here they become one kind."""
    scheme = path.partition("://")[0]
    needs = {"gs": "gcp", "s3": "aws"}.get(scheme)
    if needs and not has_extra(needs):
        raise InputError(f"{scheme}:// needs an extra: pip install '.[{needs}]' in a clone", path)
    try:
        _beam().get_filesystem(path)
    except ValueError:
        raise InputError(f"Beam knows no file system for {scheme}://", path) from None
    try:
        yield
    except Exception as error:
        details = getattr(error, "exception_details", None) or {"": error}
        raise OSError(f"{path}: {next(iter(details.values()))}") from error


@cache
def has_extra(name: str) -> bool:
    try:
        return find_spec({"gcp": "google.cloud.storage", "aws": "boto3"}[name]) is not None
    except ImportError:
        return False


def join(folder: str, *names: str) -> str:
    return "/".join([folder.rstrip("/"), *names])


def absolute(path: str) -> str:
    return path.rstrip("/") if is_remote(path) else os.path.abspath(path)


def is_file(path: str) -> bool:
    if not is_remote(path):
        return os.path.isfile(path)
    with _asking(path):
        return _beam().exists(path)


def matching(pattern: str, root: str = "") -> list[File]:
    """The files at a path, under it at any depth, or matching it as a glob, in order of name.

    The start of the pattern that is `root` is taken literally.
    """
    if is_remote(pattern):
        with _asking(pattern):
            matches = _beam().match([pattern, join(pattern, "**")])
        found = (file for match in matches for file in match.metadata_list)
        unique = {File(f.path, f.size_in_bytes, f.last_updated_in_seconds) for f in found}
        return sorted(file for file in unique if not file.path.endswith("/"))
    paths, wild = set(), glob.escape(root) + pattern[len(root) :]
    for match in [pattern] if os.path.exists(pattern) else glob.glob(wild, recursive=True):
        paths.add(match)
        for folder, _, names in os.walk(match, followlinks=True):
            paths.update(os.path.join(folder, name) for name in names)
    files = []
    for path in sorted(paths):
        with suppress(FileNotFoundError):  # a broken link, or a file that has just gone
            if stat.S_ISREG((status := os.stat(path)).st_mode):
                files.append(File(path, status.st_size, status.st_mtime))
    return files


def open_file(path: str) -> BinaryIO:
    if not is_remote(path):
        return open(path, "rb")
    with _asking(path):
        file = _beam().open(path, compression_type="uncompressed")
    # Beam would fetch 16 MiB to read two bytes.
    return (
        io.BufferedReader(file.detach(), _READ_AHEAD) if type(file) is io.BufferedReader else file
    )


def read(path: str) -> bytes:
    with open_file(path) as file:
        return file.read()


@contextmanager
def create(path: str) -> Iterator[BinaryIO]:
    """A file that appears whole or not at all, so that a retried bundle does no harm."""
    if is_remote(path):
        with tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY) as spool:
            yield cast(BinaryIO, spool)
            _upload(cast(BinaryIO, spool), path)
        return
    aside = f"{path}.{uuid.uuid4().hex[:12]}.partial"
    try:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(aside, "wb") as file:
            yield file
        os.replace(aside, path)
    except BaseException as error:
        with suppress(OSError):
            os.remove(aside)
        if isinstance(error, OSError) and error.filename in (None, aside):
            error.filename = path
        raise


def _upload(source: BinaryIO, path: str) -> None:
    """An object store shows an object only once it is closed; a file system needs a rename."""
    is_atomic = path.startswith(("gs://", "s3://", "azfs://"))
    target = path if is_atomic else f"{path}.{uuid.uuid4().hex[:12]}.partial"
    source.seek(0)
    try:
        with _asking(path), _beam().create(target, compression_type="uncompressed") as file:
            shutil.copyfileobj(source, file, _READ_AHEAD)
    except BaseException:
        with suppress(OSError):
            remove(target)
        raise
    if not is_atomic:
        move({target: path})


def write(path: str, data: bytes) -> None:
    with create(path) as file:
        file.write(data)


def concatenate(sources: Iterable[str], target: str) -> None:
    with create(target) as file:
        for path in sources:
            with open_file(path) as source:
                shutil.copyfileobj(source, file)


def move(targets: dict[str, str]) -> None:
    """Each file to its target, which is in the same store."""
    for source, target in targets.items():
        if is_remote(source):
            with _asking(target):
                return _beam().rename(list(targets), list(targets.values()))
        os.makedirs(os.path.dirname(target) or ".", exist_ok=True)
        os.replace(source, target)


def remove(path: str) -> None:
    """Delete a file, or a folder with all that is in it. It need not exist."""
    if is_remote(path):
        if files := matching(path):
            with _asking(path):
                _beam().delete([file.path for file in files])
    elif os.path.isdir(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.remove(path)
