"""How an encoder in training does on dev, and with which score for the dummy."""

from collections.abc import Sequence

from coref_lib.documents.document import Record
from coref_lib.encoder.ranking import Ranking
from coref_lib.features.preparation import prepare
from coref_lib.metrics.document_score import score_document
from coref_lib.metrics.result import Result
from coref_lib.models.adapted import AdaptedEncoder
from coref_lib.models.prediction import chains_of

_THRESHOLDS = 0, -0.5, 0.5, -1, 1, -1.5, 1.5


def best_on_dev(model: AdaptedEncoder, keys: Sequence[Record]) -> tuple[float, float]:
    """CoNLL F1, and the threshold that gave it."""
    rankings: list[Ranking] = []
    for key in keys:
        rankings += model.rank([prepare(key.document, model.settings, [], list_mentions=False)])

    def conll_f1(threshold: float) -> float:
        total = Result()
        for key, ranking in zip(keys, rankings, strict=True):
            response = chains_of(model.decode(ranking, threshold), model.settings, with_links=False)
            total += score_document(key.document, key.coreference, response, "keep", "exact")
        return total.conll_f1

    return max(((conll_f1(each), each) for each in _THRESHOLDS), key=lambda pair: pair[0])
