"""What the stages counted and noticed, as a value that adds and stays small."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from coref_lib.documents.rejections import Rejection
from coref_lib.runtime.errors import counted

MOST_MESSAGES = 1000


def first_messages(messages: Iterable[str]) -> list[str]:
    """The same ones, in whatever order they came."""
    return sorted(set(messages))[:MOST_MESSAGES]


@dataclass(frozen=True)
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # files in no known format, and why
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
            first_messages(self.passed_over + other.passed_over),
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
