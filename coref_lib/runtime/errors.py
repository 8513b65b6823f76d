"""The kinds of failure, and how messages show the user's text."""

import re
import shlex
import sys

STANDARD_INPUT = "/standard-input/stdin"  # how the path of a job's copy of it ends
_UNDECODED = re.compile("[\udc80-\udcff]")  # how Python keeps a name's bytes that are not UTF-8
_OBEYED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class InputError(ValueError):
    """The `ValueError` that is raised for input or settings that cannot be used."""

    def __init__(self, cause: str, path: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, path, line)
        self.cause, self.path, self.line = cause, path, line

    def __str__(self) -> str:
        if self.path is None:
            return self.cause
        line = "" if self.line is None else f":{self.line}"
        return f"{on_one_line(shown_path(self.path))}{line}: {self.cause}"


class JobError(RuntimeError):
    """Raised when a job fails for a reason other than its input."""

    def __init__(self, message: str, traceback: str | None = None) -> None:
        super().__init__(message)
        self.traceback = traceback  # from the worker, where there is one


class PluginError(RuntimeError):
    """A user's own code failed on a document."""


def is_of_the_environment(error: Exception) -> bool:
    """Whether the machine or the installation failed, as it would for any other document."""
    kinds: tuple[type, ...] = OSError, EOFError, MemoryError, ImportError, JobError
    if numba := sys.modules.get("numba"):  # a job without kernels does not import it
        kinds += (numba.NumbaError,)
    return isinstance(error, kinds)


def how_to_install(extra: str) -> str:
    """By this Python's own pip, which has coref-beam and so fetches only what the extra needs."""
    return f"{shlex.quote(sys.executable)} -m pip install 'coref-beam[{extra}]'"


def shown_path(path: str) -> str:
    return "-" if path.endswith(STANDARD_INPUT) else as_text(path)


def as_text(name: str) -> str:
    """A file's name as valid Unicode. In Latin-1, café becomes caf%E9."""
    return _UNDECODED.sub(lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", name)


def printable(text: str) -> str:
    """With the characters that a terminal would obey spelt out."""
    return _OBEYED.sub(lambda control: ascii(control[0])[1:-1], as_text(text))


def on_one_line(name: str) -> str:
    return printable(name).replace("\n", "\\n")


def quoted(text: str, limit: int = 60) -> str:
    """A piece of the input, short and free of control characters, for a message."""
    return repr(text if len(text) <= limit else text[:limit] + "…")


def counted(count: int, plural: str) -> str:
    singular = plural[:-3] + "y" if plural.endswith("ies") else plural.removesuffix("s")
    return f"{count:,} {singular if count == 1 else plural}"
