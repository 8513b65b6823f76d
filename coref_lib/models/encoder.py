"""An adapted encoder as a `Model`. ONNX Runtime is imported only once it is to run."""

import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from coref_lib.approaches.approach import LinkedMentions
from coref_lib.documents.document import Record
from coref_lib.encoder import hub
from coref_lib.encoder.asides import Shown, without_asides
from coref_lib.encoder.model_file import TrainedNetwork, is_a_network
from coref_lib.encoder.ranking import (
    Ranking,
    decide,
    parts_of_speech,
    top_candidates_in,
    without_doubles,
)
from coref_lib.features.arcs import new_memo, score_arcs
from coref_lib.features.layout import NO_FEATURES, Features
from coref_lib.features.preparation import Evidence
from coref_lib.learning.spans import choose_spans
from coref_lib.metrics.result import Result
from coref_lib.models.model import Model, Needs, evidence_for
from coref_lib.models.prediction import score_against
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime.arrays import Integers
from coref_schemas.settings import ENGLISH

if TYPE_CHECKING:
    from coref_lib.encoder.inference import Ranker

STUDENT = "sentence-transformers/all-MiniLM-L6-v2"  # for distillation, unless another is named
STUDENTS_WINDOW = 256  # in so narrow an encoder, attention to more would take most of the time
_THREADS = 4  # more gain less than another process does
_SMALL_ENCODER = 50 << 20  # bytes in a model's file; each core can then afford a copy
_LOADING = threading.Lock()
_SCALE = 50.0  # of sparse scores, against log-odds
_STRONGEST = 8.0  # among links that it rates above this, the encoder chooses alone
_UNKNOWN = -4.0  # for a span that the rules lack
_HOPELESS = -6.0
_NONE = -1
_THRESHOLDS = 0, -0.5, 0.5, -1, 1, -1.5, 1.5


@dataclass
class AdaptedEncoder(Model):
    kind = "encoder"
    effort = 4  # it is far more, but a split must still be worth its files
    recognises = staticmethod(is_a_network)

    trained: TrainedNetwork
    ranker: "Ranker | None" = None

    @classmethod
    def from_bytes(cls, data: bytes, path: str) -> "AdaptedEncoder":
        return cls.of(TrainedNetwork.from_bytes(data, path))

    @classmethod
    def of(cls, trained: TrainedNetwork) -> "AdaptedEncoder":
        about = trained.description
        return cls(about.settings, trained, training=about.training, calibration=about.calibration)

    @property
    def needs(self) -> Needs:
        return Needs.FEATURES if self.trained.sparse_model else Needs.WORDS

    @property
    def knows_parts_of_speech(self) -> bool:
        return self.language == ENGLISH or self.trained.description.has_tags

    @property
    def fingerprint(self) -> str:
        return self.trained.checksum

    def cores_for_a_worker(self) -> int:
        from coref_lib.encoder.sessions import device_named

        if device_named(self.machine.device) == "cuda":
            return os.cpu_count() or 1
        # Beside a small encoder, the steps in Python take too long for its other threads to wait.
        return 1 if 0 < len(self.trained.encoder) < _SMALL_ENCODER else _THREADS

    def load(self, caches: bool = True) -> None:
        from coref_lib.encoder.inference import Ranker
        from coref_lib.encoder.sessions import device_named

        with _LOADING:
            if self.ranker is None:
                device, threads = device_named(self.machine.device), self.machine.threads
                copy = None if self.trained.encoder else self.machine.encoder
                if copy:  # a wrong one is refused, whatever is cached
                    hub.checked_folder(self.trained.description.encoder, copy)
                self.ranker = Ranker(self.trained, copy, device, threads, caches=caches)

    def link(self, documents: Sequence[Evidence]) -> list[LinkedMentions]:
        threshold = self.trained.description.threshold
        found = []
        for evidence, ranking in zip(documents, self.rank(documents), strict=True):
            linked = self.decode(ranking, threshold)
            if self.language != ENGLISH:
                parts = parts_of_speech(evidence.document, ranking, linked.arcs)
                linked = linked._replace(parts_of_speech=parts)
            found.append(linked)
        return found

    def rank(self, documents: Sequence[Evidence]) -> list[Ranking]:
        assert self.ranker is not None
        features = [evidence.features for evidence in documents]
        if self.settings.gold_mentions:
            given = list(map(_given_bounds, documents))
            rankings = self.ranker.rank([evidence.document for evidence in documents], given)
        elif self.language != ENGLISH:
            rankings = list(map(without_doubles, self.ranker.rank([e.document for e in documents])))
        else:
            shown = [without_asides(evidence.document) for evidence in documents]
            found = self.ranker.rank([each.document for each in shown])
            rankings = list(map(without_doubles, map(Shown.restored, shown, found)))
        if self._sparse is None:
            return rankings
        mixed_in = self._sparse, self.trained.description.sparse_share
        return [blended(*pair, *mixed_in) for pair in zip(rankings, features, strict=True)]

    @cached_property
    def _sparse(self) -> SparseModel | None:
        data = self.trained.sparse_model
        return SparseModel.from_bytes(data, "") if data else None

    def decode(self, ranking: Ranking, threshold: float) -> LinkedMentions:
        singletons = np.full(len(ranking.heads), self.settings.with_singletons)
        if not self.settings.gold_mentions:
            singletons &= ranking.logits[:, self.trained.description.singleton_scheme or 0] > 0
        arcs, compared = decide(ranking, threshold), ranking.scores.size
        top = top_candidates_in(ranking, threshold)
        return LinkedMentions(
            ranking.heads, ranking.spans, singletons, arcs, compared, top, ranking.types
        )


def _given_bounds(evidence: Evidence) -> Integers:
    if evidence.features is NO_FEATURES:
        return np.array([span[:2] for span in evidence.gold_spans], int).reshape(-1, 2)
    return np.column_stack([evidence.features.rows[edge] for edge in ("start", "end")]).astype(int)


def blended(ranking: Ranking, features: Features, sparse: SparseModel, share: float) -> Ranking:
    """With a sparse model's scores mixed in. The two make different mistakes."""
    own = _counterparts(ranking, features, sparse)
    others, are_earlier = own[ranking.antecedents], ranking.antecedents < np.c_[: len(own)]
    known = (others != _NONE) & (others < own[:, None]) & are_earlier
    known[ranking.scores.max(1) <= _HOPELESS] = False
    scores, memo = np.full(known.shape, _UNKNOWN), new_memo(len(features.rows))
    found = [
        score_arcs(features, sparse.weights, int(own[span]), others[span][known[span]], memo)
        for span in np.flatnonzero(known.any(1)).tolist()
    ]
    scores[known] = np.clip(np.concatenate([[], *found]) / _SCALE, -_STRONGEST, _STRONGEST)
    return ranking._replace(scores=(1 - share) * ranking.scores + share * scores)


def _counterparts(ranking: Ranking, features: Features, sparse: SparseModel) -> Integers:
    """For each span, the sparse model's mention with its bounds, or else one with its head."""
    bounds = choose_spans(features, sparse.weights, np.ones(len(features.rows), np.bool_))
    by_bounds = {(start, end): mention for mention, (start, end) in enumerate(bounds.tolist())}
    heads = enumerate(features.rows["head_word"].tolist())
    by_head = {head: mention for mention, head in reversed(list(heads))}
    spans = zip(ranking.bounds.tolist(), ranking.heads.tolist(), strict=True)
    return np.array([by_bounds.get(tuple(b), by_head.get(h, _NONE)) for b, h in spans], np.int64)


def best_on_dev(model: AdaptedEncoder, keys: Sequence[Record]) -> tuple[float, float]:
    """CoNLL F1, and the threshold that gave it."""
    model.load(caches=False)  # the next epoch has other weights
    rankings = [model.rank([evidence_for(model, key.document, [])])[0] for key in keys]

    def conll_f1(threshold: float) -> float:
        total = Result()
        for key, ranking in zip(keys, rankings, strict=True):
            total += score_against(key, model.decode(ranking, threshold), model.settings)
        return total.conll_f1

    return max(((conll_f1(each), each) for each in _THRESHOLDS), key=lambda pair: pair[0])
