"""Where sentences begin, and the parts of speech, from left to right."""

import numpy as np
from numpy.typing import NDArray

from coref_lib.runtime.kernels import kernel_inner
from coref_lib.syntax.builtin.choices import AnyLearner, Desk, Templates, best, learn_class, score
from coref_lib.syntax.builtin.labels import ADD, TAGS
from coref_lib.syntax.builtin.token_table import NOWHERE, Cells, Sheet
from coref_lib.syntax.builtin.words import ADDRESS, GOES_ON, SENTENCE

SENTENCE_NODES = ("p3", "p2", "p1", "w", "n1", "n2", "start")
LONGEST = 200  # words; time stays linear because no tree is larger
TAG_NODES = ("p2", "p1", "w", "n1", "n2")
_CLASSES = len(TAGS)


@kernel_inner
def find_sentences(
    sheet: Sheet,
    cells: Cells,
    templates: Templates,
    weights: NDArray,
    desk: Desk,
    gold: NDArray | None,
    learner: AnyLearner,
) -> None:
    """One can begin after any mark. In training, the gold ones are kept."""
    start = 0
    for word in range(1, len(sheet) - 1):
        it, before = sheet[word], sheet[word - 1]
        if it.opens == GOES_ON and before.mark:
            for node in range(6):
                near = word + node - 3
                desk.nodes[node] = near if start <= near < len(sheet) else NOWHERE
            desk.nodes[6], it.distance = start, min(word - start, 6)
            score(cells, templates, weights, 2, desk)
            it.opens = desk.scores[SENTENCE] > desk.scores[GOES_ON]
            if gold is not None:
                learn_class(templates, 2, desk, learner, gold[word].opens)
        if gold is not None:
            it.opens = max(it.opens * (it.opens != SENTENCE), gold[word].opens)
        if it.opens:
            start = word


@kernel_inner
def cut_long_sentences(sheet: Sheet) -> None:
    """After the last punctuation that leaves them short enough, if there is any."""
    start = pause = 0
    for word in range(len(sheet) - 1):
        if sheet[word].opens:
            start = word
        elif word - start == LONGEST:
            start = pause if pause > start + LONGEST // 2 else word
            sheet[start].opens = SENTENCE
        if sheet[word].last == ord(",") or sheet[word].mark:
            pause = word + 1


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
