"""The best one-to-one alignment of two sets, given the pairs that have any similarity."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from math import fsum

Pair = tuple[int, int]
_Line = dict[int, float]  # the similarities of one entity to those of the other side

# The solver can cycle on rounding errors, so it is given whole numbers.
_RESOLUTION = 1 << 32
_FEW = 32  # pairs, among which every alignment can be tried


def align(similarity: Mapping[Pair, float]) -> list[Pair]:
    """Memory follows the number of pairs given, so the entities of a whole book can be aligned."""
    left_degree = Counter(left for left, _ in similarity)
    right_degree = Counter(right for _, right in similarity)
    alone = {p for p in similarity if left_degree[p[0]] == right_degree[p[1]] == 1}
    contested = {pair: value for pair, value in similarity.items() if pair not in alone}
    return sorted(alone) + (_solve(contested) if contested else [])


def best_total(similarity: Mapping[Pair, float]) -> float:
    """That of `align`. It mostly spares the solver, whose import takes longer than a small job.

    A pair that is worth its runners-up on both sides together is in some best alignment.
    """
    rows, columns = defaultdict[int, _Line](dict), defaultdict[int, _Line](dict)
    for (left, right), value in similarity.items():
        rows[left][right] = columns[right][left] = value
    taken = []
    for left in [*rows, *rows]:  # taking one pair can settle another
        if not (row := rows[left]):
            continue
        right = max(row, key=row.__getitem__)
        if row[right] >= _runner_up(row, right) + _runner_up(columns[right], left):
            taken.append(row[right])
            for other in rows.pop(left):
                del columns[other][left]
            for other in columns.pop(right):
                del rows[other][right]
    rest = {(left, right): value for left, row in rows.items() for right, value in row.items()}
    if len(rest) > _FEW:
        return fsum([*taken, *(rest[pair] for pair in align(rest))])
    return fsum([*taken, *_best_of_all(list(filter(None, rows.values())))])


def _best_of_all(rows: list[_Line]) -> tuple[float, ...]:
    """Row by row, the best choice so far for each set of columns that later rows would lack."""
    best: dict[frozenset[int], tuple[float, ...]] = {frozenset(): ()}
    for number, row in enumerate(rows, 1):
        wanted = frozenset().union(*rows[number:])
        before, best = best, {}
        for used, values in before.items():
            choices = [(used | {it}, (*values, row[it])) for it in row.keys() - used]
            for now_used, chosen in (*choices, (used, values)):
                best[now_used & wanted] = max(best.get(now_used & wanted, ()), chosen, key=fsum)
    return best[frozenset()]


def _runner_up(line: _Line, own: int) -> float:
    return max(value for other, value in line.items() if other != own) if len(line) > 1 else 0


def _solve(similarity: Mapping[Pair, float]) -> list[Pair]:
    import numpy as np
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    pairs = np.array(list(similarity))
    lefts, rows = np.unique(pairs[:, 0], return_inverse=True)
    rights, columns = np.unique(pairs[:, 1], return_inverse=True)
    values = np.array(list(similarity.values()), np.float64)
    values = np.rint(values / values.max() * _RESOLUTION)
    # A spare column for each row lets it stay unaligned; the 1 keeps that edge from being a zero.
    spare = np.arange(len(lefts))
    weights = np.append(values, np.zeros(len(spare))) + 1
    edges = (
        np.append(rows, spare).astype(np.int32),
        np.append(columns, len(rights) + spare).astype(np.int32),
    )
    matched = min_weight_full_bipartite_matching(csr_array((weights, edges)), maximize=True)
    return [
        (int(lefts[row]), int(rights[column]))
        for row, column in zip(*matched, strict=True)
        if column < len(rights)
    ]
