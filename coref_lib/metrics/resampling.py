"""Bootstrap intervals and the randomisation test (§8.5), from per-document counts."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from coref_lib.metrics.counts import CONLL_METRICS, COUNTED, REPORTED, Statistics

Floats = NDArray[np.float64]
NAMES = (*REPORTED, "conll")
_CELLS_AT_ONCE = 1 << 22


def _matrix(documents: Sequence[Statistics]) -> Floats:
    rows = [[term for name in COUNTED for term in d[name].terms()] for d in documents]
    return np.array(rows, np.float64).reshape(len(documents), 4 * len(COUNTED))


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 1e-9)


def _f1(totals: Floats) -> Floats:
    """For each row of summed counts, the F1 of each of NAMES, as `Statistics` gives it."""
    terms = totals.reshape(len(totals), len(COUNTED), 4)
    recall, precision = _ratio(terms[..., 0], terms[..., 1]), _ratio(terms[..., 2], terms[..., 3])
    f1 = dict(zip(COUNTED, _ratio(2 * recall * precision, recall + precision).T, strict=True))
    in_key = {kind: terms[:, COUNTED.index(kind), 1] > 0.5 for kind in COUNTED if "blanc" in kind}
    blanc = np.sum([f1[kind] * present for kind, present in in_key.items()], axis=0)
    f1["blanc"] = _ratio(blanc, np.sum(list(in_key.values()), axis=0))
    f1["conll"] = np.mean([f1[name] for name in CONLL_METRICS], axis=0)
    return np.column_stack([f1[name] for name in NAMES])


def _batches(trials: int, documents: int) -> Iterator[int]:
    size = max(_CELLS_AT_ONCE // documents, 1)
    return (min(size, trials - done) for done in range(0, trials, size))


def intervals(
    documents: Sequence[Statistics], samples: int, seed: int
) -> dict[str, tuple[float, float]]:
    """The middle 95% of each F1 when documents are drawn with replacement."""
    counts, rng, n = _matrix(documents), np.random.default_rng(seed), len(documents)
    drawn = [_f1(rng.multinomial(n, np.full(n, 1 / n), b) @ counts) for b in _batches(samples, n)]
    lows, highs = np.quantile(np.concatenate(drawn), [0.025, 0.975], axis=0).tolist()
    return dict(zip(NAMES, zip(lows, highs, strict=True), strict=True))


def p_values(
    first: Sequence[Statistics], second: Sequence[Statistics], trials: int, seed: int
) -> dict[str, float]:
    """How often swapping documents between the systems gives as large a difference, either way."""
    a, b, rng = _matrix(first), _matrix(second), np.random.default_rng(seed)
    total_a, total_b, change = a.sum(axis=0), b.sum(axis=0), b - a

    def difference(swaps: NDArray) -> Floats:
        moved = swaps @ change
        return np.abs(_f1(total_a + moved) - _f1(total_b - moved))

    observed = difference(np.zeros((1, len(a)))) - 1e-12  # a tie must not be lost to rounding
    hits = np.zeros(len(NAMES))
    for size in _batches(trials, len(a)):
        hits += (difference(rng.random((size, len(a))) < 0.5) >= observed).sum(axis=0)
    return dict(zip(NAMES, ((hits + 1) / (trials + 1)).tolist(), strict=True))
