"""No output may be, or hold, one of its job's inputs."""

import os
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress

from coref_lib.runtime.errors import InputError

from ..files import storage
from ..files.disk import WORK
from ..inputs.finding import files_named
from ..work.ledger import PASSED_OVER, REJECTED


def spare(inputs: Iterable[str], outputs: Iterable[str], settings: Iterable[str] = ()) -> None:
    """Refuse an output that is or holds an input. Files of settings may lie in a folder."""
    written: dict[Hashable, str] = {}
    for output in outputs:
        name = output.rstrip("/") or "/"
        for path in (name, name + WORK, f"{name}.{REJECTED}", f"{name}.{PASSED_OVER}"):
            written |= {_identity(file.path): path for file in storage.files_at(path)}
    if not written:
        return
    for read in (read for name in inputs for read in _files_read(name)):
        if output := written.get(_identity(read), ""):
            _refuse(output, read)
    for path in settings:
        if (output := written.get(_identity(path), "")) and storage.is_file(output):
            _refuse(output, path)


def _refuse(output: str, path: str | int) -> None:
    verb = "is" if storage.is_file(output) else "holds"
    which = "the standard input" if isinstance(path, int) else f"the input {path}"
    raise InputError(f"this {verb} {which}; write to a place outside the inputs", output)


def _files_read(name: str) -> Iterator[str | int]:
    if name == "-" and not os.path.exists(name):
        yield 0  # the shell may have opened a file for it
        return
    try:
        yield from (piece.path for piece, _, _ in files_named(name))
    except InputError:  # the job will say why, unless this is another kind of input
        yield from (file.path for file in storage.matching(name))


def _identity(path: str | int) -> Hashable:
    """The same for any spelling of a file's name, and for any link to it."""
    if isinstance(path, int) or not storage.is_remote(path):
        with suppress(OSError):
            status = os.stat(path)
            return status.st_dev, status.st_ino
    return path
