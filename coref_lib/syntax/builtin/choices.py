"""One choice among a few classes, scored by hashed weights. The parser is made of these.

A feature's weights for all classes lie side by side, so they cost one hash and one trip to memory.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.features.weights import MARGIN, SOFTNESS, move, take_step
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.kernels import argmax, kernel, kernel_inner, prefetch
from coref_lib.syntax.builtin.token_table import COLUMNS, Cells

_FEW, _MOST_CLASSES = 3, 48
_WIDEST = 4  # terms in a template

_SLIGHT = 0.05  # a smaller gradient is not worth its weights
_ODD = np.uint64(0x9E3779B97F4A7C15)
Scores = NDArray[np.float32]
# A `Learner` beside gold labels. Where those are None, Numba compiles no learning at all.
AnyLearner = Any


class Templates(NamedTuple):
    terms: NDArray[np.uint64]  # each as a node, a column, and a factor of its own
    parts: NDArray[np.uint32]  # of each template, its terms; one past the last is none


class Workspace(NamedTuple):
    """What one choice is worked out on."""

    cells: Cells
    weights: NDArray
    nodes: Integers  # the words that the templates look at
    values: NDArray[np.uint64]  # of each term
    slots: NDArray[np.uint64]  # where each feature's weights begin
    scores: Scores
    wrong: NDArray[np.bool_]  # in training, the classes that are


def compile_templates(templates: Sequence[str], nodes: Sequence[str], salt: int) -> Templates:
    """A template is a few terms, each `node.column`."""
    terms = sorted({term for template in templates for term in template.split()})
    places = [term.split(".") for term in terms]
    factors = np.random.PCG64(salt).random_raw(len(terms)).tolist()
    rows = [
        (nodes.index(node), COLUMNS.index(column), factor | 1)
        for (node, column), factor in zip(places, factors, strict=True)
    ]
    parts = [[*map(terms.index, t.split()), *[len(terms)] * _WIDEST][:_WIDEST] for t in templates]
    return Templates(np.array(rows, np.uint64), np.array(parts, np.uint32))


def new_workspace(cells: Cells, weights: NDArray, room: int) -> Workspace:
    of_terms = np.zeros(room, np.int64), np.zeros(room, np.uint64), np.zeros(room, np.uint64)
    of_classes = np.zeros(_MOST_CLASSES, np.float32), np.zeros(_MOST_CLASSES, np.bool_)
    return Workspace(cells, weights, *of_terms, *of_classes)


@kernel_inner
def _find_slots(templates: Templates, work: Workspace) -> None:
    (terms, parts), cells, weights, values = templates, work.cells, work.weights, work.values
    for term in range(len(terms)):
        value = cells[work.nodes[terms[term, 0]], terms[term, 1]]
        values[term] = (np.uint64(value) ^ _ODD) * terms[term, 2]
    values[len(terms)] = 0
    mask = np.uint64(len(weights) - MARGIN - 1)
    for n in range(len(parts)):
        key = values[parts[n, 0]] + values[parts[n, 1]] + values[parts[n, 2]] + values[parts[n, 3]]
        work.slots[n] = (key ^ key >> np.uint64(32)) * _ODD >> np.uint64(32) & mask
        prefetch(weights, work.slots[n])


@kernel_inner
def score(templates: Templates, classes: int, work: Workspace) -> None:
    """All slots are found first, so that the processor can fetch many weights at once."""
    _find_slots(templates, work)
    weights, scores = work.weights, work.scores
    if classes <= _FEW:  # these sums stay in registers
        a = b = c = np.float32(0)
        for slot in work.slots[: len(templates.parts)]:
            a += np.float32(weights[slot])
            b += np.float32(weights[slot + np.uint64(1)])
            c += np.float32(weights[slot + np.uint64(2)])
        scores[0], scores[1], scores[2] = a, b, c
        return
    for choice in range(classes):
        scores[choice] = 0
    for slot in work.slots[: len(templates.parts)]:
        for choice in range(classes):
            scores[choice] += np.float32(weights[slot + np.uint64(choice)])


@kernel_inner
def best(scores: Scores, classes: int) -> int:
    return argmax(scores[:classes])


@kernel
def learn(templates: Templates, classes: int, work: Workspace, learner: AnyLearner) -> None:
    """A step towards the classes that are not `wrong`, under the softmax loss."""
    top = work.scores[best(work.scores, classes)]
    odds, total, right = np.empty(classes), 0.0, 1e-30
    for choice in range(classes):
        odds[choice] = np.exp(max((work.scores[choice] - top) / SOFTNESS, -50))
        total += odds[choice]
        right += odds[choice] * (not work.wrong[choice])
    for choice in range(classes):
        step = odds[choice] * (not work.wrong[choice]) / right - odds[choice] / total
        if abs(step) > _SLIGHT:
            for slot in work.slots[: len(templates.parts)]:
                move(learner, int(np.int64(slot)) + choice, step, 1.0)
    take_step(learner)
    learner.clock[0] += 1


@kernel_inner
def learn_class(
    templates: Templates, classes: int, work: Workspace, learner: AnyLearner, gold: int
) -> None:
    if gold >= 0:
        for choice in range(classes):
            work.wrong[choice] = choice != gold
        learn(templates, classes, work, learner)
