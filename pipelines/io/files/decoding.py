"""Text files in any storage, read as plain UTF-8."""

from collections.abc import Iterator
from functools import lru_cache, partial

from coref_lib.formats.decoding import is_stored_as_utf8, utf8_blocks
from coref_lib.formats.files import Landmarks, Piece, Utf8File
from coref_lib.runtime.errors import InputError

from . import storage


def is_plain(path: str, encoding: str | None = None) -> bool:
    """Whether offsets in the file are offsets in its text, so that it can be read in pieces."""
    with storage.open_file(path) as file:
        return is_stored_as_utf8(file, path, encoding)


def blocks(
    path: str, start: int = 0, is_checked: bool = False, encoding: str | None = None
) -> Iterator[bytes]:
    """The file's text as UTF-8. Only a plain file may have a `start`."""
    try:
        with storage.open_file(path) as file:
            yield from utf8_blocks(file, path, start, is_checked, encoding)
    except OSError as error:
        raise unreadable(path, error) from error


def unreadable(path: str, error: OSError) -> InputError:
    if storage.is_remote(path):
        raise error  # a store that did not answer may do so when the runner tries again
    return InputError(f"the file cannot be read: {error.strerror or error}", path)


def as_utf8(path: str, encoding: str | None = None) -> Utf8File:
    """Of a compressed file it gives all or nothing."""
    read = partial(blocks, path, is_checked=True, encoding=encoding)
    return Utf8File(path, read, lambda what: _landmarks(*storage.files_at(path), what))


def content_of(piece: Piece) -> Utf8File:
    return as_utf8(piece.path, piece.encoding)


@lru_cache(maxsize=64)
def _landmarks(file: storage.File, what: str) -> Landmarks:
    """What this process has counted in the file as it is now."""
    return [(0, 0)]


def line_at(path: str, offset: int) -> int:
    content = as_utf8(path)
    if is_plain(path):
        return 1 + content.count_before(offset, "lines", content.lines_between)
    return 1 + content.lines_between(0, offset)
