"""What the network makes of a document, and the decisions that follow from it."""

from typing import NamedTuple

import numpy as np

from coref_lib.approaches.approach import Arcs
from coref_lib.documents.antecedent_scores import TOP_CANDIDATES, TopCandidates
from coref_lib.documents.document import Document
from coref_lib.features.layout import DUMMY
from coref_lib.mentions.parts_of_speech import PartOfSpeech
from coref_lib.runtime.arrays import Floats, Integers, Mask

IMPOSSIBLE = -1e4


class Ranking(NamedTuple):
    """With a row for each span, in text order."""

    bounds: Integers
    heads: Integers
    logits: Floats  # for each scheme, the odds that it is a mention
    antecedents: Integers
    scores: Floats  # of those antecedents
    types: Floats | None = None  # the probability of each
    tags: Floats | None = None  # for each word instead, the log-probability of each part of speech

    def spans(self, wanted: Mask) -> Integers:
        return self.bounds


def without_doubles(ranking: Ranking) -> Ranking:
    """No arc touches a doubtful span that has the head of a likelier one."""
    odds = ranking.logits[:, 0]
    best = np.full(ranking.heads.max(initial=0) + 1, -np.inf)
    np.maximum.at(best, ranking.heads, odds)
    return without_arcs(ranking, odds < np.minimum(best[ranking.heads], 0))


def without_arcs(ranking: Ranking, of_spans: Mask) -> Ranking:
    touches = of_spans[:, None] | of_spans[ranking.antecedents]
    return ranking._replace(scores=np.where(touches, IMPOSSIBLE, ranking.scores))


def decide(ranking: Ranking, threshold: float) -> Arcs:
    """`threshold` is the dummy's score."""
    anaphors = np.arange(len(ranking.heads))
    best = ranking.scores.argmax(1)
    scores = ranking.scores[anaphors, best].astype(np.float64)
    antecedents = np.where(scores > threshold, ranking.antecedents[anaphors, best], DUMMY)
    return Arcs(anaphors, antecedents, np.maximum(scores, threshold))


def parts_of_speech(document: Document, ranking: Ranking, arcs: Arcs) -> Integers:
    """A network that has not learned them knows no pronoun, and goes by capitals."""
    if ranking.tags is None:
        are_names = np.array([word[:1].isupper() for word in document.words], np.bool_)
        are_names[document.sentence_starts] = False
        return np.where(are_names, PartOfSpeech.NAME, PartOfSpeech.NOUN)
    parts, has_one = ranking.tags.argmax(1), arcs.antecedents != DUMMY
    # What refers is no article, as French "le" otherwise is.
    heads = ranking.heads[np.append(arcs.anaphors[has_one], arcs.antecedents[has_one])]
    parts[heads] = 1 + ranking.tags[heads, 1:].argmax(1)
    return parts


def top_candidates_in(ranking: Ranking, threshold: float) -> TopCandidates:
    best = np.argsort(-ranking.scores, axis=1, kind="stable")[:, :TOP_CANDIDATES]
    scores = np.take_along_axis(ranking.scores, best, 1).astype(np.float64)
    return TopCandidates(np.take_along_axis(ranking.antecedents, best, 1), scores - threshold)
