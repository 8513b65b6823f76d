"""The stage from a model's arcs to chains, whatever the kind of model."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coref_lib.approaches import approach_for
from coref_lib.approaches.approach import Arcs
from coref_lib.approaches.clusterers import closure, cluster
from coref_lib.documents.batches import Batch
from coref_lib.documents.document import (
    NODE_STEP,
    Coreference,
    Document,
    Link,
    Record,
    Span,
    without_crossings,
)
from coref_lib.documents.doubts import Doubts
from coref_lib.documents.tally import Tally
from coref_lib.entities.placing import Placed
from coref_lib.entities.rewriting.edits import UNCALIBRATED
from coref_lib.features.layout import DUMMY
from coref_lib.features.preparation import Prepared
from coref_lib.markup.prose import CODE
from coref_lib.models.model import LinkedMentions, Model
from coref_lib.runtime.arrays import Integers, Mask
from coref_schemas.settings import ModelSettings
from coref_schemas.stored import Calibration


class _Decoded(NamedTuple):
    record: Record
    linked: LinkedMentions


def resolve(batch: Batch[Prepared], model: Model, with_links: bool = False) -> Batch[Record]:
    """Each record with the model's chains in place of its own."""
    counts = Counter[str]()

    def decoded(documents: list[Prepared]) -> list[_Decoded]:
        found = model.link([evidence for _, evidence in documents])
        return [_Decoded(d.record, linked) for d, linked in zip(documents, found, strict=True)]

    def resolved(document: _Decoded) -> Record:
        record, linked = document
        allowed = _without_code(linked, record.document)
        coreference = chains_of(linked, model.settings, with_links, model.calibration, allowed)
        counts.update(mentions=len(linked.heads), arcs=linked.compared)
        return replace(record, coreference=coreference)

    model.load()
    kinds = {record.document.syntax for record, _ in batch.items}
    warnings = list(filter(None, map(model.unfamiliar, kinds)))
    if not model.calibration and any(record.document.raw_text for record, _ in batch.items):
        warnings.append(UNCALIBRATED)
    return batch.map_together(decoded).map(resolved).noting(Tally(counts, warnings))


def _without_code(linked: LinkedMentions, document: Document) -> Mask | None:
    if document.prose is None or not (placed := Placed(document)).prose:
        return None
    return document.prose.kinds[placed.plain_starts[linked.heads]] != CODE


def chains_of(
    linked: LinkedMentions,
    settings: ModelSettings,
    with_links: bool,
    calibration: Calibration | None = None,
    allowed: Mask | None = None,
) -> Coreference:
    arcs = cluster(linked.arcs, approach_for(settings).parts.clusterer)
    entities = closure(arcs.anaphors, arcs.antecedents, len(linked.heads))
    wanted = (np.bincount(entities, minlength=1)[entities] > 1) | linked.singletons
    if allowed is not None:
        wanted &= allowed
    bounds = linked.spans(wanted | with_links)
    chains: dict[int, list[Span]] = {}
    nodes: dict[Span, int] = {}
    rows: dict[Span, int] = {}
    columns = bounds[wanted], entities[wanted], linked.heads[wanted], np.flatnonzero(wanted)
    for (start, end), entity, head, row in zip(*(each.tolist() for each in columns), strict=True):
        if (span := Span(start, end)) not in nodes:  # two heads may have chosen the same span
            nodes[span], rows[span] = head * NODE_STEP, row
            chains.setdefault(entity, []).append(span)
    fewest = 1 if settings.with_singletons else 2
    kept = [c for chain in chains.values() if len(c := without_crossings(sorted(chain))) >= fewest]
    kept.sort()
    links, doubts = _links(arcs, bounds) if with_links else None, None
    if calibration and linked.rivals:
        doubts = Doubts(linked.rivals, [rows[s] for chain in kept for s in chain], calibration)
    return Coreference(kept, nodes, links, gold_mentions=settings.gold_mentions, doubts=doubts)


def _links(arcs: Arcs, bounds: Integers) -> list[Link]:
    spans = list(map(Span, *bounds.T.tolist()))
    return [
        Link(spans[anaphor], None if antecedent == DUMMY else spans[antecedent], score)
        for anaphor, antecedent, score in zip(*(column.tolist() for column in arcs), strict=True)
        if antecedent == DUMMY or spans[antecedent] != spans[anaphor]
    ]
