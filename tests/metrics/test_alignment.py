import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from coref_lib.metrics.entity_alignment import align, best_total

ENTITY = st.integers(0, 6)


@given(st.dictionaries(st.tuples(ENTITY, ENTITY), st.integers(1, 5), min_size=1, max_size=45))
def test_the_total_is_that_of_a_dense_solver(similarity):
    dense = np.zeros((7, 7))
    for pair, value in similarity.items():
        dense[pair] = value
    best = dense[linear_sum_assignment(dense, maximize=True)].sum()
    assert best_total(similarity) == sum(similarity[pair] for pair in align(similarity)) == best
