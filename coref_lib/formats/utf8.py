"""A file's text as blocks of UTF-8, wherever it is stored and however it was saved."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain

from coref_lib.documents import limits
from coref_lib.runtime.errors import InputError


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


class Utf8File:
    def __init__(self, path: str, read: Callable[[int], Iterator[bytes]]) -> None:
        self.path, self._read = path, read
        self._after_opening: Iterator[bytes] | None = None

    @cached_property
    def opening(self) -> bytes:
        self._after_opening = self._read(0)
        return next(self._after_opening, b"")

    def blocks(self, start: int) -> Iterator[bytes]:
        """`start` is 0 unless the file is plain. The first pass goes on from the opening."""
        if start or self._after_opening is None:
            return self._read(start)
        rest, self._after_opening = self._after_opening, None
        return chain([self.opening], rest)

    def whole(self, most_bytes: int, if_larger: str) -> bytes:
        data = bytearray()
        for block in self.blocks(0):
            data += block
            if len(data) > most_bytes:
                raise InputError(if_larger)
        return bytes(data)

    def cut(
        self, boundary: re.Pattern[bytes], start: int = 0, end: int | None = None
    ) -> Iterator[tuple[int, bytes]]:
        """Cut before each line that `boundary` matches, from the line feed that precedes it.

        Yields the offset and bytes of each piece that begins from `start` up to `end`. The start
        of the file begins a piece too.
        """
        offset = max(start - 1, 0)
        owned = start == 0  # otherwise the first piece belongs to whoever reads the range before
        buffer = bytearray()
        for block in self.blocks(offset):
            searched = max(buffer.rfind(b"\n", -256), len(buffer) - 256, 0)
            buffer += block
            cut = 0
            for boundary_at in (it.start() + 1 for it in boundary.finditer(buffer, searched)):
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
                raise InputError(cause, self.path, self.lines_before(offset) + 1)
        if owned and buffer:
            yield offset, bytes(buffer)

    def lines_before(self, offset: int, start: int = 0) -> int:
        lines = 0
        for block in self.blocks(start):
            if offset <= start:
                break
            lines += block.count(b"\n", 0, offset - start)
            start += len(block)
        return lines
