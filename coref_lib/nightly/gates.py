"""Whether tonight's figures pass the gates."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from coref_lib.analysis.errors import errors_where
from coref_lib.metrics.resampling import FEWEST_TO_TEST, SIGNIFICANCE
from coref_lib.metrics.table import LABELS, p_value, percent
from coref_lib.nightly.figures import WHOLE, Figure
from coref_schemas.nightly_settings import Gate

BASELINE, TONIGHT = "baseline", "tonight"  # the systems of a night's report
_ROUNDING = 1e-9


class Check(NamedTuple):
    name: str
    outcome: Literal["passed", "failed", "skipped", "accepted"]
    detail: str


def title(set: str, slice: str, name: str, measure: str) -> str:
    label = "CoNLL" if name == "conll" else LABELS.get(name, f"{name} links")
    return f"{set}{slice and ', '}{slice}: {label} {'F1' if measure == 'f1' else measure}"


def _floor(name: str, floor: float, value: float) -> Check:
    outcome: Literal["passed", "failed"] = (
        "passed" if 100 * value + _ROUNDING >= floor else "failed"
    )
    return Check(f"{name} must be at least {floor:g}", outcome, f"it is {percent(value)}")


def _drop(name: str, gate: Gate, figure: Figure, is_pinned: bool) -> Check:
    name = f"{name} may drop by at most {gate.max_drop:g}"
    if figure.value is None or figure.baseline is None or figure.p_value is None:
        # A pin does not move, so skipping would switch the gate off for good.
        return Check(name, "failed" if is_pinned else "skipped", "there is nothing to compare with")
    detail = f"{percent(figure.baseline)} → {percent(figure.value)}"
    detail += f", p {p_value(figure.p_value)}" if gate.significant else ""
    if 100 * (figure.baseline - figure.value) <= (gate.max_drop or 0) + _ROUNDING:
        return Check(name, "passed", detail)
    if gate.significant and figure.documents < FEWEST_TO_TEST:
        return Check(name, "failed", f"{detail}; too few documents to test, so the drop decides")
    if gate.significant and figure.p_value >= SIGNIFICANCE:
        return Check(name, "passed", f"{detail}, which is not significant")
    return Check(name, "failed", detail)


def _errors_behind(gate: Gate, slice: str, unlike: str = "") -> str:
    field, _, value = slice.partition("=")
    kind, category = "" if gate.measure == "f1" else gate.measure, gate.category or ""
    return errors_where(
        system=TONIGHT, kind=kind, category=category, field=field, value=value, unlike=unlike
    )


def check_gate(
    gate: Gate,
    set: str,
    figures: Sequence[Figure],
    earlier_slices: Collection[str],
    is_pinned: bool,
) -> Iterator[tuple[Check, str | None]]:
    """For one evaluation set, each with the address of its errors in that set's report.

    A slice that the baseline had must not vanish unnoticed.
    """
    of_gate = {f.slice: f for f in figures if (f.name, f.measure) == (gate.name, gate.measure)}
    empty = {f.slice for f in figures if f.name == "mentions" and f.value is None}
    slices, is_each = [gate.slice or WHOLE], gate.slice is not None and "=" not in gate.slice
    if is_each:
        known = sorted({*of_gate, *earlier_slices})
        slices = [slice for slice in known if slice.startswith(f"{gate.slice}=")] or slices
    for slice in slices:
        name, figure = title(set, slice, gate.name, gate.measure), of_gate.get(slice)
        if figure is None:
            yield Check(name, "failed", "no document is in this slice"), None
        elif slice in empty:
            yield Check(name, "failed", "the key has nothing to measure here"), None
        elif figure.value is None:
            yield Check(name, "passed", "there are no such links, and so no errors"), None
        else:
            if gate.floor is not None:
                yield _floor(name, gate.floor, figure.value), _errors_behind(gate, slice)
            if gate.max_drop is not None:
                new = None if figure.baseline is None else _errors_behind(gate, slice, BASELINE)
                yield _drop(name, gate, figure, is_pinned), new
