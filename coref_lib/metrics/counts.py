"""Counts that add across documents, and the scores that follow from them."""

from dataclasses import dataclass, field
from typing import NamedTuple

# Fractional numerators are held in fixed point, so that a sum is the same in any order.
ONE = 1 << 48

COUNTED = ("mentions", "muc", "bcub", "ceafm", "ceafe", "blanc_links", "blanc_non_links", "lea")
REPORTED = ("mentions", "muc", "bcub", "ceafm", "ceafe", "blanc", "lea")
CONLL_METRICS = ("muc", "bcub", "ceafe")


class Score(NamedTuple):
    """One metric's figures, from 0 to 1."""

    recall: float
    precision: float
    f1: float


class Counts(NamedTuple):
    """The two fractions of one metric, each term times ONE."""

    recall_numerator: int = 0
    recall_denominator: int = 0
    precision_numerator: int = 0
    precision_denominator: int = 0

    @classmethod
    def of(cls, *terms: float) -> "Counts":
        return cls(*(round(term * ONE) for term in terms))

    def terms(self) -> list[float]:
        return [term / ONE for term in self]

    def score(self) -> Score:
        recall = self[0] / self[1] if self[1] else 0.0
        precision = self[2] / self[3] if self[3] else 0.0
        f1 = 2 * recall * precision / (recall + precision) if recall + precision else 0.0
        return Score(recall, precision, f1)


@dataclass(frozen=True)
class Statistics:
    """The counts of every metric for some documents. `Statistics()` is zero."""

    counts: dict[str, Counts] = field(default_factory=dict)
    documents: int = 0

    def __getitem__(self, metric: str) -> Counts:
        return self.counts.get(metric, Counts())

    def __add__(self, other: "Statistics") -> "Statistics":
        counts = {
            name: Counts(*map(sum, zip(self[name], other[name], strict=True)))
            for name in self.counts | other.counts
        }
        return Statistics(counts, self.documents + other.documents)

    def __sub__(self, other: "Statistics") -> "Statistics":
        negated = {name: Counts(*(-term for term in c)) for name, c in other.counts.items()}
        return self + Statistics(negated, -other.documents)

    def scores(self) -> dict[str, Score]:
        return {name: self._blanc() if name == "blanc" else self[name].score() for name in REPORTED}

    def conll_f1(self) -> float:
        # From Python 3.12 on, sum() rounds otherwise, and scores would depend on the version.
        muc, bcub, ceafe = (self[name].score().f1 for name in CONLL_METRICS)
        return (muc + bcub + ceafe) / 3

    def _blanc(self) -> Score:
        """The mean over the kinds of link that the key contains."""
        kinds = [self["blanc_links"], self["blanc_non_links"]]
        scores = [kind.score() for kind in kinds if kind.recall_denominator]
        return Score(*(sum(score[i] for score in scores) / max(len(scores), 1) for i in range(3)))
