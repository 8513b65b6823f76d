"""Names that no chain has, as entities of one mention."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_lib.consolidation.named_mentions import names_at_heads
from coref_lib.consolidation.steps import Linked
from coref_lib.documents.antecedent_scores import (
    AntecedentScores,
    TopCandidates,
)
from coref_lib.documents.document import NODE_STEP, Chains, Coreference, Document, Span
from coref_lib.entities.entity_types import TYPES
from coref_lib.entities.tagged_names import head_in, names_among
from coref_lib.mentions.columns import NONE, Text, text_of
from coref_lib.mentions.extraction import with_dependencies
from coref_lib.names.bounds import LoneNames
from coref_lib.names.occurrences import find_names


def with_lone_names(found: Coreference, item: Linked) -> Coreference:
    document, linked, parts = item.record.document, item.mentions, found.parts_of_speech
    spans = [span for chain in found.chains for span in chain]
    heads, taken = [found.heads[span] // NODE_STEP for span in spans], {*spans}
    if parts is None:
        lone = _by_the_parser(item, spans, heads)
        headed_by = {name.end - 1: mention for mention, name in lone.items()}
    else:
        named = {*map(partial(head_in, document.words, parts), spans, heads)}
        names = names_among(document, parts, 0, len(parts))
        weighed = {*linked.heads.tolist()} - named  # or else a tag is all that speaks for it
        lone = {
            name: name
            for name in names
            if name not in taken
            and len(document.text(name)) > 1
            and named.isdisjoint(words := range(name.start, name.end))
            and not weighed.isdisjoint(words)
        }
        headed_by = {word: name for name in lone for word in range(*name[:2])}
    if not lone:
        return found
    types = dict(found.types)
    if linked.types is not None:
        for row in np.flatnonzero(np.isin(linked.heads, [*headed_by]) & linked.types.any(1)):
            types.setdefault(headed_by[linked.heads[row]], TYPES[linked.types[row].argmax()])
    chains = sorted([*found.chains, *([mention] for mention in lone)])

    def speaker(it: Span | None) -> Span | None:
        return it if it is None or it in taken else headed_by.get(it.end - 1, it)

    return replace(
        found,
        chains=chains,
        heads=found.heads | {it: _head(document, name) * NODE_STEP for it, name in lone.items()},
        types=types,
        lone_names=lone,
        speeches=found.speeches
        and [s._replace(speaker=speaker(s.speaker)) for s in found.speeches],
        antecedent_scores=(it := found.antecedent_scores) and _with_rows(it, found.chains, chains),
    )


def _by_the_parser(item: Linked, spans: list[Span], heads: list[int]) -> dict[Span, Span]:
    """From each new mention to the name in it."""
    document, consolidation = item.record.document, item.consolidation
    text = item.text or text_of(with_dependencies(document))
    names = consolidation.named.occurrences if consolidation else find_names(document, text)
    left, taken = _without_a_mention(text, names, spans, heads), {*spans}
    found = LoneNames(document, names).of(left, {*heads})
    return {mention: name for mention, name in found if taken.isdisjoint((mention, name))}


def _head(document: Document, name: Span) -> int:
    """The University of Texas is no state, and Windows 8 no number."""
    words = document.words
    end = next((w for w in range(name.start + 1, name.end) if words[w] in ("of", "for")), name.end)
    return end - 1 - (end - name.start > 1 and words[end - 1][0].isdigit())


def _without_a_mention(
    text: Text, names: NDArray[Any], spans: list[Span], heads: list[int]
) -> list[Span]:
    """A mention of Texas is none of the University of Texas, but one of Lee is Ann Lee's."""
    rows, mentioned = names.tolist(), set()
    at_heads = names_at_heads(text, names, np.array(heads, int)).tolist()
    for span, head, name in zip(spans, heads, at_heads, strict=True):
        if name != NONE:
            start, end, is_person, _, _ = rows[name]
            is_whole = span.end >= end and (is_person or span.start <= start)
            mentioned.add(name if is_whole or not start <= head < end else NONE)
    return [Span(*row[:2]) for name, row in enumerate(rows) if name not in mentioned]


def _with_rows(scored: AntecedentScores, before: Chains, after: Chains) -> AntecedentScores:
    """A new mention has a row without candidates."""
    rows = dict(zip((span for chain in before for span in chain), scored.rows, strict=True))
    count = len(scored.top.scores)
    added = [chain[0] for chain in after if chain[0] not in rows]
    rows |= {span: row for row, span in enumerate(added, count)}
    (antecedents, scores), more = scored.top, ((0, len(added)), (0, 0))
    top = TopCandidates(np.pad(antecedents, more), np.pad(scores, more, constant_values=-np.inf))
    return scored._replace(top=top, rows=[rows[span] for chain in after for span in chain])
