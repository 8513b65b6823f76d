"""From per-document counts to a figure for each slice, metric and category of errors."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from coref_lib.analysis.errors import CATEGORIES, KINDS, Findings
from coref_lib.metrics import resampling
from coref_lib.metrics.counts import COUNTED, Statistics
from coref_lib.runtime.arrays import Floats

WHOLE = ""  # the slice that holds every document
MEASURES = ("recall", "precision", "f1")
NAMES = (*resampling.NAMES, *CATEGORIES)
_SAMPLES, _TRIALS = 1000, 10_000
_OF_METRICS = 4 * len(COUNTED)


class Counted(NamedTuple):
    document: str
    slices: list[str]  # each as FIELD=VALUE
    counts: dict[str, list[float]]


class Figure(NamedTuple):
    set: str
    slice: str
    name: str
    measure: str
    value: float | None
    low: float | None
    high: float | None
    baseline: float | None
    p_value: float | None
    documents: int
    errors: int | None  # of a category: of recall, of precision, or for F1 of both
    baseline_errors: int | None

    @property
    def change(self) -> float | None:
        return None if self.value is None or self.baseline is None else self.value - self.baseline


def counts_of(statistics: Statistics, findings: Findings) -> dict[str, list[float]]:
    """A category counts as a metric does: the right links and all links, of key and response."""
    counts = {name: statistics[name].terms() for name in COUNTED}
    errors = Counter((error.kind, error.category) for error in findings.errors)
    for category in CATEGORIES:
        bounds = [(findings.bounds[kind, category], errors[kind, category]) for kind in KINDS]
        counts[category] = [term for bound, wrong in bounds for term in (bound - wrong, bound)]
    return counts


def _matrix(documents: Sequence[Counted]) -> Floats:
    names = *COUNTED, *CATEGORIES
    return np.array([[term for name in names for term in d.counts[name]] for d in documents], float)


def _values(totals: Floats) -> Floats:
    """Where one side has no links of a category, none of them is wrong."""
    of_metrics, of_categories = np.hsplit(totals, [_OF_METRICS])
    return np.hstack([resampling.scores(of_metrics), resampling.fractions(of_categories, 1)])


def _errors(counts: Floats | None, name: str, measure: int) -> int | None:
    if counts is None or name not in CATEGORIES:
        return None
    right, links, found, made = counts.sum(0)[_OF_METRICS:].reshape(-1, 4)[CATEGORIES.index(name)]
    return int((links - right, made - found, links - right + made - found)[measure])


def _of_slice(
    place: tuple[str, str], counts: Floats, before: Floats | None, seed: int
) -> Iterator[Figure]:
    total, nothing = counts.sum(0, keepdims=True), np.full((len(NAMES), len(MEASURES)), None)
    old = nothing if before is None else _values(before.sum(0, keepdims=True))[0]
    p = nothing if before is None else resampling.randomise(before, counts, _values, _TRIALS, seed)
    bounds = resampling.bootstrap(counts, _values, _SAMPLES, seed)
    table = np.stack([_values(total)[0], *bounds, old, p], -1).tolist()
    in_key, made = (dict(zip((*COUNTED, *CATEGORIES), total[0, n::4], strict=True)) for n in (1, 3))
    for name, rows in zip(NAMES, table, strict=True):
        is_measured = in_key["mentions"] > 0 and (
            name not in CATEGORIES or in_key[name] + made[name]
        )
        for number, row in enumerate(rows):
            errors = _errors(counts, name, number), _errors(before, name, number)
            values = row if is_measured else [None] * len(row)
            yield Figure._make((*place, name, MEASURES[number], *values, len(counts), *errors))


def figures_of(
    name: str, tonight: Sequence[Counted], baseline: Sequence[Counted] | None, seed: int
) -> list[Figure]:
    """The baseline's counts, if there are any, are for the same documents in the same order."""
    members = defaultdict(list)
    for number, document in enumerate(tonight):
        for slice in (WHOLE, *document.slices):
            members[slice].append(number)
    counts, before = _matrix(tonight), None if baseline is None else _matrix(baseline)
    return [
        figure
        for slice, chosen in sorted(members.items())
        for figure in _of_slice(
            (name, slice), counts[chosen], None if before is None else before[chosen], seed
        )
    ]
