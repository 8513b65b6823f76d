"""A worker's failure with its kind, where a runner would pass on only the text of a traceback."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from coref_lib.runtime.errors import InputError, JobError

from ..files import storage
from ..files.values import read_value, write_value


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


def recorded(path: str) -> InputError | JobError | None:
    with suppress(OSError):
        if storage.is_file(path):
            message, where = read_value(path, _Failure)
            return InputError(message) if where is None else JobError(message, where)
    return None
