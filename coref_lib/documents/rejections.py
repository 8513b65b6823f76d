"""A document that was set aside, and whose fault that was."""

import traceback
from typing import NamedTuple

from coref_lib.documents.document import Source
from coref_lib.runtime.errors import InputError, JobError, is_of_the_environment, shown_path
from coref_schemas.stored import RejectedDocument


class Rejection(NamedTuple):
    """A dead letter: a document that is bad input or, if there is a traceback, that met a bug."""

    path: str
    line: int | None
    cause: str
    document: str | None = None  # its name, if that could be read
    traceback: str | None = None
    source: Source | None = None  # where the line is still to be looked up
    is_of_its_format: bool = False  # as a PDF's is, which says nothing of the other documents

    @classmethod
    def of(
        cls, error: Exception, path: str, line: int | None = None, document: str | None = None
    ) -> "Rejection":
        """A failure of the environment is no document's, and is raised again."""
        if isinstance(error, InputError):
            return cls(path, line, error.cause, document)
        if is_of_the_environment(error):
            raise error
        cause = f"a bug in coref-beam or a plug-in, and no fault of this document: {error!r}"
        return cls(path, line, cause, document, "".join(traceback.format_exception(error)))

    def __str__(self) -> str:
        return f"{'set aside' if self.traceback else 'rejected'} {self.error()}"

    def error(self) -> InputError | JobError:
        error = InputError(self.cause, self.path, self.line)
        return error if self.traceback is None else JobError(str(error), self.traceback)

    def described(self) -> RejectedDocument:
        row = RejectedDocument(
            path=shown_path(self.path), line=self.line, document=self.document, cause=self.cause
        )
        if self.traceback:
            row.traceback = self.traceback
        return row


class PassedOver(NamedTuple):
    """A file in a folder that is in no known format."""

    message: str


class Remark(NamedTuple):
    """A warning about a file as a whole."""

    message: str


Aside = Rejection | PassedOver | Remark  # what a reader finds besides documents
