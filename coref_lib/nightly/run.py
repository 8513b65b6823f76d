"""What is recorded of one night."""

from dataclasses import dataclass, field
from typing import Any

from coref_lib.nightly.figures import WHOLE, Figure
from coref_lib.nightly.gates import Check

_CHANGES_SHOWN = 5


@dataclass
class Run:
    id: str
    started: str  # in ISO 8601
    status: str = "failed"  # or passed, or accepted; a job that broke is never recorded
    baseline: str | None = None
    notes: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    # By set: the counts of errors newly made and newly fixed, and examples with their pages.
    changes: dict[str, dict[str, Any]] = field(default_factory=dict)
    fingerprints: dict[str, Any] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)

    @property
    def can_be_baseline(self) -> bool:
        return self.status != "failed"

    def conll(self) -> list[Figure]:
        """Of each set and slice."""
        return [f for f in self.figures if (f.name, f.measure) == ("conll", "f1")]

    def moved(self, sign: int) -> list[Figure]:
        """The categories that gained the most errors, or lost them; by slice, if there are any."""
        sliced = {figure.set for figure in self.figures if figure.slice}
        gains = [
            (sign * (f.errors - f.baseline_errors), f)
            for f in self.figures
            if f.measure == "f1" and f.errors is not None and f.baseline_errors is not None
            if (f.slice != WHOLE) == (f.set in sliced)
        ]
        gains.sort(key=lambda gain: -gain[0])
        return [figure for gain, figure in gains[:_CHANGES_SHOWN] if gain > 0]
