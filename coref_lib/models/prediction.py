"""The steps from a model's arcs to chains, whatever the kind of model."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from itertools import repeat

import numpy as np

from coref_lib.approaches import approach_for
from coref_lib.approaches.approach import Arcs, LinkedMentions
from coref_lib.approaches.clusterers import closure, cluster
from coref_lib.consolidation.lone_names import with_lone_names
from coref_lib.consolidation.steps import Linked, known_mentions, revised_arcs, speaker_labels
from coref_lib.documents.antecedent_scores import AntecedentScores
from coref_lib.documents.batches import Batch, Tally
from coref_lib.documents.document import (
    NODE_STEP,
    Chains,
    Coreference,
    Document,
    Link,
    Record,
    Span,
    Speech,
    without_crossings,
)
from coref_lib.documents.language import count_foreign
from coref_lib.documents.offsets import OffsetMap
from coref_lib.entities.entity_types import TYPES
from coref_lib.entities.rewriting.edits import UNCALIBRATED
from coref_lib.features.layout import DUMMY
from coref_lib.features.preparation import Prepared
from coref_lib.markup.prose import CODE
from coref_lib.mentions.parts_of_speech import PartOfSpeech
from coref_lib.metrics.document_score import score_document
from coref_lib.metrics.result import Result
from coref_lib.models.model import Model, Needs
from coref_lib.runtime.arrays import Floats, Integers, Mask
from coref_schemas.model_settings import ModelSettings
from coref_schemas.settings import ENGLISH
from coref_schemas.stored import Calibration


def link(batch: Batch[Prepared], model: Model) -> Batch[Linked]:
    def linked(documents: list[Prepared]) -> list[Linked]:
        found = model.link([evidence for _, evidence in documents])
        return [
            Linked(record, clustered(mentions, model.settings), evidence.text)
            for (record, evidence), mentions in zip(documents, found, strict=True)
        ]

    model.load()
    is_counted = model.needs == Needs.FEATURES and model.settings.needs_english
    if model.language == ENGLISH and not is_counted:
        batch = batch.noting(count_foreign(record.document for record, _ in batch.items))
    kinds = {record.document.syntax for record, _ in batch.items}
    warnings = list(filter(None, map(model.unfamiliar, kinds)))
    if not model.calibration and any(record.document.raw_text for record, _ in batch.items):
        warnings.append(UNCALIBRATED)
    done = batch.map_together(linked)
    found = [item.mentions for item in done.items]
    mentions, arcs = sum(len(it.heads) for it in found), sum(it.compared for it in found)
    return done.noting(Tally(Counter(mentions=mentions, arcs=arcs), warnings))


def clustered(linked: LinkedMentions, settings: ModelSettings) -> LinkedMentions:
    return linked._replace(arcs=cluster(linked.arcs, approach_for(settings).parts.clusterer))


def make_chains(
    batch: Batch[Linked],
    settings: ModelSettings,
    calibration: Calibration | None,
    with_links: bool,
    with_names: bool,
) -> Batch[Record]:
    """Each record with the model's chains in place of its own."""

    def resolved(item: Linked) -> Record:
        found = coreference_of(item, settings, calibration, with_links)
        return replace(
            item.record, coreference=with_lone_names(found, item) if with_names else found
        )

    return batch.map(resolved)


def chains_of(linked: LinkedMentions, settings: ModelSettings, with_links: bool) -> Coreference:
    """Those of the model's own decisions, by which training and experiments judge it."""
    item = Linked(Record.unlabelled(Document("", [], [])), clustered(linked, settings))
    return coreference_of(item, settings, None, with_links)


def score_against(key: Record, linked: LinkedMentions, settings: ModelSettings) -> Result:
    response = chains_of(linked, settings, with_links=False)
    return score_document(key.document, key.coreference, response, "keep", "exact")


def _are_mentions(item: Linked) -> Mask:
    """Neither a part of a name nor the stand-in for a piece of code is one."""
    document, heads = item.record.document, item.mentions.heads
    found = ~it.named.are_parts if (it := item.consolidation) else np.ones(len(heads), np.bool_)
    return found & ~_are_code(document)[heads] if document.prose else found


def _are_code(document: Document) -> Mask:
    """For each word."""
    if document.prose and (offsets := OffsetMap(document)).prose:
        return document.prose.kinds[offsets.plain_starts] == CODE
    return np.zeros(len(document.words), np.bool_)


def coreference_of(
    item: Linked, settings: ModelSettings, calibration: Calibration | None, with_links: bool
) -> Coreference:
    linked, found, are_mentions = item.mentions, item.consolidation, _are_mentions(item)
    arcs, rulings = revised_arcs(found) if found else (linked.arcs, None)
    entities = closure(arcs.anaphors, arcs.antecedents, len(linked.heads))
    wanted = (np.bincount(entities, minlength=1)[entities] > 1) | linked.singletons
    known = known_mentions(found.named) if found else {}
    labels = speaker_labels(found.named) if found else {}
    wanted[[*known, *labels]] = True
    wanted &= are_mentions
    shown = wanted | with_links
    if item.speeches:
        shown[[speaker for _, _, speaker, _ in item.speeches if speaker != DUMMY]] = True
    bounds = linked.spans(shown)
    backwards = wanted.nonzero()[0][::-1]  # where two heads chose one span, the first has it
    spans = _spans(bounds[backwards])
    rows = dict(zip(spans, backwards.tolist(), strict=True))
    heads = linked.heads[backwards].astype(int) * NODE_STEP
    nodes = dict(zip(spans, heads.tolist(), strict=True))
    chains: defaultdict[int, list[Span]] = defaultdict(list)
    for span, entity in sorted(zip(rows, entities[[*rows.values()]].tolist(), strict=True)):
        chains[entity].append(span)
    fewest = 1 if settings.with_singletons else 2
    named = {span: known[row] for span, row in rows.items() if row in known} if known else {}
    whole = map(without_crossings, chains.values())
    kept = sorted(
        chain
        for chain in whole
        if len(chain) >= fewest or chain[0] in named or rows[chain[0]] in labels
    )
    scored = None
    if calibration and linked.top:
        members = [rows[span] for chain in kept for span in chain]
        scored = AntecedentScores(linked.top, members, calibration, rulings)
    if rulings and with_links:  # a part of a name has the span of the whole, and must not speak
        arcs = Arcs._make(column[are_mentions] for column in arcs)
    if (parts := linked.parts_of_speech) is not None and item.record.document.prose:
        parts = np.where(_are_code(item.record.document), PartOfSpeech.OTHER, parts)
    return Coreference(
        kept,
        nodes,
        _links(arcs, bounds) if with_links else None,
        gold_mentions=settings.gold_mentions,
        antecedent_scores=scored,
        speeches=_speeches(item, bounds, entities, kept, rows),
        speakers={Span(*bounds[row].tolist()): label for row, label in labels.items()},
        types={} if linked.types is None else _types(kept, rows, linked.types),
        known=named,
        parts_of_speech=parts,
    )


def _types(chains: Chains, rows: dict[Span, int], chances: Floats) -> dict[Span, str]:
    """The mentions vote. One that the model did not find itself has no say."""
    votes = ((chain[0], chances[[rows[span] for span in chain]].sum(0)) for chain in chains)
    return {first: TYPES[total.argmax()] for first, total in votes if total.any()}


def _spans(bounds: Integers) -> list[Span]:
    """Without a call of Python code for each."""
    fields = zip(*bounds.T.tolist(), repeat(()), strict=False)
    return list(map(partial(tuple.__new__, Span), fields))


def _speeches(
    item: Linked, bounds: Integers, entities: Integers, chains: Chains, rows: dict[Span, int]
) -> list[Speech] | None:
    """A speaker's own mention may have been left out of their chain."""
    if not item.speeches:
        return None if item.speeches is None else []
    firsts = {entities[rows[chain[0]]]: chain[0] for chain in chains}
    return [
        Speech(start, end, None, None)
        if speaker == DUMMY
        else Speech(
            start, end, firsts.get(entities[speaker]) or Span(*bounds[speaker].tolist()), chance
        )
        for start, end, speaker, chance in item.speeches
    ]


def _links(arcs: Arcs, bounds: Integers) -> list[Link]:
    spans = _spans(bounds)
    scores = [None if math.isnan(score) else score for score in arcs.scores.tolist()]
    return [
        Link(spans[anaphor], None if antecedent == DUMMY else spans[antecedent], score)
        for anaphor, antecedent, score in zip(
            arcs.anaphors.tolist(), arcs.antecedents.tolist(), scores, strict=True
        )
        if antecedent == DUMMY or spans[antecedent] != spans[anaphor]
    ]
