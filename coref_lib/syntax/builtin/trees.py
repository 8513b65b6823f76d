"""Dependencies, by arc-hybrid transitions (Kuhlmann, Gómez-Rodríguez and Satta 2011).

Training follows the parser's own moves, with a dynamic oracle (Goldberg and Nivre 2013).
"""

import numpy as np
from numpy.typing import NDArray

from coref_lib.runtime.kernels import kernel_inner
from coref_lib.syntax.builtin.choices import (
    AnyLearner,
    Templates,
    Workspace,
    best,
    learn,
    learn_class,
    score,
)
from coref_lib.syntax.builtin.labels import RELATIONS, ROOT, SET_ASIDE
from coref_lib.syntax.builtin.token_table import NOWHERE, TokenTable

# Of the stack and the buffer; l and r are a word's outermost dependents, and f its phrase's first.
MOVE_NODES = tuple(
    "s0 s1 s2 b0 b1 b2 b3 s0l s0l2 s0r s0r2 s1l s1r s1r2 b0l b0l2 s0f b0f s0p b0p s0n".split()
)
# The dependent and its head, with their neighbours.
LABEL_NODES = tuple("d h dl dl2 dr hl hr df dp dn hp hn below next".split())
_SHIFT, _LEFT, _RIGHT = range(3)
_CLASSES = len(RELATIONS)


@kernel_inner
def _within(word: int, start: int, end: int) -> int:
    return word if start <= word < end else NOWHERE


@kernel_inner
def _distance(words: int) -> int:
    return words if words < 5 else 5 + (words > 6) + (words > 10) + (words > 20)


@kernel_inner
def _look_around(
    tokens: TokenTable, top: int, next: int, start: int, end: int, nodes: NDArray
) -> None:
    s0, b0 = tokens[top], tokens[_within(next, start, end)]
    s1 = tokens[s0.below]
    nodes[0], nodes[1], nodes[2] = top, s0.below, s1.below
    for ahead in range(4):
        nodes[3 + ahead] = _within(next + ahead, start, end)
    nodes[7], nodes[8], nodes[9], nodes[10] = s0.left, s0.second_left, s0.right, s0.second_right
    nodes[11], nodes[12], nodes[13] = s1.left, s1.right, s1.second_right
    nodes[14], nodes[15], nodes[16], nodes[17] = b0.left, b0.second_left, s0.first, b0.first
    nodes[18], nodes[19] = _within(s0.first - 1, start, end), _within(b0.first - 1, start, end)
    nodes[20] = _within(top + 1, start, end)
    s0.distance = _distance(next - top)
    if s0.below != NOWHERE:
        s1.distance = _distance(top - s0.below)


@kernel_inner
def _mark_wrong_moves(
    tokens: TokenTable, gold: NDArray, top: int, next: int, end: int, work: Workspace
) -> None:
    """Those that lose more gold arcs than another move would."""
    shift = orphans = 0
    word = top
    while word != NOWHERE and next < end:
        shift += (gold[word].head == next) + (word != top and gold[next].head == word)
        word = tokens[word].below
    shift += next < end and gold[next].head == NOWHERE
    for word in range(next, end):
        orphans += gold[word].head == top
    head, below = gold[top].head, tokens[top].below
    left = orphans + (head > next or head == below)
    right = orphans + (head >= next) if below != NOWHERE else end
    least = min(shift, left, right)
    work.wrong[_SHIFT], work.wrong[_LEFT] = shift > least, left > least
    work.wrong[_RIGHT] = right > least


@kernel_inner
def _look_at_arc(
    tokens: TokenTable, word: int, head: int, next: int, start: int, end: int, nodes: NDArray
) -> None:
    d, h = tokens[word], tokens[head]
    nodes[0], nodes[1], nodes[2], nodes[3], nodes[4] = word, head, d.left, d.second_left, d.right
    nodes[5], nodes[6], nodes[7] = h.left, h.right, d.first
    nodes[8], nodes[9] = _within(d.first - 1, start, end), _within(word + 1, start, end)
    nodes[10], nodes[11] = _within(head - 1, start, end), _within(head + 1, start, end)
    nodes[12], nodes[13] = d.below if head > word else h.below, _within(next, start, end)
    d.distance = _distance(abs(head - word)) * (1 if head > word else -1)
    h.distance = head > word


@kernel_inner
def _attach(tokens: TokenTable, word: int, head: int, relation: int) -> None:
    d, h = tokens[word], tokens[head]
    d.head, d.relation = head, relation
    if word < head:
        h.left, h.second_left, h.first = word, h.left, d.first
        h.lefts |= 1 << relation % 31
    else:
        h.right, h.second_right = word, h.right
        h.rights |= 1 << relation % 31


@kernel_inner
def parse(
    tokens: TokenTable,
    start: int,
    end: int,
    moves: Templates,
    labels: Templates,
    work: Workspace,
    gold: NDArray | None,
    learner: AnyLearner,
) -> None:
    """Every word but one gets a head, whatever the weights. The stack is linked by `below`."""
    top, next, scores = NOWHERE, start, work.scores
    while next < end or tokens[top].below != NOWHERE:
        move = _SHIFT if next < end else _RIGHT
        if top != NOWHERE and next < end:
            _look_around(tokens, top, next, start, end, work.nodes)
            score(moves, 3, work)
            if tokens[top].below == NOWHERE:
                scores[_RIGHT] = -np.inf
            move = best(scores, 3)
            if gold is not None:
                _mark_wrong_moves(tokens, gold, top, next, end, work)
                learn(moves, 3, work, learner)
        if move == _SHIFT:
            tokens[next].below, top, next = top, next, next + 1
            continue
        head = next if move == _LEFT else tokens[top].below
        _look_at_arc(tokens, top, head, next, start, end, work.nodes)
        score(labels, _CLASSES, work)
        scores[ROOT] = scores[SET_ASIDE] = -np.inf
        if gold is not None and gold[top].head == head:
            learn_class(labels, _CLASSES, work, learner, gold[top].relation)
        _attach(tokens, top, head, best(scores, _CLASSES))
        top = tokens[top].below
    tokens[top].relation = ROOT
