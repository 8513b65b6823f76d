"""Names: the runs of proper nouns and numbers that make one phrase, each with a learned type."""

import numpy as np
from numpy.typing import NDArray

from coref_lib.mentions.heads_first import numbered
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.kernels import kernel, kernel_inner
from coref_lib.syntax.builtin.choices import AnyLearner, Desk, Templates, best, learn_class, score
from coref_lib.syntax.builtin.labels import CD, DATE, HYPH, NAMES, NNPS
from coref_lib.syntax.builtin.token_table import NOWHERE, Cells, Sheet

# The name's head, first and last word; its neighbours; its governor and outermost dependents.
NODES = ("h", "first", "last", "p2", "p1", "n1", "n2", "g", "l", "r", "inner")
_CLASSES = len(NAMES)


@kernel_inner
def _end_of_run(sheet: Sheet, start: int) -> int:
    end = start + 1
    while not sheet[end].opens:
        joins = sheet[end].tag == HYPH or sheet[end].last == ord("&")
        if 0 <= sheet[end].tag <= CD:
            end += 1
        elif joins and sheet[end - 1].tag <= NNPS and 0 <= sheet[end + 1].tag <= NNPS:
            end += 1 + (not sheet[end + 1].opens)
        else:
            break
    return end


@kernel_inner
def _top(sheet: Sheet, word: int, start: int, end: int) -> int:
    while start <= sheet[word].head < end:
        word = sheet[word].head
    return word


@kernel
def find_names(sheet: Sheet) -> Integers:
    """A row of start, end and head for each. Two phrases may touch, as in "gave Ann Tom's"."""
    found, count, word = np.empty((len(sheet), 3), np.int64), 0, 0
    while word < len(sheet) - 1:
        if sheet[word].tag > CD:
            word += 1
            continue
        start, end, head = word, _end_of_run(sheet, word), NOWHERE
        for word in range(start, end):
            top = _top(sheet, word, start, end)
            if sheet[word].tag <= CD and sheet[top].tag <= CD:
                if top != head:
                    found[count, 0], found[count, 2], head, count = word, top, top, count + 1
                found[count - 1, 1] = word + 1
        word = end
    return found[:count]


@kernel
def type_names(
    sheet: Sheet,
    cells: Cells,
    names: Integers,
    templates: Templates,
    weights: NDArray,
    desk: Desk,
    gold: NDArray | None,
    learner: AnyLearner,
) -> Integers:
    """Names that end in one word share their evidence, so "Curie" is what "Marie Curie" is."""
    count, nodes = len(names), desk.nodes
    endings, types = np.empty(count, np.int64), np.zeros(count, np.int64)
    for name in range(count):
        endings[name] = sheet[names[name, 1] - 1].form
    group, sizes = numbered(endings), np.zeros(count, np.int64)
    own, shared = np.zeros((count, _CLASSES), np.float32), np.zeros((count, _CLASSES), np.float32)
    for name in range(count):
        start, end, head = names[name, 0], names[name, 1], names[name, 2]
        it = sheet[head]
        nodes[0], nodes[1], nodes[2] = head, start, end - 1
        nodes[3], nodes[4] = max(start - 2, NOWHERE), start - 1
        nodes[5], nodes[6] = end, min(end + 1, len(sheet) - 1)
        nodes[7], nodes[8], nodes[9] = it.head, it.left, it.right
        nodes[10], it.distance = end - 2 if end - start > 1 else NOWHERE, min(end - start, 4)
        score(cells, templates, weights, _CLASSES, desk)
        if gold is not None:
            learn_class(templates, _CLASSES, desk, learner, gold[head].name)
        sizes[group[name]] += 1
        for type in range(_CLASSES):
            own[name, type] = desk.scores[type]
            shared[group[name], type] += desk.scores[type]
    for name in range(count):
        for type in range(_CLASSES):
            desk.scores[type] = own[name, type] + 2 * shared[group[name], type] / sizes[group[name]]
        types[name] = best(desk.scores, _CLASSES)
        if sheet[names[name, 2]].tag == CD and types[name] != DATE:
            types[name] = 0
    return types
