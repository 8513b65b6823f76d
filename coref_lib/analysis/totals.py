"""One system's error statistics, which add across documents, and what mending them would gain."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from coref_lib.analysis.errors import CATEGORIES, CAUSES, CHANGES, KINDS, Error, Fate, Findings
from coref_lib.documents.batches import first_messages
from coref_lib.documents.document import Chains, Coreference, Record, Span
from coref_lib.metrics.counts import Statistics
from coref_lib.metrics.document_score import conll_counts
from coref_lib.metrics.result import NO_VALUE, Result, ScoredDocument
from coref_lib.metrics.table import Detail, score_summary
from coref_schemas.settings import Settings
from coref_schemas.stored import Json

ErrorClass = tuple[str, str]  # a kind, and a category or a cause
# Each piece of work keeps only its most frequent head pairs, so their number stays bounded.
HEAD_PAIRS_KEPT, HEAD_PAIRS_SHOWN = 2000, 12
WORST_SHOWN = 15


class Mender:
    """A mended anaphor leaves its antecedent for the one in the key's tree, or for none.

    Whatever was linked to it goes with it. So mending every error gives the key's entities.
    """

    def __init__(self, key: Chains, response: Chains, findings: Findings) -> None:
        self._right, self._made = (
            {a.span: b.span for a, b, _ in findings.edges[kind]} for kind in KINDS
        )
        alone = {chain[0] for chain in (*key, *response) if len(chain) == 1}
        self._singletons = [span for chain in response for span in chain if span in alone]

    def chains(self, mended: Collection[Span]) -> Chains:
        antecedents = {a: b for a, b in self._made.items() if a not in mended}
        antecedents |= {a: self._right[a] for a in mended if a in self._right}
        chain_of: dict[Span, list[Span]] = {}
        chains = []
        for span in sorted({*antecedents, *antecedents.values(), *self._singletons}):
            if span in antecedents:
                chain_of[span] = chain_of[antecedents[span]]
            else:
                chains.append(chain_of.setdefault(span, []))
            chain_of[span].append(span)
        return chains


def gains_of_mending(
    key: Record, response: Coreference, findings: Findings, settings: Settings
) -> dict[ErrorClass, Statistics]:
    """For each class that has errors here, what mending it adds to the counts of CoNLL F1."""
    anaphors = defaultdict(set)
    wrong = (edge.anaphor.span for kind in KINDS for edge in findings.edges[kind] if edge.is_error)
    span_at = {span[:2]: span for span in wrong}  # with any nodes that it has
    for error in findings.errors:
        for name in (error.category, error.cause):
            anaphors[error.kind, name].add(span_at[error.anaphor_start, error.anaphor_end])
    mender = Mender(key.coreference.chains, response.chains, findings)

    @cache  # a category's errors are often just those of a cause
    def counts(mended: frozenset[Span]) -> Statistics:
        own = replace(response, chains=mender.chains(mended))
        return conll_counts(key.document, key.coreference, own, settings.singletons, settings.match)

    unmended = counts(frozenset())
    return {name: counts(frozenset(spans)) - unmended for name, spans in anaphors.items()}


class DocumentErrors(NamedTuple):
    name: str
    recall: int
    precision: int


class Assessed(NamedTuple):
    """One system's work on one document."""

    result: Result
    errors: list[Error]
    bounds: Counter[tuple[str, str]]
    trees: dict[str, str]
    gains: dict[ErrorClass, Statistics]
    changes: list[Fate]  # from the first system


class Particulars(NamedTuple):
    """The part of the totals that grows with the corpus."""

    scores: list[ScoredDocument]
    documents: list[DocumentErrors]
    head_pairs: list[tuple[tuple[str, str, str], int]]


@dataclass
class Totals:
    result: Result = field(default_factory=Result)
    counts: Counter[tuple[str, ...]] = field(default_factory=Counter)
    head_pairs: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    documents: list[DocumentErrors] = field(default_factory=list)
    gains: dict[ErrorClass, Statistics] = field(default_factory=dict)

    def __iadd__(self, other: "Totals") -> "Totals":
        self.result += other.result
        self.result.warnings = first_messages(self.result.warnings)
        self.counts.update(other.counts)
        self.head_pairs.update(other.head_pairs)
        self.documents += other.documents
        self._add_gains(other.gains)
        return self

    def _add_gains(self, gains: dict[ErrorClass, Statistics]) -> None:
        for name, gain in gains.items():
            self.gains[name] = self.gains.get(name, Statistics()) + gain

    def add_document(self, name: str, found: Assessed) -> None:
        self.result += found.result
        self._add_gains(found.gains)
        self.counts.update({("bound", *where): count for where, count in found.bounds.items()})
        self.counts.update(("tree", *used) for used in found.trees.items())
        self.counts.update(("change", e.kind, c.name) for c in found.changes for e in c.counted)
        for error in found.errors:
            self.counts["category", error.kind, error.category] += 1
            self.counts["cause", error.kind, error.cause] += 1
            self.counts.update(("also in", error.kind, system) for system in error.also_in)
            self.head_pairs[error.kind, error.anaphor_head, error.antecedent_head] += 1
        kinds = Counter(error.kind for error in found.errors)
        self.documents.append(DocumentErrors(name, kinds["recall"], kinds["precision"]))

    def detach(self) -> Particulars:
        pairs = self._frequent_pairs()[:HEAD_PAIRS_KEPT]
        particulars = Particulars(self.result._detach(), self.documents, pairs)
        self.documents, self.head_pairs = [], Counter()
        return particulars

    def attach(self, particulars: Particulars) -> None:
        self.result._rows += particulars.scores
        self.documents += particulars.documents
        self.head_pairs.update(dict(particulars.head_pairs))

    def has_field(self, name: str) -> bool:
        return any(name in row.metadata for row in self.result._rows)

    def _frequent_pairs(self) -> list[tuple[tuple[str, str, str], int]]:
        return sorted(self.head_pairs.items(), key=lambda item: (-item[1], item[0]))

    def errors(self, kind: str) -> int:
        return sum(self.counts["category", kind, category] for category in CATEGORIES)

    def worst(self) -> list[DocumentErrors]:
        return sorted(self.documents, key=lambda d: (-d.recall - d.precision, d.name))

    def summary(self, slices: list[str], seed: int) -> Json:
        f1 = {row.name: row.statistics.conll_f1() for row in self.result._rows}
        return {
            **{f"{kind}_errors": self.errors(kind) for kind in KINDS},
            **{kind: self._of_kind(kind) for kind in KINDS},
            "conll_f1_if_mended": {kind: self._if_mended(kind) for kind in KINDS},
            "scores": score_summary(self.result, Detail(bootstrap=1000, seed=seed)),
            "slices": {by: self._slices(by) for by in slices},
            "worst_documents": [
                {"name": name, "recall_errors": r, "precision_errors": p, "conll_f1": f1[name]}
                for name, r, p in self.worst()[:WORST_SHOWN]
            ],
        }

    def _of_kind(self, kind: str) -> Json:
        def category(name: str) -> dict[str, int]:
            errors, bound = self.counts["category", kind, name], self.counts["bound", kind, name]
            return {"errors": errors, "resolved": bound - errors, "bound": bound}

        pairs = [(*pair[1:], n) for pair, n in self._frequent_pairs() if pair[0] == kind]
        return {
            "trees": {k[2]: n for k, n in sorted(self.counts.items()) if k[:2] == ("tree", kind)},
            "categories": {name: category(name) for name in CATEGORIES},
            "causes": {cause: self.counts["cause", kind, cause] for cause in CAUSES[kind]},
            "head_pairs": [
                {"anaphor": anaphor, "antecedent": antecedent, "errors": errors}
                for anaphor, antecedent, errors in pairs[:HEAD_PAIRS_SHOWN]
            ],
        }

    def _if_mended(self, kind: str) -> dict[str, float]:
        gains = {n: self.gains.get((kind, n), Statistics()) for n in (*CATEGORIES, *CAUSES[kind])}
        return {name: (self.result._total + gain).conll_f1() for name, gain in gains.items()}

    def _slices(self, by: str) -> Json:
        value_of = {row.name: row.metadata.get(by, NO_VALUE) for row in self.result._rows}
        errors: Counter[tuple[str, str]] = Counter()
        for name, recall, precision in self.documents:
            errors[value_of[name], "recall"] += recall
            errors[value_of[name], "precision"] += precision
        return {
            value: {"documents": len(result._rows), "conll_f1": result.conll_f1}
            | {f"{kind}_errors": errors[value, kind] for kind in KINDS}
            for value, result in self.result.slices(by).items()
        }

    def against(self, first: str) -> Json:
        return {
            kind: {"common": self.counts["also in", kind, first]}
            | {change: self.counts["change", kind, change] for change in CHANGES}
            for kind in KINDS
        }
