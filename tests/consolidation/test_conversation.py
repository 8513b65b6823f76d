"""Forward-backward over speakers and hearers, against the sum over all paths."""

from itertools import pairwise, product

import numpy as np
import pytest

from coref_lib.speech.conversation import MOVES, chances_of


def test_the_chances_are_those_of_all_paths():
    random = np.random.default_rng(0)
    people = np.array([[7, 8, 9], [8, 7, 5], [5, 9, 8]])
    states, moves = random.random((3, 3, 3)) * ~np.eye(3, dtype=bool), random.random((3, MOVES))
    of_states, of_moves = np.zeros(states.shape), np.zeros(moves.shape)
    for path in product(product(range(3), repeat=2), repeat=3):
        pairs = [[people[at, slot] for slot in state] for at, state in enumerate(path)]
        roles = [[[*old, it].index(it) for it in new] for old, new in pairwise(pairs)]
        made = [1, 2], [3 * speaker + hearer for speaker, hearer in roles]
        visited = [0, 1, 2], *zip(*path, strict=True)
        odds = states[visited].prod() * moves[made].prod()
        of_states[visited] += odds
        of_moves[made] += odds
    found, total = chances_of(people, states, moves), of_states[0].sum()
    assert found[0] == pytest.approx(of_states / total)
    assert found[1] == pytest.approx(of_moves / total)
