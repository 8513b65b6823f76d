"""Names: the runs of proper nouns and numbers that make one phrase, each with a learned type."""

import numpy as np
from numpy.typing import NDArray

from coref_lib.mentions.head_words import numbered
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.kernels import kernel, kernel_inner
from coref_lib.syntax.builtin.choices import (
    AnyLearner,
    Templates,
    Workspace,
    best,
    learn_class,
    score,
)
from coref_lib.syntax.builtin.labels import CD, DATE, HYPH, NAMES, NNPS
from coref_lib.syntax.builtin.token_table import NOWHERE, TokenTable

# The name's head, first and last word; its neighbours; its governor and outermost dependents.
NODES = ("h", "first", "last", "p2", "p1", "n1", "n2", "g", "l", "r", "inner")
_CLASSES = len(NAMES)


@kernel_inner
def _end_of_run(tokens: TokenTable, start: int) -> int:
    end = start + 1
    while not tokens[end].opens:
        joins = tokens[end].tag == HYPH or tokens[end].last == ord("&")
        if 0 <= tokens[end].tag <= CD:
            end += 1
        elif joins and tokens[end - 1].tag <= NNPS and 0 <= tokens[end + 1].tag <= NNPS:
            end += 1 + (not tokens[end + 1].opens)
        else:
            break
    return end


@kernel_inner
def _top(tokens: TokenTable, word: int, start: int, end: int) -> int:
    while start <= tokens[word].head < end:
        word = tokens[word].head
    return word


@kernel
def find_names(tokens: TokenTable) -> Integers:
    """A row of start, end and head for each. Two phrases may touch, as in "gave Ann Tom's"."""
    found, count, word = np.empty((len(tokens), 3), np.int64), 0, 0
    while word < len(tokens) - 1:
        if tokens[word].tag > CD:
            word += 1
            continue
        start, end, head = word, _end_of_run(tokens, word), NOWHERE
        for word in range(start, end):
            top = _top(tokens, word, start, end)
            if tokens[word].tag <= CD and tokens[top].tag <= CD:
                if top != head:
                    found[count, 0], found[count, 2], head, count = word, top, top, count + 1
                found[count - 1, 1] = word + 1
        word = end
    return found[:count]


@kernel
def type_names(
    tokens: TokenTable,
    names: Integers,
    templates: Templates,
    work: Workspace,
    gold: NDArray | None,
    learner: AnyLearner,
) -> Integers:
    """Names that end in one word share their evidence, so "Curie" is what "Marie Curie" is."""
    count, nodes = len(names), work.nodes
    endings, types = np.empty(count, np.int64), np.zeros(count, np.int64)
    for name in range(count):
        endings[name] = tokens[names[name, 1] - 1].form
    group, sizes = numbered(endings), np.zeros(count, np.int64)
    own, shared = np.zeros((count, _CLASSES), np.float32), np.zeros((count, _CLASSES), np.float32)
    for name in range(count):
        start, end, head = names[name, 0], names[name, 1], names[name, 2]
        it = tokens[head]
        nodes[0], nodes[1], nodes[2] = head, start, end - 1
        nodes[3], nodes[4] = max(start - 2, NOWHERE), start - 1
        nodes[5], nodes[6] = end, min(end + 1, len(tokens) - 1)
        nodes[7], nodes[8], nodes[9] = it.head, it.left, it.right
        nodes[10], it.distance = end - 2 if end - start > 1 else NOWHERE, min(end - start, 4)
        score(templates, _CLASSES, work)
        if gold is not None:
            learn_class(templates, _CLASSES, work, learner, gold[head].name)
        sizes[group[name]] += 1
        for type in range(_CLASSES):
            own[name, type] = work.scores[type]
            shared[group[name], type] += work.scores[type]
    for name in range(count):
        for type in range(_CLASSES):
            work.scores[type] = own[name, type] + 2 * shared[group[name], type] / sizes[group[name]]
        types[name] = best(work.scores, _CLASSES)
        if tokens[names[name, 2]].tag == CD and types[name] != DATE:
            types[name] = 0
    return types
