"""The same random document, as the kernels and as the reference ranker take it."""

import mmap
from functools import cache

import numpy as np

from coref_lib.documents.document import Span
from coref_lib.features.arcs import new_memo, score_arcs
from coref_lib.features.candidates import antecedents_of
from coref_lib.features.classic import encode
from coref_lib.features.pair_features import NAMES, pair_features
from coref_lib.features.preparation import Evidence, prepare
from coref_lib.features.templates import GROUPS
from coref_lib.features.weights import Learner, weight_count
from coref_lib.learning.examples import make_example
from tests.corpora import CLASSIC, random_document
from tests.reference_ranker import DUMMY, Text

# So many slots that features do not collide. Pages that are never touched cost nothing.
ROOMY = 28


class TemplateText(Text):
    """Features straight from the templates' strings, with no hash, mask or memo."""

    def __init__(self, evidence, entities, features):
        self.document, self.mentions, self._features = evidence[:3]
        self.entities = entities
        self._templates = [name for group in GROUPS[features].values() for name in group]
        self.features = cache(self._of_arc)

    def candidates(self, anaphor):
        return [DUMMY] if self.mentions[anaphor].kind == "verb" else super().candidates(anaphor)

    def _of_arc(self, anaphor, antecedent):
        if antecedent == DUMMY:
            return []
        packed, attributes = (
            pair_features(self._features, anaphor, antecedent),
            self._features.extension[0],
        )
        known = {name: packed >> 4 * place & 15 for place, name in enumerate(NAMES)}
        for role, mention in (("a", anaphor), ("b", antecedent)):
            known |= {
                f"{role}.{name}": attributes[mention][name] for name in attributes.dtype.names
            }
        found = []
        for template in self._templates:
            a, b = (self.mentions[mention].fine_type for mention in (anaphor, antecedent))
            if all(term.startswith("a.") for term in template.split()):
                b = "any"
            plain = " ".join(f"{term}={known[term]}" for term in template.split())
            found += [plain + types for types in ("", f" ^{a}+", f" ^+{b}", f" ^{a}+{b}")]
        return found


def both_ways(seed, settings=CLASSIC, **size):
    document, mentions, chains = random_document(seed, **size)
    if settings.is_extended:
        spans = [[Span(mention.start, mention.end) for mention in mentions]]
        evidence = prepare(document, settings.model_copy(update={"gold_mentions": True}), spans)
        verbs = {mention.span for mention in evidence.mentions if mention.kind == "verb"}
        example = make_example(evidence, [sorted({*chain} - verbs) for chain in chains], settings)
        return example, TemplateText(evidence, example.entities.tolist(), settings.features)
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
