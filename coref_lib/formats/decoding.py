"""Text files as people save them (compressed, or in another encoding), read as plain UTF-8."""

import codecs
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, BinaryIO

import webencodings
from xopen import xopen

from coref_lib.documents import limits
from coref_lib.formats.files import (
    CONVERTED,
    is_named_as_text,
    is_parquet,
    marked,
    markup_named_by,
    may_be_parquet,
    named_as,
)
from coref_lib.markup.languages import declared_encoding
from coref_lib.markup.prose import HTML
from coref_lib.runtime.errors import InputError

BLOCK = 1 << 18
_BZIP2 = re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)")

codecs.register_error("coref-marked", marked)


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


def _unpacking(content: Any, path: str) -> Any:
    """A stream of the decompressed content, or the content itself."""
    opening = content.read(10)
    content.seek(0)
    # Of the formats, only bzip2 begins as a text may.
    may_be_bzip2 = path.lower().endswith(".bz2") or not is_named_as_text(path)
    if opening.startswith(b"BZh") and not (may_be_bzip2 and _BZIP2.match(opening)):
        return content
    return xopen(content, "rb", threads=0)


def _encoding_of(opening: bytes, path: str, named: str | None) -> webencodings.Encoding:
    """A byte order mark decides, then the user, and then what a page declares."""
    is_a_page = markup_named_by(path) == HTML or (
        not named_as(path) and opening[:99].lstrip()[:1] == b"<"
    )
    fallback = webencodings.UTF8
    is_binary = named_as(path) == CONVERTED or (may_be_parquet(path) and is_parquet(opening))
    if named and not is_binary:
        fallback = webencodings.Encoding(codecs.lookup(named).name, codecs.lookup(named))
    if is_a_page and (declared := declared_encoding(opening.decode("latin-1"))):
        # Pages keep their old declaration when they are saved again as UTF-8.
        is_utf8 = not opening.isascii() and "\ufffd" not in opening.decode(errors="replace")[:-1]
        fallback = webencodings.UTF8 if is_utf8 else fallback if named else declared
    return webencodings.decode(opening[:3], fallback, "ignore")[1]


def is_stored_as_utf8(file: BinaryIO, path: str, encoding: str | None) -> bool:
    content: Any = _Content(file)
    is_stored = _unpacking(content, path) is content
    return is_stored and _encoding_of(file.read(BLOCK), path, encoding).name == "utf-8"


def _decompressed(file: BinaryIO, path: str, is_checked: bool) -> Iterator[bytes]:
    """A checksum comes last, so to check a file is to read it twice."""
    content: Any = _Content(file)
    if (stream := _unpacking(content, path)) is content:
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


def utf8_blocks(
    file: BinaryIO, path: str, start: int, is_checked: bool, encoding: str | None
) -> Iterator[bytes]:
    """Only a file that is stored as UTF-8 may have a `start`."""
    file.seek(start)
    plain = iter(partial(file.read, BLOCK), b"")
    data = plain if start else _decompressed(file, path, is_checked)
    opening = next(data, b"")
    try:
        # UTF-8 passes unchecked, so that a wrong byte costs only the document that has it.
        if start or (own := _encoding_of(opening, path, encoding)).name == "utf-8":
            yield from filter(None, chain([opening], data))
        else:
            texts, _ = webencodings.iter_decode(chain([opening], data), own, "coref-marked")
            yield from (text.encode(errors="surrogatepass") for text in texts)
    except UnicodeError as error:
        raise InputError(f"the file is not in {encoding}: {error}", path) from error
