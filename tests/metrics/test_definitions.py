"""Each metric against its definition, worked out by brute force."""

from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_lib.metrics.counts import COUNTED
from coref_lib.metrics.definitions import count_document


def partition(labels):
    return [{m for m, label in enumerate(labels) if label == e} for e in set(labels) - {None}]


PARTITIONS = st.lists(st.sampled_from([None, 0, 1, 2, 3, 4]), max_size=10).map(partition)


def links(entities):
    return {pair for entity in entities for pair in combinations(sorted(entity), 2)}


def best_alignment(key, response, similarity):
    padded = [*response, *[set()] * (len(key) - len(response))]
    return max(sum(map(similarity, key, order)) for order in permutations(padded, len(key)))


def recall_terms(key, response):
    mentions, others = set().union(*key), set().union(*response)
    non_links = [links([m]) - links(side) for m, side in ((mentions, key), (others, response))]

    def parts(entity):
        return sum(bool(entity & r) for r in response) + len(entity - others)

    def resolved(entity):
        if len(entity) == 1:
            return entity in response
        return len(links([entity]) & links(response)) / len(links([entity]))

    def dice(k, r):
        return 2 * len(k & r) / (len(k) + len(r))

    b3 = sum(len(k & r) / len(k) for k in key for m in k for r in response if m in r)
    return {
        "mentions": (len(mentions & others), len(mentions)),
        "muc": (sum(len(k) - parts(k) for k in key), sum(len(k) - 1 for k in key)),
        "bcub": (b3, len(mentions)),
        "ceafm": (best_alignment(key, response, lambda k, r: len(k & r)), len(mentions)),
        "ceafe": (best_alignment(key, response, dice), len(key)),
        "blanc_links": (len(links(key) & links(response)), len(links(key))),
        "blanc_non_links": (len(non_links[0] & non_links[1]), len(non_links[0])),
        "lea": (sum(len(k) * resolved(k) for k in key), len(mentions)),
    }


@given(PARTITIONS, PARTITIONS, st.booleans())
def test_each_metric_equals_its_definition(key, response, as_corefud):
    counted = count_document(key, response, as_corefud)
    recall, precision = recall_terms(key, response), recall_terms(response, key)
    for name in COUNTED:
        assert counted[name].terms() == pytest.approx([*recall[name], *precision[name]]), name


@given(PARTITIONS, PARTITIONS)
def test_recall_and_precision_swap_when_key_and_response_do(key, response):
    forward, backward = count_document(key, response), count_document(response, key)
    for name in COUNTED:
        assert forward[name].terms()[:2] == pytest.approx(backward[name].terms()[2:])


@given(PARTITIONS)
def test_a_key_is_perfect_against_itself_wherever_the_metric_is_defined(key):
    counted = count_document(key, key)
    for name, score in counted.scores().items():
        kinds = ["blanc_links", "blanc_non_links"] if name == "blanc" else [name]
        defined = any(counted[kind].recall_denominator for kind in kinds)
        assert score == (defined,) * 3


def test_ceaf_copes_with_a_book_in_which_every_entity_overlaps_the_next():
    count = 30_000
    key = [[2 * e, 2 * e + 1] for e in range(count)]
    response = [[2 * e + 1, 2 * e + 2] for e in range(count)]
    assert count_document(key, response)["ceafe"].score().f1 == 0.5
