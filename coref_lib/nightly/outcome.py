"""What is recorded of one night: its figures as a table, and the rest as JSON."""

import json
from dataclasses import asdict, dataclass, field
from datetime import datetime

import pyarrow as pa
from pydantic import TypeAdapter

from coref_lib.nightly.figures import WHOLE, Figure
from coref_lib.nightly.gates import Check, check_gate
from coref_lib.runtime.errors import InputError
from coref_schemas import NIGHTLY_VERSION
from coref_schemas.nightly_settings import Nightly
from coref_schemas.records import NIGHTLY_SCORES
from coref_schemas.stored import Json

_CHANGES_SHOWN = 5


@dataclass(frozen=True)
class ChangedError:
    change: str  # new, changed or fixed
    document: str
    system: str
    kind: str
    category: str
    anaphor: str
    antecedent: str
    sentence: str
    link: str = ""  # to its place in the report
    was: str = ""  # what the baseline got wrong about a changed anaphor


@dataclass(frozen=True)
class Changes:
    """How many errors belong to anaphors that are newly wrong, fixed or changed, and some of them.

    A stored run without `changed` counted such errors under both of the others.
    """

    new: int
    fixed: int
    examples: list[ChangedError]
    changed: int | None = None


@dataclass
class Fingerprints:
    version: str = ""
    settings: str = ""
    metrics: str = ""
    model: str | None = None
    data: dict[str, str] = field(default_factory=dict)  # by set


@dataclass
class Run:
    id: str
    started: str  # in ISO 8601
    status: str = "failed"  # or passed, accepted or broken
    error: str | None = None  # why it broke; then nothing below is known
    baseline: str | None = None
    notes: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    errors_behind: dict[str, str] = field(default_factory=dict)  # by failed check, a path in sets/
    figures: list[Figure] = field(default_factory=list)
    changes: dict[str, Changes] = field(default_factory=dict)  # by set
    fingerprints: Fingerprints = field(default_factory=Fingerprints)
    seconds: dict[str, float] = field(default_factory=dict)

    @property
    def can_be_baseline(self) -> bool:
        return self.status in ("passed", "accepted")

    def obstacle(self, baseline: "Run", set: str) -> str | None:
        """Why the baseline's scores for a set cannot be compared with these."""
        before, now = baseline.fingerprints, self.fingerprints
        if set not in before.data:
            return "the baseline has no scores for it"
        if before.data[set] != now.data[set]:
            return "the evaluation data changed"
        return None if before.metrics == now.metrics else "the metric settings changed"

    def check_gates(
        self, plan: Nightly, set: str, fields: list[str], baseline: "Run | None"
    ) -> None:
        """`fields` are those by which the set's documents could be sliced."""
        figures = [figure for figure in self.figures if figure.set == set]
        earlier = {f.slice for f in baseline.figures if f.set == set} if baseline else ()
        for missing in (name for name in plan.slices if name not in fields):
            detail = "no document of the key has this field"
            self.checks.append(Check(f"{set}: is sliced by {missing}", "failed", detail))
        for gate in (gate for gate in plan.gates if gate.set in (None, set)):
            for check, errors in check_gate(gate, set, figures, earlier, bool(plan.baseline)):
                self.checks.append(check)
                if errors and check.outcome == "failed":
                    self.errors_behind[check.name] = f"{set}/report/{errors}"

    def decide(self, plan: Nightly, unusable: list[Check], accept: bool) -> None:
        """`unusable` are the failures that cannot be accepted."""
        self.checks[:0] = unusable
        if accept and unusable:
            self.notes.append("A missing, stale or incomplete response cannot be accepted.")
        elif all(check.outcome != "failed" for check in self.checks):
            self.status = "passed"
        elif accept:
            self.status = "accepted"
            self.checks = [
                c._replace(outcome="accepted") if c.outcome == "failed" else c for c in self.checks
            ]
            if plan.baseline:
                self.notes.append(
                    "The baseline is pinned; change `baseline` in the config, or the next run "
                    "will fail too."
                )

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


_RUN = TypeAdapter(Run)


def run_as_json(run: Run) -> Json:
    fields = asdict(run) | {"checks": [check._asdict() for check in run.checks]}
    del fields["figures"]
    return {"version": NIGHTLY_VERSION} | fields


def run_from_json(data: bytes, path: str) -> Run:
    try:
        fields = json.loads(data)
        if fields.pop("version") <= NIGHTLY_VERSION:
            return _RUN.validate_python(fields)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError("this run is damaged; remove its folder", path) from None
    raise InputError("a newer coref-beam wrote this run; upgrade to read it", path)


def scores_table(run: Run) -> pa.Table:
    about = {"run": run.id, "started": datetime.fromisoformat(run.started), "status": run.status}
    return pa.Table.from_pylist([about | f._asdict() for f in run.figures], NIGHTLY_SCORES)


def figures_in(scores: pa.Table) -> list[Figure]:
    return [Figure(**row) for row in scores.select(Figure._fields).to_pylist()]
