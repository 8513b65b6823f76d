import itertools
from copy import deepcopy

import numpy as np
import pytest

from coref_lib.approaches import approach_for
from coref_lib.features.weights import weight_count
from coref_lib.learning.mixing import Change, Mixture
from coref_lib.learning.perceptron import make_pass, shuffled_minibatches
from coref_lib.learning.sharding import assign_shards
from tests.corpora import CLASSIC
from tests.oracle import both_ways, empty_learner, kernel_scores, reference_scores
from tests.reference_ranker import ReferenceRanker

RANKING = approach_for(CLASSIC)


@pytest.mark.parametrize("seed", range(6))
def test_learning_averaging_and_decoding_equal_the_reference(seed):
    (example, text), learner, ranker = both_ways(seed), empty_learner(), ReferenceRanker()
    for anaphor in [*range(len(text.mentions))] * 3:
        RANKING.learn(example, anaphor, anaphor + 1, learner)
        ranker.learn(text, anaphor)
        assert kernel_scores(example, learner.weights) == reference_scores(text, ranker)
    assert ranker.updates
    arcs = RANKING.decode(example.features, example.candidates, learner.weights)
    assert arcs.antecedents.tolist() == ranker.decode(text)


def test_one_shard_equals_the_serial_averaged_perceptron():
    examples = [both_ways(seed)[0] for seed in range(4)]
    mixture, serial = Mixture.zero(weight_count(14)), empty_learner(14)
    summed, steps = np.zeros(weight_count(14)), 0
    for epoch in range(3):
        mixture = mixture.after([make_pass(RANKING, examples, mixture, [7, epoch])])
        for _, minibatch in shuffled_minibatches(RANKING, examples, [7, epoch]):
            example, start, end = minibatch.args
            for anaphor in range(start, end):
                RANKING.learn(example, anaphor, anaphor + 1, serial)
                summed, steps = summed + serial.weights, steps + 1
    assert mixture.weights.any()
    assert np.array_equal(mixture.weights, serial.weights)
    assert np.array_equal(mixture.averaged(), (summed / steps).astype(np.float32))


def test_mixing_is_the_mean_of_the_shards_in_any_order():
    start = Mixture.zero(weight_count(14))
    changes = [make_pass(RANKING, [both_ways(s)[0]], start, [0]) for s in range(3)]
    mixed = [
        deepcopy(start).after([sum(order, Change.zero())])
        for order in itertools.permutations(changes)
    ]
    assert len({(m.weights.tobytes(), m.summed.tobytes()) for m in mixed}) == 1
    mean = np.mean([deepcopy(start).after([change]).weights for change in changes], axis=0)
    assert mixed[0].weights == pytest.approx(mean, abs=1e-4)


def test_shards_are_balanced_and_ignore_the_order_of_the_input():
    names, costs = [f"doc{n}" for n in range(60)], [n * n for n in range(60)]
    shards = assign_shards(names, costs, 4, seed=1)
    backwards = assign_shards(names[::-1], costs[::-1], 4, seed=1)
    assert shards == [[59 - d for d in shard] for shard in backwards]
    assert shards != assign_shards(names, costs, 4, seed=2)
    loads = [sum(costs[d] for d in shard) for shard in shards]
    assert max(loads) < 1.02 * min(loads)
