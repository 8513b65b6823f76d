"""From a network's scores to links. These need no PyTorch."""

import numpy as np

from coref_lib.documents.document import Document
from coref_lib.encoder.ranking import Ranking, decide
from coref_lib.features.layout import DUMMY
from coref_lib.features.preparation import prepare
from coref_lib.models.blending import blended
from coref_lib.syntax.parser import find_parser, with_syntax
from coref_pipelines.io.inputs.model_files import ModelFile


def ranking_of(bounds, scores, logits=None):
    """`scores` has a row for each span, with a score for each span before it."""
    bounds, count = np.array(bounds), len(bounds)
    table = np.array([row + [-1e4] * (count - len(row)) for row in scores], float)
    logits = np.array(logits or [3] * count, float)[:, None]
    return Ranking(bounds, bounds[:, 1] - 1, logits, np.tile(np.arange(count), (count, 1)), table)


def test_a_link_must_beat_the_threshold():
    ranking = ranking_of([(0, 1), (2, 3), (4, 5)], [[], [-5], [-9, 0.4]])
    assert decide(ranking, 0).antecedents.tolist() == [DUMMY, DUMMY, 1]
    assert decide(ranking, 0.5).antecedents.tolist() == [DUMMY] * 3


def test_the_sparse_model_settles_a_near_tie_and_not_a_clear_case():
    text = Document("d", [], [], raw_text="Mary met John yesterday. She was glad.")
    fast, (document,) = ModelFile(None).load(), with_syntax([text], find_parser(None))
    features = prepare(document, fast.settings, []).features

    def chosen(for_john):
        ranking = ranking_of([(0, 1), (2, 3), (5, 6)], [[], [-9], [2, for_john]])
        return decide(blended(ranking, features, fast, 0.15), 0).antecedents[2]

    assert (chosen(2.1), chosen(9)) == (0, 1)
