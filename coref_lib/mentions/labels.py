"""Which gold mention each candidate stands for."""

from collections import defaultdict

import numpy as np

from coref_lib.document import Chains
from coref_lib.features.layout import Features, Integers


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
