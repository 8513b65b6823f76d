"""Names that no chain has, as entities of one mention."""

from dataclasses import replace

import numpy as np

from coref_lib.consolidation.named_mentions import names_at_heads
from coref_lib.consolidation.steps import Linked
from coref_lib.documents.antecedent_scores import (
    AntecedentScores,
    TopCandidates,
)
from coref_lib.documents.document import NODE_STEP, Chains, Coreference, Span
from coref_lib.entities.entity_types import TYPES
from coref_lib.mentions.columns import text_of
from coref_lib.mentions.extraction import with_dependencies
from coref_lib.mentions.lexicon import LEGAL_FORMS
from coref_lib.mentions.titles import TITLES
from coref_lib.names.forms import GENERATIONS, LETTERS, plain
from coref_lib.names.occurrences import find_names

_SUFFIXES = {*LEGAL_FORMS, *GENERATIONS, *LETTERS}


def with_lone_names(found: Coreference, item: Linked) -> Coreference:
    document, linked = item.record.document, item.mentions
    text = item.text or text_of(with_dependencies(document))
    names, taken = find_names(document, text), {span for chain in found.chains for span in chain}
    heads = np.array([found.heads[span] // NODE_STEP for span in taken], np.int64)
    left = np.delete(names, [n for n in names_at_heads(text, names, heads).tolist() if n >= 0])
    bounds = zip(left["start"].tolist(), left["end"].tolist(), strict=True)
    spans = (Span(*each) for each in bounds if _has_a_name(document.words[slice(*each)]))
    lone = {span.end - 1: span for span in spans if span not in taken}
    if not lone:
        return found
    types = dict(found.types)
    if linked.types is not None:
        for row in np.flatnonzero(np.isin(linked.heads, [*lone]) & linked.types.any(1)):
            types.setdefault(lone[linked.heads[row]], TYPES[linked.types[row].argmax()])
    chains = sorted([*found.chains, *([span] for span in lone.values())])

    def speaker(mention: Span | None) -> Span | None:
        return (
            mention if mention is None or mention in taken else lone.get(mention.end - 1, mention)
        )

    return replace(
        found,
        chains=chains,
        heads=found.heads | {span: head * NODE_STEP for head, span in lone.items()},
        types=types,
        speeches=found.speeches
        and [s._replace(speaker=speaker(s.speaker)) for s in found.speeches],
        antecedent_scores=(it := found.antecedent_scores) and _with_rows(it, found.chains, chains),
    )


def _has_a_name(words: list[str]) -> bool:
    """Unlike the "Inc." that a comma parts from its firm, or the "King Jr." of a longer name."""
    *before, last = map(plain, words)
    return last not in _SUFFIXES or not TITLES.keys() >= {*before}


def _with_rows(scored: AntecedentScores, before: Chains, after: Chains) -> AntecedentScores:
    """A new mention has a row without candidates."""
    rows = dict(zip((span for chain in before for span in chain), scored.rows, strict=True))
    count = len(scored.top.scores)
    added = [chain[0] for chain in after if chain[0] not in rows]
    rows |= {span: row for row, span in enumerate(added, count)}
    (antecedents, scores), more = scored.top, ((0, len(added)), (0, 0))
    top = TopCandidates(np.pad(antecedents, more), np.pad(scores, more, constant_values=-np.inf))
    return scored._replace(top=top, rows=[rows[span] for chain in after for span in chain])
