"""Resolving one document with a model."""

import numpy as np
from numpy.typing import NDArray

from coref_lib.approaches import approach_for
from coref_lib.approaches.approach import Arcs
from coref_lib.approaches.clusterers import cluster
from coref_lib.compiled import kernel
from coref_lib.document import (
    NODE_STEP,
    Chains,
    Coreference,
    Document,
    Link,
    Span,
    without_crossings,
)
from coref_lib.features import extended
from coref_lib.features.candidates import Candidates, find_candidates
from coref_lib.features.encoding import encode, with_values
from coref_lib.features.entities import attach, new_forest
from coref_lib.features.layout import DUMMY, Features, Integers
from coref_lib.learning.model import Model
from coref_lib.learning.spans import are_mentions, choose_spans
from coref_lib.mentions.extraction import extract_mentions, gold_spans, with_dependencies
from coref_lib.mentions.heads_first import COORDINATION, PHRASE
from coref_lib.mentions.mention import Mention
from schemas.settings import ModelSettings


def prepare(
    document: Document, settings: ModelSettings, gold: Chains, list_mentions: bool = True
) -> tuple[Document, list[Mention], Features]:
    """All that is derived from a document before a model is applied.

    Kernels need no list of mentions, so it may be left empty where nothing else wants it.
    """
    if not settings.is_extended:
        document, mentions = extract_mentions(document, settings, gold)
        return document, mentions, encode(document, mentions, settings)
    document = with_dependencies(document)
    features = extended.encode(document, gold_spans(gold) if settings.gold_mentions else None)
    if not (list_mentions or settings.plugin_names()):
        return document, [], features
    mentions = extended.mentions_in(document, features)
    return document, mentions, with_values(features, document, mentions, settings)


def resolve(
    model: Model, features: Features, with_links: bool = True, candidates: Candidates | None = None
) -> Coreference:
    """The entities among a document's mentions."""
    candidates = candidates or find_candidates(features, model.settings.candidate_window)
    approach = approach_for(model.settings)
    arcs = cluster(approach.decode(features, candidates, model.weights), approach.parts.clusterer)
    entities = _closure(arcs.anaphors, arcs.antecedents, len(features.rows))
    wanted = np.bincount(entities, minlength=1)[entities] > 1
    if model.settings.with_singletons:
        wanted |= _singletons(model, features)
    bounds = choose_spans(features, model.weights, wanted | with_links)
    chains: dict[int, list[Span]] = {}
    nodes: dict[Span, int] = {}
    columns = bounds[wanted], entities[wanted], features.rows["head_word"][wanted]
    for (start, end), entity, head in zip(*(column.tolist() for column in columns), strict=True):
        if (span := Span(start, end)) not in nodes:  # two heads may have chosen the same span
            nodes[span] = head * NODE_STEP
            chains.setdefault(entity, []).append(span)
    fewest = 1 if model.settings.with_singletons else 2
    kept = [c for chain in chains.values() if len(c := without_crossings(sorted(chain))) >= fewest]
    links = _links(arcs, bounds) if with_links else None
    return Coreference(sorted(kept), nodes, links, gold_mentions=model.settings.gold_mentions)


def _singletons(model: Model, features: Features) -> NDArray[np.bool_]:
    """A model that has not learned which phrases count takes all of them."""
    if model.knows_singletons and not model.settings.gold_mentions:
        return are_mentions(features, model.weights)
    if model.settings.gold_mentions or not len(features.extension.traits):
        return np.ones(len(features.rows), np.bool_)
    return np.isin(features.extension.traits["source"], (PHRASE, COORDINATION))


def _links(arcs: Arcs, bounds: Integers) -> list[Link]:
    spans = list(map(Span, *bounds.T.tolist()))
    return [
        Link(spans[anaphor], None if antecedent == DUMMY else spans[antecedent], score)
        for anaphor, antecedent, score in zip(*(column.tolist() for column in arcs), strict=True)
        if antecedent == DUMMY or spans[antecedent] != spans[anaphor]
    ]


def resolve_document(model: Model, document: Document) -> Coreference:
    return resolve(model, prepare(document, model.settings, [], False)[2], with_links=False)


@kernel
def _closure(anaphors: Integers, antecedents: Integers, count: int) -> Integers:
    """For each mention, the first of all that the arcs connect it with."""
    forest = new_forest(count)
    for arc in range(len(anaphors)):
        if antecedents[arc] != DUMMY:
            attach(forest, anaphors[arc], antecedents[arc])
    return forest.entity
