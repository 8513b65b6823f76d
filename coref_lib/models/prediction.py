"""The stage from a model's arcs to chains, whatever the kind of model."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from itertools import repeat
from typing import NamedTuple

import numpy as np

from coref_lib.approaches import approach_for
from coref_lib.approaches.approach import Arcs
from coref_lib.approaches.clusterers import closure, cluster
from coref_lib.approaches.linked_mentions import LinkedMentions
from coref_lib.documents.batches import Batch
from coref_lib.documents.document import (
    NODE_STEP,
    Coreference,
    Document,
    Link,
    Record,
    Span,
    Speech,
    without_crossings,
)
from coref_lib.documents.doubts import Doubts
from coref_lib.documents.language import count_foreign
from coref_lib.documents.tally import Tally
from coref_lib.entities.placing import Placed
from coref_lib.entities.rewriting.edits import UNCALIBRATED
from coref_lib.features.layout import DUMMY
from coref_lib.features.preparation import Prepared
from coref_lib.lasting.following import Followed, follow
from coref_lib.markup.prose import CODE
from coref_lib.mentions.columns import Text, text_of
from coref_lib.mentions.extraction import with_dependencies
from coref_lib.models.model import Model
from coref_lib.runtime.arrays import Integers
from coref_schemas.settings import ENGLISH, ModelSettings
from coref_schemas.stored import Calibration


class _Decoded(NamedTuple):
    record: Record
    linked: LinkedMentions
    text: Text | None


class _Settled(NamedTuple):
    record: Record
    followed: Followed


class Deciding(NamedTuple):
    with_links: bool = False
    lasting_entities: bool | None = None  # by default, in the English texts that we parsed

    def follows(self, document: Document, model: Model) -> bool:
        """Only a model with a calibration gives the rivals that take a refused link's place."""
        is_wanted = self.lasting_entities
        if is_wanted is None:
            is_wanted = bool(document.parser) and model.language == ENGLISH
        return is_wanted and model.calibration is not None and not model.settings.gold_mentions


AS_USUAL = Deciding()


def resolve(batch: Batch[Prepared], model: Model, deciding: Deciding = AS_USUAL) -> Batch[Record]:
    """Each record with the model's chains in place of its own."""
    counts = Counter[str]()

    def decoded(documents: list[Prepared]) -> list[_Decoded]:
        found = model.link([evidence for _, evidence in documents])
        pairs = zip(documents, found, strict=True)
        return [_Decoded(record, linked, evidence.text) for (record, evidence), linked in pairs]

    def followed(decoded: _Decoded) -> _Settled:
        record, linked, text = decoded
        counts.update(mentions=len(linked.heads), arcs=linked.compared)
        return _Settled(record, followed_in(record.document, linked, model, deciding, text))

    def resolved(settled: _Settled) -> Record:
        found = coreference_of(
            settled.followed, model.settings, deciding.with_links, model.calibration
        )
        return replace(settled.record, coreference=found)

    model.load()
    if model.language == ENGLISH and not model.settings.needs_english:  # or it is counted by now
        batch = batch.noting(count_foreign(record.document for record, _ in batch.items))
    kinds = {record.document.syntax for record, _ in batch.items}
    warnings = list(filter(None, map(model.unfamiliar, kinds)))
    if not model.calibration and any(record.document.raw_text for record, _ in batch.items):
        warnings.append(UNCALIBRATED)
    return batch.map_together(decoded).map(followed).map(resolved).noting(Tally(counts, warnings))


def followed_in(
    document: Document,
    linked: LinkedMentions,
    model: Model,
    deciding: Deciding,
    text: Text | None = None,
) -> Followed:
    followed = Followed(clustered(linked, model.settings))
    if deciding.follows(document, model):
        text = text or text_of(with_dependencies(document))
        followed = follow(document, text, followed.linked)
    if document.prose and (placed := Placed(document)).prose:
        are_prose = document.prose.kinds[placed.plain_starts[followed.linked.heads]] != CODE
        followed = followed._replace(are_mentions=are_prose & followed.are_mentions)
    return followed


def chains_of(linked: LinkedMentions, settings: ModelSettings, with_links: bool) -> Coreference:
    """Those of the model's own decisions, by which training and experiments judge it."""
    return coreference_of(Followed(clustered(linked, settings)), settings, with_links, None)


def clustered(linked: LinkedMentions, settings: ModelSettings) -> LinkedMentions:
    return linked._replace(arcs=cluster(linked.arcs, approach_for(settings).parts.clusterer))


def coreference_of(
    followed: Followed, settings: ModelSettings, with_links: bool, calibration: Calibration | None
) -> Coreference:
    linked = followed.linked
    entities = closure(linked.arcs.anaphors, linked.arcs.antecedents, len(linked.heads))
    wanted = (np.bincount(entities, minlength=1)[entities] > 1) | linked.singletons
    wanted &= followed.are_mentions
    shown = wanted | with_links
    if followed.speeches:
        shown[[speaker for _, _, speaker, _ in followed.speeches if speaker != DUMMY]] = True
    bounds = linked.spans(shown)
    backwards = wanted.nonzero()[0][::-1]  # where two heads chose one span, the first has it
    spans = _spans(bounds[backwards])
    rows = dict(zip(spans, backwards.tolist(), strict=True))
    nodes = dict(
        zip(spans, (linked.heads[backwards].astype(int) * NODE_STEP).tolist(), strict=True)
    )
    chains: defaultdict[int, list[Span]] = defaultdict(list)
    for span, entity in sorted(zip(rows, entities[[*rows.values()]].tolist(), strict=True)):
        chains[entity].append(span)
    fewest = 1 if settings.with_singletons else 2
    kept = [c for chain in chains.values() if len(c := without_crossings(chain)) >= fewest]
    kept.sort()
    doubts = None
    if calibration and linked.rivals:
        members = [rows[span] for chain in kept for span in chain]
        doubts = Doubts(linked.rivals, members, calibration, followed.rulings)
    return Coreference(
        kept,
        nodes,
        _links(followed, bounds) if with_links else None,
        gold_mentions=settings.gold_mentions,
        doubts=doubts,
        speeches=_speeches(followed, bounds),
        speakers={Span(*bounds[row].tolist()): label for row, label in followed.speakers.items()},
    )


def _spans(bounds: Integers) -> list[Span]:
    """Without a call of Python code for each."""
    fields = zip(*bounds.T.tolist(), repeat(()), strict=False)
    return list(map(partial(tuple.__new__, Span), fields))


def _speeches(followed: Followed, bounds: Integers) -> list[Speech] | None:
    if followed.speeches is None:
        return None
    return [
        Speech(start, end, None, None)
        if speaker == DUMMY
        else Speech(start, end, Span(*bounds[speaker].tolist()), chance)
        for start, end, speaker, chance in followed.speeches
    ]


def _links(followed: Followed, bounds: Integers) -> list[Link]:
    arcs = followed.linked.arcs
    if followed.rulings:  # a part of a name has the span of the whole, and must not speak for it
        kept = followed.are_mentions
        arcs = Arcs(arcs.anaphors[kept], arcs.antecedents[kept], arcs.scores[kept])
    spans = _spans(bounds)
    scores = [None if math.isnan(score) else score for score in arcs.scores.tolist()]
    return [
        Link(spans[anaphor], None if antecedent == DUMMY else spans[antecedent], score)
        for anaphor, antecedent, score in zip(
            arcs.anaphors.tolist(), arcs.antecedents.tolist(), scores, strict=True
        )
        if antecedent == DUMMY or spans[antecedent] != spans[anaphor]
    ]
