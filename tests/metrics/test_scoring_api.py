import itertools
import random
import subprocess
import sys

import numpy as np
import pytest

from coref_lib.scoring import InputError, Scorer, compare


def random_clusters(rng):
    clusters = [[] for _ in range(3)]
    for word in rng.sample(range(12), 9):
        rng.choice(clusters).append((word, word + 1))
    return clusters


RNG = random.Random(0)
KEYS, FIRST, SECOND = ([random_clusters(RNG) for _ in range(6)] for _ in range(3))
SECOND[:3] = KEYS[:3]


def scored(responses, keys=KEYS):
    scorer = Scorer()
    for number, (key, response) in enumerate(zip(keys, responses, strict=True)):
        scorer.add(key, response, metadata={"half": number // 3})
    return scorer.result()


def f1s(result):
    return {name: score.f1 for name, score in result.metrics.items()} | {"conll": result.conll_f1}


def test_the_randomisation_test_agrees_with_exact_enumeration():
    def differences(swaps):
        pairs = [
            pair[:: -1 if swap else 1] for *pair, swap in zip(FIRST, SECOND, swaps, strict=True)
        ]
        a, b = (f1s(scored(side)) for side in zip(*pairs, strict=True))
        return {name: abs(a[name] - b[name]) for name in a}

    observed, *others = map(differences, itertools.product([0, 1], repeat=6))
    found = compare(scored(FIRST), scored(SECOND), trials=100_000)
    for name, size in observed.items():
        exact = (1 + sum(other[name] >= size - 1e-12 for other in others)) / 64
        assert found[name] == pytest.approx(exact, abs=0.006), name
    assert found == compare(scored(FIRST), scored(SECOND), trials=100_000)


def test_identical_responses_have_p_of_one():
    assert set(compare(scored(FIRST), scored(FIRST)).values()) == {1.0}


def test_intervals_agree_with_rescoring_resampled_documents():
    rng = random.Random(1)
    draws = [rng.choices(range(3, 6), k=3) for _ in range(400)]
    f1 = [scored([FIRST[d] for d in draw], [KEYS[d] for d in draw]).conll_f1 for draw in draws]
    found = scored(FIRST).slices("half")["1"].intervals(samples=4000)["conll"]
    assert found == pytest.approx(np.quantile(f1, [0.025, 0.975]), abs=0.02)
    assert found[0] < found[1]


def test_slices_and_documents_are_scored_on_their_own():
    result = scored(SECOND)
    assert result.slices("half")["0"].conll_f1 == result.documents()["2"].conll_f1 == 1
    assert result.slices("half")["1"].metrics == scored(SECOND[3:], KEYS[3:]).metrics


def test_settings_change_the_score_and_the_signature():
    def result(**settings):
        scorer = Scorer(**settings)
        scorer.add([[(0, 2, 1), (5, 6, 5)], [(8, 9, 8)]], np.array([[(1, 2, 1), (5, 6, 5)]]))
        return scorer.result()

    assert result().metrics["mentions"].recall == 1 / 3
    assert result(match="head", singletons="drop").conll_f1 == 1
    assert result(match="head").signature.startswith("singletons:keep|match:head|")


def test_misuse_is_explained():
    with pytest.raises(InputError, match="clusters of spans"):
        Scorer().add([(0, 1), (2, 3)], [])
    with pytest.raises(InputError, match="same documents"):
        compare(scored(FIRST), scored(FIRST[:2], KEYS[:2]))


def test_scoring_needs_neither_beam_nor_numba():
    code = "import sys; from coref_lib.scoring import Scorer, compare\n"
    code += "(scorer := Scorer()).add([[(0, 2), (5, 6)]], [[(0, 2), (5, 6)]])\n"
    code += "assert compare(scorer.result(), scorer.result())['conll'] == 1\n"
    code += "assert not {'apache_beam', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
