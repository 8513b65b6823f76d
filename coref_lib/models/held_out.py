"""How a model in training does on examples that it does not learn from."""

from coref_lib.documents.batches import Batch
from coref_lib.learning.examples import Labelled
from coref_lib.metrics.document_score import score_document
from coref_lib.metrics.result import Result
from coref_lib.models.prediction import chains_of
from coref_lib.models.sparse import SparseModel


def score_held_out(batch: Batch[Labelled], model: SparseModel) -> Batch[Result]:
    """The batch holds the sum alone."""

    def scored(document: Labelled) -> Result:
        key, linked = document.record, model.decode(document.example.features)
        response = chains_of(linked, model.settings, with_links=False)
        return score_document(key.document, key.coreference, response, "keep", "exact")

    done, total = batch.map(scored), Result()
    for result in done.items:
        total += result
    return done.holding([total])
