"""Resolving one document with a model."""

from coref_lib.approaches import approach_for
from coref_lib.approaches.approach import Arcs
from coref_lib.approaches.clusterers import cluster
from coref_lib.document import (
    NODE_STEP,
    Chains,
    Coreference,
    Document,
    Link,
    Span,
    without_crossings,
)
from coref_lib.features.candidates import find_candidates
from coref_lib.features.encoding import encode
from coref_lib.features.layout import DUMMY, Features
from coref_lib.learning.model import Model
from coref_lib.mentions.extraction import extract_mentions
from coref_lib.mentions.mention import Mention
from schemas.settings import ModelSettings


def prepare(
    document: Document, settings: ModelSettings, gold: Chains
) -> tuple[Document, list[Mention], Features]:
    """All that is derived from a document before a model is applied."""
    document, mentions = extract_mentions(document, settings, gold)
    return document, mentions, encode(document, mentions, settings)


def spans_of(features: Features) -> list[Span]:
    return list(map(Span, features.rows["start"].tolist(), features.rows["end"].tolist()))


def resolve(model: Model, features: Features) -> Coreference:
    """The entities among a document's mentions."""
    candidates = find_candidates(features, model.settings.window)
    approach = approach_for(model.settings)
    arcs = cluster(approach.decode(features, candidates, model.weights), approach.parts.clusterer)
    spans = spans_of(features)
    links = [
        Link(spans[anaphor], None if antecedent == DUMMY else spans[antecedent], score)
        for anaphor, antecedent, score in zip(*(column.tolist() for column in arcs), strict=True)
    ]
    heads = features.rows["head_word"].tolist()
    nodes = {span: head * NODE_STEP for span, head in zip(spans, heads, strict=True)}
    return Coreference(
        chains_of(arcs, spans), nodes, links, gold_mentions=model.settings.gold_mentions
    )


def resolve_document(model: Model, document: Document) -> Coreference:
    return resolve(model, prepare(document, model.settings, [])[2])


def chains_of(arcs: Arcs, spans: list[Span]) -> Chains:
    """The transitive closure of the arcs, without singletons."""
    parent = list(range(len(spans)))

    def first_of(mention: int) -> int:
        while parent[mention] != mention:
            parent[mention] = mention = parent[parent[mention]]
        return mention

    for anaphor, antecedent in zip(arcs.anaphors.tolist(), arcs.antecedents.tolist(), strict=True):
        if antecedent != DUMMY:
            earlier, later = sorted((first_of(anaphor), first_of(antecedent)))
            parent[later] = earlier
    entities: dict[int, list[Span]] = {}
    for mention, span in enumerate(spans):
        entities.setdefault(first_of(mention), []).append(span)
    chains = (without_crossings(chain) for chain in entities.values() if len(chain) > 1)
    return [chain for chain in chains if len(chain) > 1]
