"""The features of one or two arcs side by side: all of them, each once, grouped by topic."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import fsum
from typing import NamedTuple

from coref_lib.analysis.arc_terms import Term

Weights = list[float | None]  # for each arc; None where the feature does not hold


class Row(NamedTuple):
    words: str
    weights: Weights


class Topic(NamedTuple):
    name: str
    weights: Weights  # the sums of its rows
    rows: list[Row]


class WeightTable(NamedTuple):
    """What most favoured the first arc over the second comes first."""

    topics: list[Topic]
    totals: Weights  # the arcs' scores


def weight_table(arcs: Sequence[Iterable[Term]]) -> WeightTable:
    """Features that read alike are one row."""
    weights = defaultdict[str, Weights](lambda: [None] * len(arcs))
    topic_of: dict[str, str] = {}
    for column, terms in enumerate(arcs):
        for topic, words, weight in terms:
            weights[words][column] = (weights[words][column] or 0) + weight
            topic_of.setdefault(words, topic)
    grouped = defaultdict[str, list[Row]](list)
    for row in sorted(map(Row._make, weights.items()), key=_disadvantage):
        if any(row.weights):
            grouped[topic_of[row.words]].append(row)
    topics = [Topic(name, _sums(rows), rows) for name, rows in grouped.items()]
    return WeightTable(sorted(topics, key=_disadvantage), _sums(topics))


def _disadvantage(part: Row | Topic) -> float:
    first, *others = (weight or 0 for weight in part.weights)
    return sum(others) - first


def _sums(parts: Sequence[Row | Topic]) -> Weights:
    columns = zip(*(part.weights for part in parts), strict=True)
    return [fsum(filter(None, column)) for column in columns]
