"""What the network is to find in a document, according to its annotators or to a teacher."""

from typing import NamedTuple

import numpy as np

from coref_lib.approaches.approach import LinkedMentions
from coref_lib.approaches.clusterers import closure
from coref_lib.documents.document import NODE_STEP, Document, Record, Span
from coref_lib.entities.entity_types import TYPES
from coref_lib.formats.annotated.conllu import treebank_layers
from coref_lib.mentions.constituents import governors_of, head_of
from coref_lib.mentions.parts_of_speech import UNTAGGED, part_of_speech
from coref_lib.runtime.arrays import Floats, Integers, Weights
from coref_schemas.records import LINKS_KEPT

NONE = -1
_TYPES = {type: number for number, type in enumerate(TYPES)}
_TYPES |= dict.fromkeys(["plant", "substance"], _TYPES["object"])  # GUM has these two besides
_UNLIKELY = 0.05  # a teacher's span with less probability than this is taken for no mention


class Targets(NamedTuple):
    """With a row for each mention. Annotators are sure, so their probabilities are 0 or 1."""

    bounds: Integers
    heads: Integers  # NONE if neither a parse nor the annotators tell
    entities: Integers
    probabilities: Weights  # that it is a mention
    links: Integers  # the entities that its antecedent may be of; NONE for starting one
    link_probabilities: Weights
    type_probabilities: Weights  # all 0 where the type is not known

    def take(self, rows: np.ndarray) -> "Targets":
        return Targets._make(np.asarray(column)[rows] for column in self)

    def between(self, start: int, end: int) -> "Targets":
        """Those of a part of the document, counted from its start."""
        inside = (self.bounds[:, 0] >= start) & (self.bounds[:, 1] <= end)
        own = self.take(inside)
        return own._replace(bounds=own.bounds - start, heads=np.maximum(own.heads - start, NONE))

    def of_spans(self, starts: Integers, ends: Integers) -> "Targets":
        """A row for each. A span that is not listed is no mention, and has no antecedent."""
        listed = {(start, end): row for row, (start, end) in enumerate(self.bounds.tolist())}
        rows = [listed.get(span, NONE) for span in zip(starts.tolist(), ends.tolist(), strict=True)]

        def with_no_mention(column: np.ndarray) -> np.ndarray:
            filler = NONE if column.dtype.kind == "i" else 0
            return np.concatenate([column, np.full((1, *column.shape[1:]), filler, column.dtype)])

        padded = Targets._make(with_no_mention(np.asarray(column)) for column in self)
        padded.link_probabilities[NONE, 0] = 1
        return padded.take(np.array(rows, np.int64))


class Labelled(NamedTuple):
    document: Document
    targets: Targets
    tags: Integers | None = None  # each word's part of speech, if the network is to learn them


def annotated(record: Record, with_tags: bool = False) -> Labelled:
    """A mention on an empty node, such as a dropped subject, has no words and is left out."""
    document, types = record.document, _types_in(record)
    governors = governors_of(document)

    def head(span: Span) -> int:
        if governors:
            return head_of(span, governors, document.tags)
        word = record.coreference.heads.get(span, NONE) // NODE_STEP
        return word if span.start <= word < span.end else NONE

    found = [
        (*span[:2], head(span), entity, types.get(span, NONE))
        for entity, chain in enumerate(record.coreference.chains)
        for span in chain
        if span.start < span.end
    ]
    rows, sure = np.array(found, np.int64).reshape(-1, 5), np.ones(len(found), np.float32)
    typed = (rows[:, 4:] == np.arange(len(TYPES))).astype(np.float32)
    targets = Targets(rows[:, :2], rows[:, 2], rows[:, 3], sure, rows[:, 3:4], sure[:, None], typed)
    return Labelled(document, targets, _tags_in(document) if with_tags else None)


def _tags_in(document: Document) -> Integers | None:
    tags = np.array(list(map(part_of_speech, document.morphology() if document.morphology else ())))
    return tags if (tags != UNTAGGED).any() else None


def _types_in(record: Record) -> dict[Span, int]:
    """Only CoNLL-U has them, and only in its source, so that none can reach a prediction."""
    if record.source.format != "conllu":
        return {}
    named = treebank_layers(record.source.text).entity_types
    return {span: _TYPES.get(type, NONE) for span, type in named.items()}


def teachers_targets(linked: LinkedMentions, temperature: float) -> Targets:
    """A span is as likely to be a mention as it is to be at either end of an arc."""
    count = len(linked.heads)
    entities = closure(linked.arcs.anaphors, linked.arcs.antecedents, count)
    antecedents, chances = _antecedents(linked, temperature)
    is_arc, is_alone = antecedents != NONE, chances[:, 0].copy()
    np.multiply.at(is_alone, antecedents[is_arc], 1 - chances[is_arc])
    probabilities = np.maximum(1 - is_alone, linked.singletons)
    links, chances = _by_entity(np.where(is_arc, entities[antecedents], NONE), chances)
    types = np.zeros((count, len(TYPES))) if linked.types is None else linked.types
    kept = probabilities >= _UNLIKELY
    columns = linked.spans(kept), linked.heads, entities, probabilities, links, chances, types
    return Targets._make(
        column[kept].astype(np.float32 if column.dtype.kind == "f" else np.int64)
        for column in columns
    )


def _antecedents(linked: LinkedMentions, temperature: float) -> tuple[Integers, Floats]:
    """For each mention, the dummy and then its candidates, with their probabilities."""
    from scipy.special import softmax

    if linked.top:
        antecedents, odds = linked.top.antecedents, linked.top.scores / temperature
    else:  # a model without a calibration tells only what it decided
        antecedents = np.full((len(linked.heads), 1), NONE)
        np.maximum.at(antecedents[:, 0], linked.arcs.anaphors, linked.arcs.antecedents)
        odds = np.where(antecedents == NONE, -np.inf, np.finfo(np.float32).max)
    first = (0, 0), (1, 0)
    return np.pad(antecedents, first, constant_values=NONE), softmax(np.pad(odds, first), 1)


def _by_entity(links: Integers, chances: Floats) -> tuple[Integers, Floats]:
    """The likeliest entities. Which of an entity's mentions is the antecedent stays latent."""
    more = (0, 0), (0, LINKS_KEPT)
    links, chances = np.pad(links, more, constant_values=NONE), np.pad(chances, more)
    is_same = links[:, :, None] == links[:, None]
    totals = (is_same * chances[:, None]).sum(2) * ~np.tril(is_same, -1).any(2)
    best = np.argsort(-totals, axis=1, kind="stable")[:, :LINKS_KEPT]
    links, totals = (np.take_along_axis(each, best, 1) for each in (links, totals))
    return links, totals / totals.sum(1, keepdims=True)
