"""Where sentences begin, and the parts of speech, from left to right."""

import numpy as np
from numpy.typing import NDArray

from coref_lib.runtime.kernels import kernel_inner
from coref_lib.syntax.builtin.choices import (
    AnyLearner,
    Templates,
    Workspace,
    best,
    learn_class,
    score,
)
from coref_lib.syntax.builtin.labels import ADD, TAGS
from coref_lib.syntax.builtin.token_table import NOWHERE, TokenTable
from coref_lib.syntax.builtin.words import ADDRESS, GOES_ON, SENTENCE

SENTENCE_NODES = ("p3", "p2", "p1", "w", "n1", "n2", "start")
LONGEST = 200  # words; time stays linear because no tree is larger
TAG_NODES = ("p2", "p1", "w", "n1", "n2")
_CLASSES = len(TAGS)


@kernel_inner
def find_sentences(
    tokens: TokenTable,
    templates: Templates,
    work: Workspace,
    gold: NDArray | None,
    learner: AnyLearner,
) -> None:
    """One can begin after any mark. In training, the gold ones are kept."""
    start = 0
    for word in range(1, len(tokens) - 1):
        it, before = tokens[word], tokens[word - 1]
        if it.opens == GOES_ON and before.mark:
            for node in range(6):
                near = word + node - 3
                work.nodes[node] = near if start <= near < len(tokens) else NOWHERE
            work.nodes[6], it.distance = start, min(word - start, 6)
            score(templates, 2, work)
            it.opens = work.scores[SENTENCE] > work.scores[GOES_ON]
            if gold is not None:
                learn_class(templates, 2, work, learner, gold[word].opens)
        if gold is not None:
            it.opens = max(it.opens * (it.opens != SENTENCE), gold[word].opens)
        if it.opens:
            start = word


@kernel_inner
def cut_long_sentences(tokens: TokenTable) -> None:
    """After the last punctuation that leaves them short enough, if there is any."""
    start = pause = 0
    for word in range(len(tokens) - 1):
        if tokens[word].opens:
            start = word
        elif word - start == LONGEST:
            start = pause if pause > start + LONGEST // 2 else word
            tokens[start].opens = SENTENCE
        if tokens[word].last == ord(",") or tokens[word].mark:
            pause = word + 1


@kernel_inner
def tag(
    tokens: TokenTable,
    start: int,
    end: int,
    templates: Templates,
    close: float,
    work: Workspace,
    gold: NDArray | None,
    learner: AnyLearner,
) -> None:
    """A tag whose score is `close` to the best is kept as the second."""
    scores = work.scores
    for word in range(start, end):
        it = tokens[word]
        if it.kind == ADDRESS:
            it.tag = it.second_tag = ADD
            continue
        for node in range(5):
            work.nodes[node] = word + node - 2 if start <= word + node - 2 < end else NOWHERE
        score(templates, _CLASSES, work)
        if gold is not None:
            learn_class(templates, _CLASSES, work, learner, gold[word].tag)
        it.tag = best(scores, _CLASSES)
        least, scores[it.tag] = scores[it.tag] - close, -np.inf
        second = best(scores, _CLASSES)
        it.second_tag = second if scores[second] > least else it.tag
