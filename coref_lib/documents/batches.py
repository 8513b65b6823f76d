"""Steps, the batches that they take and give, and the documents on which they fail."""

import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar, cast

from coref_lib.documents.document import Record, Source
from coref_lib.runtime.errors import (
    InputError,
    JobError,
    PluginError,
    counted,
    is_of_the_environment,
    quoted,
    shown_path,
)
from coref_schemas.stored import RejectedDocument

_OUR_BUG = "a bug in coref-beam"
MOST_MESSAGES = 1000
Item = TypeVar("Item")
Made = TypeVar("Made")
StoredTables = Callable[[str], Any]  # from "features" or "mentions" to its Arrow table, or None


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
        cause = f"{_OUR_BUG}, and not a fault in this document: {error!r}"
        cause = str(error) if isinstance(error, PluginError) else cause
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


def first_messages(messages: Iterable[str]) -> list[str]:
    """The same ones, in whatever order they came."""
    return sorted(set(messages))[:MOST_MESSAGES]


@dataclass(frozen=True)
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # all files that were not read, and why
    not_english: list[str] = field(default_factory=list)  # the name of one such document
    parsers: list[str] = field(default_factory=list)  # the names of those that made any syntax
    rejected: int = 0  # these two are filled in from the dead letters, once all stages are done
    first_rejected: list[Rejection] = field(default_factory=list)

    def __add__(self, other: "Tally") -> "Tally":
        counts = self.counts.copy()
        counts.update(other.counts)  # unlike +, this keeps a zero
        return Tally(
            counts,
            first_messages(self.warnings + other.warnings),
            sorted({*self.passed_over, *other.passed_over})
            if other.passed_over
            else self.passed_over,
            sorted(self.not_english + other.not_english)[:1],
            sorted({*self.parsers, *other.parsers}),
            self.rejected + other.rejected,
            (self.first_rejected + other.first_rejected)[:MOST_MESSAGES],
        )

    def describe(self) -> str:
        counts = self.counts
        shown = [name for name in ("documents", "words", "entities") if name in counts]
        text = ", ".join(counted(counts[name], name) for name in shown)
        if "mentions" in counts and "entities" not in counts:
            text += f", {counted(counts['mentions'], 'candidate mentions')}"
        if gold := counts["gold_mentions"]:
            text += f" (with {counts['gold_mentions_found'] / gold:.1%} of the annotated ones)"
        return text

    def describe_left_out(self) -> str:
        """To follow what was written."""
        rejected = f"; {counted(self.rejected, 'documents')} rejected"
        passed = f"; {counted(len(self.passed_over), 'files')} passed over"
        return rejected * bool(self.rejected) + passed * bool(self.passed_over)

    def warnings_by_kind(self, read: int) -> Iterator[list[str]]:
        yield self.warnings
        if count := self.counts["not_english"]:
            which = quoted(self.not_english[0]) + f" and {count - 1:,} more" * (count > 1)
            advice = "for other languages, pass --model multilingual"
            yield [
                f"the text of {which} does not look like English, which this model needs; {advice}"
            ]
        if first := self.first_rejected:
            yield [f"{self.rejected:,} of {read:,} documents were rejected"]
        if bug := next((rejection for rejection in first if rejection.traceback), None):
            plea = "please report the bug. The" if bug.cause.startswith(_OUR_BUG) else "the"
            yield [f"{plea} first traceback:\n{str(bug.traceback).rstrip()}"]


def count_rejections(rejections: Iterator[Rejection], read: int, max_rejected: float) -> Tally:
    """If they are too many of the documents read, the first is raised."""
    first: list[Rejection] = []
    count, unreadable, fault = 0, 0, None
    for rejection in rejections:
        first += [rejection] * (count < MOST_MESSAGES)
        count, unreadable = count + 1, unreadable + rejection.is_of_its_format
        fault = fault or (None if rejection.is_of_its_format else rejection)
    if count and (count >= read or count - unreadable > max_rejected * (read - unreadable)):
        advice = "; max_rejected in a --config file allows more" * (count < read)
        share = f" ({count:,} of {read:,} documents rejected{advice})"
        fault = fault or first[0]
        raise fault._replace(cause=fault.cause + share * (read > 1)).error()
    return Tally(rejected=count, first_rejected=first)


@dataclass(frozen=True)
class Batch(Generic[Item]):
    """Documents that travel together. An item is a `Record`, or has one as its `record`."""

    name: str  # sorts in input order, and names the batch's files
    items: list[Item]
    tally: Tally = field(default_factory=Tally)
    rejections: tuple[Rejection, ...] = ()
    is_last: bool = True  # of its split
    stored: StoredTables | None = None  # what `prepare` made of exactly these documents
    is_strict: bool = False  # then a failure is raised, and nothing is rejected

    def holding(self, items: list[Made]) -> "Batch[Made]":
        return replace(cast(Batch[Made], self), items=items)

    def noting(self, tally: Tally) -> "Batch[Item]":
        return replace(self, tally=self.tally + tally)

    def rejecting(self, failures: list[tuple[Any, Exception]]) -> "Batch[Item]":
        """With a rejection for each of these items. Leaving them out is up to the caller."""
        rejections = []
        for item, error in failures:
            if self.is_strict:
                raise error
            record = item if isinstance(item, Record) else item.record
            rejection = Rejection.of(error, record.source.path)
            rejections.append(rejection._replace(document=record.document.id, source=record.source))
        stored = None if rejections else self.stored
        return replace(self, rejections=(*self.rejections, *rejections), stored=stored)

    def map(self, function: Callable[[Item], Made]) -> "Batch[Made]":
        made, failures = [], []
        for item in self.items:
            try:
                made.append(function(item))
            except Exception as error:
                if is_of_the_environment(error):
                    raise
                failures.append((item, error))
        return self.rejecting(failures).holding(made)

    def map_together(self, function: Callable[[list[Item]], list[Made]]) -> "Batch[Made]":
        """All items in one call; only if that fails, one at a time, to find which do."""
        try:
            return self.holding(function(self.items))
        except Exception as error:
            if self.is_strict or is_of_the_environment(error):
                raise
        return self.map(lambda item: function([item])[0])


def batch_of(
    name: str, found: list[Item | Aside], is_last: bool = True, stored: StoredTables | None = None
) -> Batch[Item]:
    items = [item for item in found if not isinstance(item, Aside)]
    rejections = tuple(item for item in found if isinstance(item, Rejection))
    passed_over = sorted(item.message for item in found if isinstance(item, PassedOver))
    remarks = first_messages(item.message for item in found if isinstance(item, Remark))
    tally = Tally(Counter(read=len(items) + len(rejections)), remarks, passed_over)
    return Batch(name, items, tally, rejections, is_last, stored)


class Step:
    """A function from a batch to a batch, with its further arguments. A reader may yield many.

    `load` runs once in each process, and the function gets its result after the batch. A Beam
    job makes a stage of this name, typed by the function's annotations.
    """

    def __init__(
        self,
        name: str,
        function: Callable[..., Batch[Any] | Iterator[Batch[Any]]],
        *arguments: object,
        load: Callable[[], object] | None = None,
    ) -> None:
        self.name, self.function, self.arguments, self.load = name, function, arguments, load

    def apply(self, batch: Any, loaded: object) -> Iterable[Batch[Any]]:
        made = self.function(batch, *[loaded] * bool(self.load), *self.arguments)
        return [made] if isinstance(made, Batch) else made


def run_steps(steps: Iterable[Step], batches: Iterable[Any]) -> Iterator[Batch[Any]]:
    """In this process, one batch at a time."""
    for step in steps:
        apply = partial(step.apply, loaded=step.load and step.load())
        batches = chain.from_iterable(map(apply, batches))
    return iter(batches)
