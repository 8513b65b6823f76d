"""No output may be, or hold, one of its job's inputs."""

import os
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress

from coref_lib.formats.files import Piece
from coref_lib.runtime.errors import InputError

from ..files import decoding, storage
from ..files.json_values import PASSED_OVER, REJECTED
from ..files.storage import WORK
from ..inputs.finding import files_named
from ..inputs.own_outputs import is_own_output
from .reading_page import folder_beside


def guard_inputs(
    inputs: Iterable[str],
    outputs: Iterable[str],
    settings: Iterable[str] = (),
    needs_chains: bool | None = None,
) -> None:
    """Refuse an output that is or holds an input. Files of settings may lie in a folder.

    `needs_chains` is given for a job that takes raw text, and so passes over what we wrote.
    """
    written: dict[Hashable, str] = {}
    for output in outputs:
        name = output.rstrip("/") or "/"
        lists = f"{name}.{REJECTED}", f"{name}.{PASSED_OVER}"
        for path in (name, name + WORK, folder_beside(name), *lists):
            written |= {_identity(file.path): path for file in storage.files_at(path)}
    if not written:
        return
    for file in (file for name in inputs for file in _files_read(name, needs_chains)):
        read = file.path if isinstance(file, Piece) else file
        if output := written.get(_identity(read), ""):
            is_ours = isinstance(file, Piece) and is_own_output(file, decoding.content_of(file))
            if needs_chains is None or not is_ours:
                _refuse(output, read)
    for path in settings:
        if (output := written.get(_identity(path), "")) and storage.is_file(output):
            _refuse(output, path)


def _refuse(output: str, path: str | int) -> None:
    verb = "is" if storage.is_file(output) else "holds"
    which = "the standard input" if isinstance(path, int) else f"the input {path}"
    raise InputError(f"this {verb} {which}; write to a place outside the inputs", output)


def _files_read(name: str, needs_chains: bool | None) -> Iterator[Piece | str | int]:
    if name == "-" and not os.path.exists(name):
        yield 0  # the shell may have opened a file for it
        return
    try:
        files = files_named(name, needs_chains is not None, needs_chains is not False)
        yield from (piece for piece, _, _ in files)
    except InputError:  # the job will say why, unless this is another kind of input
        yield from (file.path for file in storage.matching(name))


def _identity(path: str | int) -> Hashable:
    """The same for any spelling of a file's name, and for any link to it."""
    if isinstance(path, int) or not storage.is_remote(path):
        with suppress(OSError):
            status = os.stat(path)
            return status.st_dev, status.st_ino
    return path
