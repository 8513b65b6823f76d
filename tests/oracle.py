"""The same random document, as the kernels and as the reference ranker take it."""

import mmap

import numpy as np

from coref_lib.features.arcs import new_memo, score_arcs
from coref_lib.features.candidates import antecedents_of
from coref_lib.features.encoding import encode
from coref_lib.features.preparation import Evidence
from coref_lib.features.slots import Learner, weight_count
from coref_lib.learning.examples import make_example
from tests.corpora import CLASSIC, random_document
from tests.reference_ranker import Text

# So many slots that features do not collide. Pages that are never touched cost nothing.
ROOMY = 28


def both_ways(seed, settings=CLASSIC, **size):
    document, mentions, chains = random_document(seed, **size)
    evidence = Evidence(document, mentions, encode(document, mentions, settings))
    example = make_example(evidence, chains, settings)
    return example, Text(document, mentions, example.entities.tolist())


def _sparse_zeros(count, dtype):
    # NumPy asks for huge pages, with which a few scattered writes would fill gigabytes.
    pages = mmap.mmap(-1, count * np.dtype(dtype).itemsize, flags=mmap.MAP_PRIVATE)
    if hasattr(mmap, "MADV_NOHUGEPAGE"):
        pages.madvise(mmap.MADV_NOHUGEPAGE)
    return np.frombuffer(pages, dtype)


def empty_learner(hash_bits=ROOMY):
    count = weight_count(hash_bits)
    arrays = _sparse_zeros(count, np.float32), _sparse_zeros(count, np.float64)
    return Learner(*arrays, np.zeros(1, np.int64))


def kernel_scores(example, weights, remember=False):
    count = len(example.entities)
    memo = new_memo(count if remember else 0)
    return [
        score
        for j in range(count)
        for score in score_arcs(
            example.features, weights, j, antecedents_of(example.candidates, j), memo
        )
    ]


def reference_scores(text, ranker, weights=None):
    count = len(text.mentions)
    return [ranker.score(text, j, m, weights) for j in range(count) for m in text.candidates(j)]
