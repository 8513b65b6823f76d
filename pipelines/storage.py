"""Files, wherever they are. A URL goes through Beam's `FileSystems`.

Local paths do not, because importing Beam takes longer than a small job does.
"""

import glob
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, NamedTuple


class File(NamedTuple):
    path: str
    size: int


def is_remote(path: str) -> bool:
    return "://" in path


def _beam() -> Any:
    from apache_beam.io.filesystems import FileSystems

    return FileSystems


def join(folder: str, *names: str) -> str:
    return "/".join([folder.rstrip("/"), *names])


def absolute(path: str) -> str:
    return path.rstrip("/") if is_remote(path) else os.path.abspath(path)


def is_file(path: str) -> bool:
    return _beam().exists(path) if is_remote(path) else os.path.isfile(path)


def matching(pattern: str) -> list[File]:
    """The files at a path, under it at any depth, or matching it as a glob, in order of name."""
    if is_remote(pattern):
        matches = _beam().match([pattern, join(pattern, "**")])
        found = {File(f.path, f.size_in_bytes) for match in matches for f in match.metadata_list}
        return sorted(file for file in found if not file.path.endswith("/"))
    paths = set()
    for match in [pattern] if os.path.exists(pattern) else glob.glob(pattern, recursive=True):
        paths.add(match)
        for folder, _, names in os.walk(match, followlinks=True):
            paths.update(os.path.join(folder, name) for name in names)
    return [File(path, os.path.getsize(path)) for path in sorted(paths) if os.path.isfile(path)]


def open_file(path: str) -> BinaryIO:
    if is_remote(path):
        return _beam().open(path, compression_type="uncompressed")
    return open(path, "rb")


def read(path: str) -> bytes:
    with open_file(path) as file:
        return file.read()


@contextmanager
def create(path: str) -> Iterator[BinaryIO]:
    """A file that appears whole or not at all, so that a retried bundle does no harm."""
    aside = f"{path}.{uuid.uuid4().hex[:12]}.partial"
    try:
        if not is_remote(path):
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with _create(aside) as file:
            yield file
        move(aside, path)
    except BaseException:
        with suppress(OSError):
            remove(aside)
        raise


def _create(path: str) -> BinaryIO:
    if is_remote(path):
        return _beam().create(path, compression_type="uncompressed")
    return open(path, "wb")


def write(path: str, data: bytes) -> None:
    with create(path) as file:
        file.write(data)


def concatenate(sources: Iterable[str], target: str) -> None:
    with create(target) as file:
        for path in sources:
            with open_file(path) as source:
                shutil.copyfileobj(source, file)


def move(source: str, target: str) -> None:
    if is_remote(source):
        _beam().rename([source], [target])
    else:
        os.makedirs(os.path.dirname(target) or ".", exist_ok=True)
        os.replace(source, target)


def remove(path: str) -> None:
    """Delete a file, or a folder with all that is in it. It need not exist."""
    if is_remote(path):
        if files := matching(path):
            _beam().delete([file.path for file in files])
    elif os.path.isdir(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.remove(path)
