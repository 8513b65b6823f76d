"""Text files as people save them (compressed, in UTF-16, with a BOM), read as plain UTF-8."""

import io
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, BinaryIO

import webencodings
from xopen import xopen

from coref_lib.documents import limits
from coref_lib.formats.utf8 import Utf8File
from coref_lib.runtime.errors import InputError

from . import storage

BLOCK = 1 << 18


class _Content(io.RawIOBase):
    """A file without its name, which xopen would trust more than its content."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self.is_reading = False  # stays true if the storage fails, and so not the data
        self.seek, self.tell = file.seek, file.tell  # type: ignore[method-assign]
        self.readable = self.seekable = lambda: True  # type: ignore[method-assign]

    def readinto(self, buffer: Any) -> int:
        self.is_reading = True
        count, self.is_reading = self._file.readinto(buffer), False
        return count


def _is_utf8(opening: bytes) -> bool:
    return webencodings.decode(opening[:3], webencodings.UTF8)[1] is webencodings.UTF8


def is_plain(path: str) -> bool:
    """Whether offsets in the file are offsets in its text, so that it can be read in pieces."""
    with storage.open_file(path) as file:
        content: Any = _Content(file)
        return xopen(content, "rb", threads=0) is content and _is_utf8(file.read(3))


def _decompressed(file: BinaryIO, path: str, is_checked: bool) -> Iterator[bytes]:
    """A checksum comes last, so to check a file is to read it twice."""
    content: Any = _Content(file)
    if (stream := xopen(content, "rb", threads=0)) is content:
        return iter(partial(file.read, BLOCK), b"")
    if not is_checked:
        return _expanded(stream, content, path)
    deque(_expanded(stream, content, path), maxlen=0)
    file.seek(0)
    return _decompressed(file, path, is_checked=False)


def _expanded(stream: Any, content: _Content, path: str) -> Iterator[bytes]:
    size = 0
    try:
        while block := stream.read(BLOCK):
            size += len(block)
            if size > max(limits.EXPANDED_BYTES, limits.EXPANSION * content.tell()):
                cause = f"the compressed data expands more than {limits.EXPANSION} times"
                raise InputError(f"{cause}; if that is right, decompress it first", path)
            yield block
    except Exception as error:  # each format has errors of its own
        if content.is_reading or isinstance(error, InputError | MemoryError):
            raise
        read = f"{content.tell():,} bytes were read, and gave {_readable(content):,} of text"
        cause = f"the compressed data is damaged or cut short: {read}, none of which is used"
        raise InputError(cause, path) from error


def _readable(content: Any) -> int:
    """In small steps, since a read that fails gives nothing of what came before the fault."""
    content.seek(0)
    stream: Any = xopen(content, "rb", threads=0)
    size = 0
    with suppress(Exception):
        while block := stream.read1(1 << 12):
            size += len(block)
    return size


def blocks(path: str, start: int = 0, is_checked: bool = False) -> Iterator[bytes]:
    """The file's text as UTF-8. Only a plain file may have a `start`."""
    try:
        with storage.open_file(path) as file:
            file.seek(start)
            plain = iter(partial(file.read, BLOCK), b"")
            data = plain if start else _decompressed(file, path, is_checked)
            opening = next(data, b"")
            # UTF-8 passes unchecked, so that a wrong byte costs only the document that has it.
            if start or _is_utf8(opening):
                yield from filter(None, chain([opening], data))
            else:
                texts, _ = webencodings.iter_decode(chain([opening], data), "utf-8", "strict")
                yield from map(str.encode, texts)
    except UnicodeError as error:
        raise InputError("the file begins as UTF-16 but is not valid UTF-16", path) from error
    except OSError as error:
        raise unreadable(path, error) from error


def unreadable(path: str, error: OSError) -> InputError:
    if storage.is_remote(path):
        raise error  # a store that did not answer may do so when the runner tries again
    return InputError(f"the file cannot be read: {error.strerror or error}", path)


def as_utf8(path: str) -> Utf8File:
    """Of a compressed file it gives all or nothing."""
    return Utf8File(path, partial(blocks, path, is_checked=True))


class LineFinder:
    """Line numbers for offsets. Where these come in order, it goes on from the one before."""

    def __init__(self) -> None:
        self._path, self._offset, self._line = "", 0, 1

    def at(self, path: str, offset: int) -> int:
        if path != self._path or offset < self._offset or not is_plain(path):
            self._path, self._offset, self._line = path, 0, 1
        self._line += Utf8File(path, partial(blocks, path)).lines_before(offset, self._offset)
        self._offset = offset
        return self._line
