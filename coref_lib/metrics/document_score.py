"""Scoring one document under the chosen rules, such as matching by heads as CorefUD does."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from coref_lib.documents.document import NODE_STEP, Chains, Coreference, Document, Span
from coref_lib.mentions.constituents import governors_of, head_of
from coref_lib.metrics.counts import Statistics
from coref_lib.metrics.definitions import Entities, count_document, count_for_conll
from coref_lib.metrics.entity_alignment import align
from coref_lib.metrics.pairing import Paired
from coref_lib.metrics.result import Result, Rules, ScoredDocument
from coref_lib.runtime.errors import InputError, quoted
from coref_schemas.settings import Settings

Heads = Mapping[Span, int]


def without_singletons(chains: Chains) -> Chains:
    return [chain for chain in chains if len(set(chain)) > 1]


def _compared(
    document: Document, key: Coreference, response: Coreference, singletons: str, match: str
) -> tuple[Coreference, Coreference, Entities]:
    """What counts of each side, and the response's entities with their mentions matched."""
    if singletons == "drop":
        key = replace(key, chains=without_singletons(key.chains))
        response = replace(response, chains=without_singletons(response.chains))
    if match == "head":
        return key, response, match_by_head(response.chains, *find_heads(document, key, response))
    return key, response, response.chains


def conll_counts(
    document: Document, key: Coreference, response: Coreference, singletons: str, match: str
) -> Statistics:
    """Those of the three metrics of CoNLL F1 alone."""
    key, _, entities = _compared(document, key, response, singletons, match)
    return count_for_conll(key.chains, entities, key.is_corefud)


def score_document(
    document: Document, key: Coreference, response: Coreference, singletons: str, match: str
) -> Result:
    rules = Rules(singletons, match, "corefud" if key.is_corefud else "conll")
    warnings = [f"{quoted(document.id)}: {note}" for note in _notes(key, response)]
    gold_mentions = response.gold_mentions
    key, response, entities = _compared(document, key, response, singletons, match)
    if match == "head":
        warnings += _about_missing_heads(key, response)
    statistics = count_document(key.chains, entities, as_corefud=rules.repeats == "corefud")
    row = ScoredDocument(document.id, document.metadata, statistics, rules, gold_mentions)
    return Result(statistics, [row], warnings, {rules}, gold_mentions)


def _about_missing_heads(key: Coreference, response: Coreference) -> Iterator[str]:
    for side, own in (("key", key), ("response", response))[: 1 + key.is_corefud]:
        if any(s.end - s.start > 1 and s not in own.heads for chain in own.chains for s in chain):
            yield (
                f"the {side} gives no heads for some mentions, so they come from the key's syntax; "
                "the CorefUD scorer would take their first words, and give other scores"
            )


def _notes(key: Coreference, response: Coreference) -> Iterator[str]:
    scorer = "CorefUD" if key.is_corefud else "reference"
    for side, coreference in (("key", key), ("response", response)):
        yield from (f"in the {side}, {note}" for note in coreference.notes)
        spans = Counter(span for chain in coreference.chains for span in chain)
        if repeated := [span for span, count in spans.items() if count > 1]:
            words = f"words {repeated[0].start + 1} to {repeated[0].end}"
            more = f" and {len(repeated) - 1} more" if repeated[1:] else ""
            yield f"the {side} repeats a span ({words}{more}); counted as by the {scorer} scorer"
        if any(
            span.start == span.end and span.nodes[0] % NODE_STEP for span in spans if span.nodes
        ):
            yield (
                f"the {side} has mentions on empty nodes; they match by position, "
                "where the CorefUD scorer by default matches them by their dependencies"
            )


def find_heads(document: Document, key: Coreference, response: Coreference) -> tuple[Heads, Heads]:
    """Each mention's head: as its file gives it, as the key does, or from the key's syntax."""
    governors = governors_of(document)

    def derive(span: Span) -> int:
        if len(span.nodes) == 1 or span.start == span.end:
            return span.nodes[0]
        if span.end - span.start == 1:
            return span.start * NODE_STEP
        if governors is None:
            raise InputError(
                f"matching by head needs the mentions' heads or the key's syntax, "
                f"and {quoted(document.id)} has neither"
            )
        return head_of(span, governors, document.tags) * NODE_STEP

    def complete(chains: Chains, known: Heads) -> dict[Span, int]:
        return {s: known[s] if s in known else derive(s) for chain in chains for s in chain}

    key_heads = complete(key.chains, key.heads)
    return key_heads, complete(response.chains, key_heads | response.heads)


def _nodes(span: Span) -> set[int]:
    return set(span.nodes or range(span.start * NODE_STEP, span.end * NODE_STEP, NODE_STEP))


def match_by_head(response: Chains, key_heads: Heads, response_heads: Heads) -> list[list[object]]:
    """The response, with each mention replaced by the key mention that it stands for, if any.

    Equal spans pair first. The others that share a head pair so as to cover most of the key's.
    """
    matched = {span: span for span, head in response_heads.items() if key_heads.get(span) == head}
    keys = [span for span in key_heads if span not in matched]
    others = [span for span in response_heads if span not in matched]
    with_head: dict[int, list[int]] = {}
    for number, span in enumerate(keys):
        with_head.setdefault(key_heads[span], []).append(number)
    coverage = {
        (k, r): max(len(_nodes(keys[k]) & _nodes(span)), 1) / max(len(_nodes(keys[k])), 1)
        for r, span in enumerate(others)
        for k in with_head.get(response_heads[span], ())
    }
    matched |= {others[r]: keys[k] for k, r in align(coverage)}
    return [[matched.get(span, ("unmatched", span)) for span in chain] for chain in response]


def score_responses(paired: Paired, settings: Settings) -> list[Result]:
    key, rules = paired.record, (settings.singletons, settings.match)
    return [
        score_document(key.document, key.coreference, response.coreference, *rules)
        for response in paired.responses
    ]
