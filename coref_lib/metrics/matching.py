"""Matching mentions by their heads, as the CorefUD scorer does."""

from collections.abc import Mapping

from coref_lib.documents.document import NODE_STEP, Chains, Coreference, Document, Span
from coref_lib.mentions.heads import governors_of, head_of
from coref_lib.metrics.alignment import align
from coref_lib.runtime.errors import InputError, quoted

Heads = Mapping[Span, int]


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
