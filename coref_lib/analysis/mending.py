"""What a response would score if one class of its errors were mended, and nothing else."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from coref_lib.analysis.findings import KINDS, Findings
from coref_lib.documents.document import Chains, Coreference, Record, Span
from coref_lib.metrics.counts import Statistics
from coref_lib.metrics.document_score import conll_counts
from coref_schemas.settings import Settings

ErrorClass = tuple[str, str]  # a kind, and a category or a cause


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

    def counts(mended: Collection[Span]) -> Statistics:
        own = replace(response, chains=mender.chains(mended))
        return conll_counts(key.document, key.coreference, own, settings.singletons, settings.match)

    unmended = counts(())
    return {name: counts(spans) - unmended for name, spans in anaphors.items()}
