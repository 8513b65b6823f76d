"""What a failure says: its kind, which a runner would lose, and only places that still exist."""

import os
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from coref_lib.runtime.errors import InputError, JobError

from ..files import storage
from ..files.json_values import read_value, write_value
from ..files.storage import WORK


class _Failure(NamedTuple):
    message: str
    traceback: str | None  # None where the input was at fault


@contextmanager
def recording(path: str | None) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if path:
            with suppress(OSError):  # then the runner's own message must do
                write_value(path, _described(error))
        raise


def _described(error: Exception) -> _Failure:
    if isinstance(error, InputError):
        return _Failure(str(error), None)
    if isinstance(error, JobError) and error.traceback:
        return _Failure(str(error), error.traceback)
    return _Failure(f"{type(error).__name__}: {error}", "".join(traceback.format_exception(error)))


@contextmanager
def naming_what_remains(folder: str) -> Iterator[None]:
    """For a block that may remove the folder. Its errors then name the place that held it."""

    def renamed(text: Any) -> Any:
        if not isinstance(text, str):
            return text
        return re.sub(rf"{re.escape(folder)}(/[^'\":]*)?", lambda it: _remaining(it[0]), text)

    try:
        yield
    except (OSError, JobError) as error:
        error.args = tuple(map(renamed, error.args))
        for name in ("filename", "filename2"):
            if path := getattr(error, name, None):
                setattr(error, name, renamed(path))
        raise


def _remaining(path: str) -> str:
    if storage.is_remote(path):
        return f"the job's work in {os.path.dirname(path.partition(WORK)[0])}"
    if os.path.exists(path) or (os.path.isdir(os.path.dirname(path)) and not path.endswith(WORK)):
        return path
    return f"the job's work in {next(filter(Path.exists, Path(path).parents))}"


def recorded(path: str) -> InputError | JobError | None:
    with suppress(OSError):
        if storage.is_file(path):
            message, where = read_value(path, _Failure)
            return InputError(message) if where is None else JobError(message, where)
    return None
