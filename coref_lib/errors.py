"""The failures that a user can mend, each shown as one message."""


class InputError(ValueError):
    """Input or settings that cannot be used."""

    def __init__(self, cause: str, path: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, path, line)
        self.cause, self.path, self.line = cause, path, line

    def __str__(self) -> str:
        if self.path is None:
            return self.cause
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.cause}"


class JobError(RuntimeError):
    """A pipeline failed for a reason other than its input."""


def quoted(text: str, limit: int = 60) -> str:
    """A piece of the input, short and free of control characters, for a message."""
    return repr(text if len(text) <= limit else text[:limit] + "…")


def counted(count: int, plural: str) -> str:
    singular = plural[:-3] + "y" if plural.endswith("ies") else plural.removesuffix("s")
    return f"{count:,} {singular if count == 1 else plural}"
