"""Which gold mention each candidate stands for."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from coref_lib.documents.batches import Tally
from coref_lib.documents.document import Chains, Record
from coref_lib.features.layout import Features
from coref_lib.runtime.arrays import Integers


def label(features: Features, chains: Chains) -> tuple[Integers, Integers]:
    """For each candidate its gold chain, and its gold start and end; -1 where it has none.

    A gold mention goes to one candidate that can take exactly its span.
    """
    entity_of = {s[:2]: entity for entity, chain in enumerate(chains) for s in chain if not s.nodes}
    entities, spans = np.full(len(features.rows), -1), np.full((len(features.rows), 2), -1)
    if not entity_of:
        return entities, spans
    usual = list(zip(features.rows["start"].tolist(), features.rows["end"].tolist(), strict=True))
    for mention, span in enumerate(usual):
        if span in entity_of:
            entities[mention], spans[mention] = entity_of.pop(span), span
    boundaries = features.extension.boundaries
    able: dict[tuple[int, int], set[int]] = defaultdict(set)
    for mention, side, offset in boundaries[["mention", "side", "offset"]].tolist():
        able[side, offset].add(mention)
    for start, end in sorted(entity_of, key=lambda span: span[0] - span[1]):
        if free := [m for m in able[0, start] & able[1, end] if entities[m] < 0]:
            nearest = min(
                free, key=lambda m: (abs(usual[m][0] - start) + abs(usual[m][1] - end), m)
            )
            entities[nearest], spans[nearest] = entity_of[start, end], (start, end)
    return entities, spans


def count_mentions(documents: Iterable[tuple[Record, Integers]]) -> Tally:
    """From records, each with the gold chain of each of its candidates."""
    counts, parsers = Counter[str](), set()
    for record, entities in documents:
        document, chains = record.document, record.coreference.chains
        if document.syntax:
            counts[f"with_{document.syntax}"] += 1
        if document.parser:
            parsers.add(document.parser)
        counts.update(
            documents=1,
            words=len(document.words),
            mentions=len(entities),
            gold_mentions=len({span for chain in chains for span in chain}),
            gold_mentions_found=int((entities >= 0).sum()),
        )
    return Tally(counts, parsers=sorted(parsers))
