"""Bootstrap intervals and the randomisation test (§8.5), from per-document counts."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from coref_lib.metrics.counts import CONLL_METRICS, COUNTED, REPORTED, Statistics
from coref_lib.runtime.arrays import Floats

Figures = Callable[[Floats], Floats]  # from rows of summed counts
NAMES = (*REPORTED, "conll")
SIGNIFICANCE = 0.05
FEWEST_TO_TEST = 6  # with fewer documents the paired test can never reach that level
_CELLS_AT_ONCE = 1 << 22


def matrix(documents: Sequence[Statistics]) -> Floats:
    terms = (term for d in documents for name in COUNTED for term in d[name].terms())
    return np.fromiter(terms, np.float64).reshape(len(documents), 4 * len(COUNTED))


def _ratio(numerator: Floats, denominator: Floats, of_nothing: float = 0) -> Floats:
    shares = np.full_like(numerator, of_nothing)
    return np.divide(numerator, denominator, out=shares, where=denominator > 1e-9)


def fractions(totals: Floats, of_nothing: float = 0) -> Floats:
    """Recall, precision and F1, on the last axis, for each four columns of each row."""
    terms = totals.reshape(len(totals), -1, 4)
    recall, precision = (_ratio(terms[..., n], terms[..., n + 1], of_nothing) for n in (0, 2))
    return np.stack([recall, precision, _ratio(2 * recall * precision, recall + precision)], -1)


def scores(totals: Floats) -> Floats:
    """For each row of summed counts, the `fractions` of each of NAMES, as `Statistics` has them."""
    found = dict(zip(COUNTED, fractions(totals).swapaxes(0, 1), strict=True))
    in_key = {k: totals[:, [4 * COUNTED.index(k) + 1]] > 0.5 for k in COUNTED if "blanc" in k}
    blanc = np.sum([found[kind] * present for kind, present in in_key.items()], axis=0)
    found["blanc"] = _ratio(blanc, np.sum(list(in_key.values()), axis=0))
    found["conll"] = np.mean([found[name] for name in CONLL_METRICS], axis=0)
    return np.stack([found[name] for name in NAMES], 1)


def _f1(totals: Floats) -> Floats:
    return scores(totals)[..., 2]


def _batches(trials: int, documents: int) -> Iterator[int]:
    size = max(_CELLS_AT_ONCE // documents, 1)
    return (min(size, trials - done) for done in range(0, trials, size))


def bootstrap(counts: Floats, figures: Figures, samples: int, seed: int) -> Floats:
    """The bounds of the middle 95% of each figure when documents are drawn with replacement."""
    rng, n = np.random.default_rng(seed), len(counts)
    draws = (rng.multinomial(n, np.full(n, 1 / n), size) for size in _batches(samples, n))
    return np.quantile(np.concatenate([figures(d @ counts) for d in draws]), [0.025, 0.975], axis=0)


def randomise(a: Floats, b: Floats, figures: Figures, trials: int, seed: int) -> Floats:
    """How often swapping documents between the systems gives as large a difference, either way."""
    total_a, total_b, change, rng = a.sum(axis=0), b.sum(axis=0), b - a, np.random.default_rng(seed)

    def difference(swaps: NDArray) -> Floats:
        moved = swaps @ change
        return np.abs(figures(total_a + moved) - figures(total_b - moved))

    observed = difference(np.zeros((1, len(a)))) - 1e-12  # a tie must not be lost to rounding
    hits = np.zeros(observed.shape[1:])
    for size in _batches(trials, len(a)):
        hits += (difference(rng.random((size, len(a))) < 0.5) >= observed).sum(axis=0)
    return (hits + 1) / (trials + 1)


def intervals(
    documents: Sequence[Statistics], samples: int, seed: int
) -> dict[str, tuple[float, float]]:
    lows, highs = bootstrap(matrix(documents), _f1, samples, seed).tolist()
    return dict(zip(NAMES, zip(lows, highs, strict=True), strict=True))


def p_values(
    first: Sequence[Statistics], second: Sequence[Statistics], trials: int, seed: int
) -> dict[str, float]:
    found = randomise(matrix(first), matrix(second), _f1, trials, seed)
    return dict(zip(NAMES, found.tolist(), strict=True))
