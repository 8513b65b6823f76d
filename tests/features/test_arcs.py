import numpy as np
import pytest

from coref_lib.features import classic_pairs
from coref_lib.features.arcs import new_memo, score_arcs, update_arc
from coref_lib.features.candidates import antecedents_of, find_candidates
from coref_lib.features.layout import NO_LIKENESS
from coref_lib.features.preparation import prepare
from coref_lib.features.records import features_in, features_table
from coref_lib.features.weights import weight_count
from tests.corpora import CLASSIC, from_trees
from tests.oracle import both_ways, empty_learner, kernel_scores, reference_scores
from tests.reference_ranker import ReferenceRanker, pair_features


def test_pairwise_features_equal_the_reference_and_each_is_seen_both_ways():
    seen = set()
    for seed in range(40):
        example, text = both_ways(seed, length=90, mentions=30)
        for j, anaphor in enumerate(text.mentions):
            for i, antecedent in enumerate(text.mentions[:j]):
                bits = classic_pairs.relations(example.features, j, i)
                holds = {(name, bool(bits >> k & 1)) for k, name in enumerate(classic_pairs.NAMES)}
                expected = pair_features(text.document, anaphor, antecedent)
                assert {name for name, value in holds if value} == set(expected[:-2])
                seen |= holds
    assert len(seen) == 2 * len(classic_pairs.NAMES)


@pytest.mark.parametrize("remember", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_updates_move_every_score_as_in_the_reference(seed, remember):
    (example, text), learner, ranker = both_ways(seed), empty_learner(), ReferenceRanker()
    for anaphor, antecedent, step in [(5, 2, 1.0), (9, 8, -3.0), (11, 0, 0.5), (4, -1, 7.0)]:
        update_arc(example.features, learner, anaphor, antecedent, step)
        ranker.update(text.features(anaphor, antecedent), step)
    for other, other_text in (both_ways(seed), both_ways(seed + 100)):
        expected = reference_scores(other_text, ranker)
        assert kernel_scores(other, learner.weights, remember) == expected
        assert any(expected)


def test_a_window_keeps_the_nearest_mentions_and_distant_matches():
    nouns = ["fox", "hen", "owl", "cat", "bee", "fox"]
    document = from_trees(*(f"(NP (DT the) (NN {noun}))" for noun in nouns))
    features = prepare(document, CLASSIC, []).features
    assert antecedents_of(find_candidates(features, 2), 5).tolist() == [4, 3, 0, -1]
    assert antecedents_of(find_candidates(features, 2), 4).tolist() == [3, 2, -1]
    assert antecedents_of(find_candidates(features, None), 3).tolist() == [2, 1, 0, -1]


def test_features_survive_arrow_even_without_mentions():
    features = [both_ways(0)[0].features, prepare(from_trees("(INTJ (UH Oh))"), CLASSIC, [])[2]]
    first, empty = features_in(features_table(["a", "b"], features), "classic")
    assert all(np.array_equal(a, b) for a, b in zip(first[:4], features[0][:4], strict=True))
    assert len(empty.rows) == 0


@pytest.mark.parametrize("seed", range(4))
def test_weighing_by_groups_changes_no_score(seed):
    features = both_ways(seed, length=60, mentions=40)[0].features
    weights = np.random.default_rng(seed).integers(-9, 9, weight_count(12)).astype(np.float32)
    for anaphor in range(40):
        for others in (np.arange(anaphor - 1, -2, -1), np.arange(40)):
            by_group, singly = (
                score_arcs(it, weights, anaphor, others, new_memo(0)).tolist()
                for it in (features, features._replace(likeness=NO_LIKENESS))
            )
            assert by_group == singly
