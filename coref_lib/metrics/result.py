"""The outcome of an evaluation: totals, and the per-document counts behind them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from coref_lib.documents.batches import first_messages
from coref_lib.metrics.counts import Score, Statistics
from coref_lib.runtime.errors import InputError, quoted
from coref_schemas import VERSION

NO_VALUE = "(none)"


class Rules(NamedTuple):
    """The settings on which a score depends."""

    singletons: str = "keep"
    match: str = "exact"
    repeats: str = "conll"  # whose treatment of a repeated span: conll or corefud


class ScoredDocument(NamedTuple):
    name: str
    metadata: dict[str, str]
    statistics: Statistics
    rules: Rules
    gold_mentions: bool = False


@dataclass
class Result:
    """The scores of some documents."""

    _total: Statistics = field(default_factory=Statistics)
    _rows: list[ScoredDocument] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    _rules: set[Rules] = field(default_factory=set)
    _gold_mentions: bool = False

    @classmethod
    def _of(cls, rows: list[ScoredDocument]) -> "Result":
        total = sum((row.statistics for row in rows[1:]), rows[0].statistics)
        return cls(total, rows, [], {r.rules for r in rows}, any(r.gold_mentions for r in rows))

    def __iadd__(self, other: "Result") -> "Result":
        self._total += other._total
        self._rows += other._rows
        self.warnings += other.warnings
        self._rules |= other._rules
        self._gold_mentions |= other._gold_mentions
        return self

    def __repr__(self) -> str:
        return f"<Result: CoNLL F1 {self.conll_f1:.4f}, documents {self._total.documents}>"

    def _detach(self) -> list[ScoredDocument]:
        """Take out what grows with the corpus. The totals stay."""
        rows, self._rows, self.warnings = self._rows, [], first_messages(self.warnings)
        return rows

    @property
    def conll_f1(self) -> float:
        """CoNLL F1, from 0 to 1."""
        return self._total.conll_f1()

    @property
    def metrics(self) -> dict[str, Score]:
        """The `Score` of each metric, by its name in the JSON output."""
        return self._total.scores()

    @property
    def signature(self) -> str:
        """The settings of the scorer. Only scores with the same settings can be compared."""
        used = zip(*self._rules, strict=True)
        named = zip(Rules._fields, used, strict=False)
        settings = [f"{name}:{'+'.join(sorted(set(values)))}" for name, values in named]
        if self._gold_mentions:
            settings.insert(0, "mentions:gold")
        return "|".join([*settings, f"coref-beam:{VERSION}"])

    def _by_name(self) -> list[ScoredDocument]:
        """In an order that does not depend on which worker finished first."""
        return sorted(self._rows, key=lambda row: row.name)

    def documents(self) -> dict[str, "Result"]:
        """A `Result` for each document, by name."""
        return {row.name: Result._of([row]) for row in self._by_name()}

    def slices(self, by: str) -> dict[str, "Result"]:
        """A `Result` for each value of a metadata field."""
        fields = sorted({name for row in self._rows for name in row.metadata})
        if by not in fields:
            known = f"they have {', '.join(fields)}" if fields else "they have none"
            raise InputError(f"no document of the key has the field {quoted(by)}; {known}")
        groups: dict[str, list[ScoredDocument]] = {}
        for row in self._rows:
            groups.setdefault(row.metadata.get(by, NO_VALUE), []).append(row)
        return {value: Result._of(groups[value]) for value in sorted(groups)}

    def intervals(self, samples: int = 1000, seed: int = 0) -> dict[str, tuple[float, float]]:
        """The 95% bootstrap interval of each metric's F1, and of `conll`."""
        from coref_lib.metrics.resampling import intervals

        if not self._rows or samples < 1:
            raise InputError("an interval needs at least one document and one sample")
        return intervals([row.statistics for row in self._by_name()], samples, seed)


def compare(first: Result, second: Result, trials: int = 10_000, seed: int = 0) -> dict[str, float]:
    """The two-sided p-value of the difference in each metric's F1, and in `conll`."""
    from coref_lib.metrics.resampling import p_values

    a, b = first._by_name(), second._by_name()
    if not a or [(row.name, row.rules) for row in a] != [(row.name, row.rules) for row in b]:
        raise InputError("a comparison needs two results for the same documents and settings")
    if trials < 1:
        raise InputError("a comparison needs at least one trial")
    return p_values([row.statistics for row in a], [row.statistics for row in b], trials, seed)


@dataclass
class SystemResults:
    each: list[Result] = field(default_factory=list)

    def __iadd__(self, other: "SystemResults") -> "SystemResults":
        self.each += [Result() for _ in other.each[len(self.each) :]]
        for own, added in zip_longest(self.each, other.each, fillvalue=Result()):
            own += added
            if added.warnings:
                own.warnings = first_messages(own.warnings)
        return self

    def detach(self) -> list[list[ScoredDocument]]:
        """Take out each system's rows. The totals stay."""
        return [result._detach() for result in self.each]

    def attach(self, rows: list[list[ScoredDocument]]) -> None:
        for result, own in zip(self.each, rows, strict=True):
            result._rows += own

    def hints(self, names: Sequence[str]) -> Iterator[str]:
        """Why a score is zero."""
        for name, result in zip(names, self.each, strict=True):
            found, in_key, _, in_response = result._total["mentions"]
            if not (in_key and in_response):
                yield f"{name if in_key else 'the key'} has no mentions at all"
            elif not found:
                yield f"no mention of {name} is in the key; do their offsets count alike?"

    @property
    def warnings(self) -> list[str]:
        return first_messages(warning for result in self.each for warning in result.warnings)
