"""What the stages counted and noticed, as a value that adds and stays small."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from coref_lib.documents.rejections import Rejection
from coref_lib.runtime.errors import counted, quoted

MOST_MESSAGES = 1000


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
        shown = [name for name in ("documents", "words", "mentions", "entities") if name in counts]
        text = ", ".join(counted(counts[name], name) for name in shown)
        if gold := counts["gold_mentions"]:
            text += f" (among them {counts['gold_mentions_found'] / gold:.1%} of the gold ones)"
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
            advice = "a model for another language is trained with --language"
            yield [f"the text of {which} does not look like English, as it must here; {advice}"]
        if first := self.first_rejected:
            yield [f"{self.rejected:,} of {read:,} documents were rejected"]
        if bug := next((r.traceback for r in first if r.traceback), None):
            yield [f"please report the bug. The first traceback:\n{bug.rstrip()}"]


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
