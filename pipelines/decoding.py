"""Text files as people save them (compressed, in UTF-16, with a BOM), read as plain UTF-8."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from typing import IO, cast

from coref_lib import limits
from coref_lib.errors import InputError
from pipelines import storage

BLOCK = 1 << 18
_GZIP = b"\x1f\x8b"
_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def is_plain(path: str) -> bool:
    """Whether offsets in the file are offsets in its text, so that it can be read in pieces."""
    with storage.open_file(path) as file:
        return file.read(2) not in (_GZIP, *_UTF16)


def blocks(path: str, start: int = 0) -> Iterator[bytes]:
    """The file's text as UTF-8. Only a plain file may have a `start`."""
    try:
        with storage.open_file(path) as file:
            compressed = not start and file.read(2) == _GZIP
            file.seek(start)
            stream = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if compressed else file
            block = stream.read(BLOCK)
            utf16 = not start and block.startswith(_UTF16)
            decoder = codecs.getincrementaldecoder("utf-16")()
            while block:
                if stream.tell() > max(limits.EXPANDED_BYTES, limits.EXPANSION * file.tell()):
                    cause = f"the gzip data expands more than {limits.EXPANSION} times"
                    raise InputError(f"{cause}; if that is right, decompress it first", path)
                yield decoder.decode(block).encode() if utf16 else block
                block = stream.read(BLOCK)
            decoder.decode(b"", final=True)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError("the gzip data is damaged or cut short", path) from error
    except UnicodeError as error:
        raise InputError("the file begins as UTF-16 but is not valid UTF-16", path) from error
    except OSError as error:
        raise unreadable(path, error) from error


def unreadable(path: str, error: OSError) -> InputError:
    if storage.is_remote(path):
        raise error  # a store that did not answer may do so when the runner tries again
    return InputError(f"the file cannot be read: {error.strerror or error}", path)


def decode_exactly(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        cause = f"byte 0x{error.object[error.start]:02x} is not UTF-8; save the file as UTF-8"
        raise InputError(cause, line=error.object.count(b"\n", 0, error.start) + 1) from error


def decode(data: bytes) -> str:
    """With line feeds alone at the ends of lines."""
    text = decode_exactly(data)
    return re.sub(r"(?<!\r)\r++(?=\n|\Z)", "", text) if "\r" in text else text


def pieces(
    path: str, boundary: re.Pattern[bytes], start: int = 0, end: int | None = None
) -> Iterator[tuple[int, bytes]]:
    """Cut the text before each line that `boundary` matches, from the line feed that precedes it.

    Yields the offset and bytes of each piece that begins from `start` up to `end`. The start of
    the file begins a piece too.
    """
    offset = max(start - 1, 0)
    owned = start == 0  # otherwise the first piece belongs to whoever reads the range before
    buffer = bytearray()
    for block in blocks(path, offset):
        searched = max(buffer.rfind(b"\n", -256), len(buffer) - 256, 0)
        buffer += block
        cut = 0
        for boundary_at in [match.start() + 1 for match in boundary.finditer(buffer, searched)]:
            if owned:
                yield offset + cut, bytes(buffer[cut:boundary_at])
            owned, cut = True, boundary_at
            if end is not None and offset + cut >= end:
                return
        del buffer[:cut]
        offset += cut
        if not owned and end is not None and offset + len(buffer) > end + 256:
            return
        if len(buffer) > limits.DOCUMENT_BYTES:
            cause = f"a document is larger than {limits.DOCUMENT_BYTES >> 20} MiB"
            raise InputError(cause, path, lines_before(path, offset) + 1)
    if owned and buffer:
        yield offset, bytes(buffer)


def lines_before(path: str, offset: int, start: int = 0) -> int:
    lines = 0
    for block in blocks(path, start):
        if offset <= start:
            break
        lines += block.count(b"\n", 0, offset - start)
        start += len(block)
    return lines


class LineFinder:
    """Line numbers for offsets. Where these come in order, it goes on from the one before."""

    def __init__(self) -> None:
        self._path, self._offset, self._line = "", 0, 1

    def at(self, path: str, offset: int) -> int:
        if path != self._path or offset < self._offset or not is_plain(path):
            self._path, self._offset, self._line = path, 0, 1
        self._line += lines_before(path, offset, self._offset)
        self._offset = offset
        return self._line
