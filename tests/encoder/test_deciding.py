"""From a network's scores to links. These need no PyTorch."""

import numpy as np

from coref_lib.documents.document import Document
from coref_lib.encoder.ranking import Ranking, decide, without_doubles
from coref_lib.features.layout import DUMMY
from coref_lib.features.preparation import prepare
from coref_lib.models.encoder import blended
from coref_lib.models.kinds import ModelFile
from coref_lib.syntax.parser import find_parser, with_syntax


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


def test_the_sparse_model_settles_a_doubtful_link_and_not_a_clear_case():
    text = Document("d", [], [], raw_text="Mary met John yesterday. She was glad.")
    fast, (document,) = ModelFile("fast").load(), with_syntax([text], find_parser(None))
    features = prepare(document, fast.settings, []).features

    def antecedents(john_to_mary, she_to_mary):
        ranking = ranking_of([(0, 1), (2, 3), (5, 6)], [[], [john_to_mary], [she_to_mary, -9]])
        return decide(blended(ranking, features, fast, 0.15), 0).antecedents.tolist()

    assert antecedents(0.3, -0.3) == [DUMMY, DUMMY, 0]
    assert antecedents(5, -5) == [DUMMY, 0, DUMMY]


def test_a_doubtful_span_gives_way_to_a_likelier_one_with_its_head():
    bounds, scores = [(0, 2), (1, 2), (4, 5)], [[], [1], [2, 3]]

    def antecedents(odds):
        ranking = without_doubles(ranking_of(bounds, scores, logits=[3, odds, 3]))
        return decide(ranking, 0).antecedents.tolist()

    assert antecedents(-1) == [DUMMY, DUMMY, 0]
    assert antecedents(1) == [DUMMY, 0, 1]
