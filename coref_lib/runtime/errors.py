"""Three kinds of failure: of the input, of the machine, and of our own code."""

import sys

STANDARD_INPUT = "/standard-input/stdin"  # how the path of a job's copy of it ends


class InputError(ValueError):
    """Input or settings that cannot be used."""

    def __init__(self, cause: str, path: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, path, line)
        self.cause, self.path, self.line = cause, path, line

    def __str__(self) -> str:
        if self.path is None:
            return self.cause
        line = "" if self.line is None else f":{self.line}"
        return f"{shown_path(self.path)}{line}: {self.cause}"


class JobError(RuntimeError):
    """A job failed for a reason other than its input."""

    def __init__(self, message: str, traceback: str | None = None) -> None:
        super().__init__(message)
        self.traceback = traceback  # from the worker, where there is one


def is_of_the_environment(error: Exception) -> bool:
    """Whether the machine or the installation failed, as it would for any other document."""
    kinds: tuple[type, ...] = OSError, EOFError, MemoryError, ImportError, JobError
    if numba := sys.modules.get("numba"):  # a job without kernels does not import it
        kinds += (numba.NumbaError,)
    return isinstance(error, kinds)


def shown_path(path: str) -> str:
    return "-" if path.endswith(STANDARD_INPUT) else path


def quoted(text: str, limit: int = 60) -> str:
    """A piece of the input, short and free of control characters, for a message."""
    return repr(text if len(text) <= limit else text[:limit] + "…")


def counted(count: int, plural: str) -> str:
    singular = plural[:-3] + "y" if plural.endswith("ies") else plural.removesuffix("s")
    return f"{count:,} {singular if count == 1 else plural}"
