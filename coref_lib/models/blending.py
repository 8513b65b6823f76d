"""A sparse model's scores, mixed into an encoder's. The two make different mistakes."""

import numpy as np

from coref_lib.encoder.ranking import Ranking
from coref_lib.features.arcs import new_memo, score_arcs
from coref_lib.features.layout import Features
from coref_lib.learning.spans import choose_spans
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime.arrays import Integers

_SCALE = 50.0  # of sparse scores, against log-odds
_STRONGEST = 8.0  # among links that it rates above this, the encoder chooses alone
_UNKNOWN = -4.0  # for a span that the rules lack
_HOPELESS = -6.0
_NONE = -1


def blended(ranking: Ranking, features: Features, sparse: SparseModel, share: float) -> Ranking:
    own = _counterparts(ranking, features, sparse)
    scores, memo = np.full(ranking.scores.shape, _UNKNOWN), new_memo(len(features.rows))
    for span in np.flatnonzero((own != _NONE) & (ranking.scores.max(1) > _HOPELESS)):
        others = own[ranking.antecedents[span]]
        known = (others != _NONE) & (others < own[span]) & (ranking.antecedents[span] < span)
        found = score_arcs(features, sparse.weights, int(own[span]), others[known], memo)
        scores[span, known] = np.clip(found / _SCALE, -_STRONGEST, _STRONGEST)
    return ranking._replace(scores=(1 - share) * ranking.scores + share * scores)


def _counterparts(ranking: Ranking, features: Features, sparse: SparseModel) -> Integers:
    """For each span, the sparse model's mention with its bounds, or else one with its head."""
    bounds = choose_spans(features, sparse.weights, np.ones(len(features.rows), np.bool_))
    by_bounds = {(start, end): mention for mention, (start, end) in enumerate(bounds.tolist())}
    heads = enumerate(features.rows["head_word"].tolist())
    by_head = {head: mention for mention, head in reversed(list(heads))}
    spans = zip(ranking.bounds.tolist(), ranking.heads.tolist(), strict=True)
    return np.array([by_bounds.get(tuple(b), by_head.get(h, _NONE)) for b, h in spans], np.int64)
