"""Parts of speech, from left to right."""

import numpy as np
from numpy.typing import NDArray

from coref_lib.runtime.compiled import kernel_inner
from coref_lib.syntax.builtin.choices import AnyLearner, Desk, Templates, best, learn_class, score
from coref_lib.syntax.builtin.labels import ADD, TAGS
from coref_lib.syntax.builtin.sheet import NOWHERE, Cells, Sheet
from coref_lib.syntax.builtin.words import ADDRESS

NODES = ("p2", "p1", "w", "n1", "n2")
_CLASSES = len(TAGS)


@kernel_inner
def tag(
    sheet: Sheet,
    cells: Cells,
    start: int,
    end: int,
    templates: Templates,
    weights: NDArray,
    close: float,
    desk: Desk,
    gold: NDArray | None,
    learner: AnyLearner,
) -> None:
    """A tag whose score is `close` to the best is kept as the second."""
    scores = desk.scores
    for word in range(start, end):
        it = sheet[word]
        if it.kind == ADDRESS:
            it.tag = it.second_tag = ADD
            continue
        for node in range(5):
            desk.nodes[node] = word + node - 2 if start <= word + node - 2 < end else NOWHERE
        score(cells, templates, weights, _CLASSES, desk)
        if gold is not None:
            learn_class(templates, _CLASSES, desk, learner, gold[word].tag)
        it.tag = best(scores, _CLASSES)
        least, scores[it.tag] = scores[it.tag] - close, -np.inf
        second = best(scores, _CLASSES)
        it.second_tag = second if scores[second] > least else it.tag
