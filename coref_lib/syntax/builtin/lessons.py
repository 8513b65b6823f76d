"""One pass over a treebank, in short passages, some of them without capitals or apostrophes."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from coref_lib.features.slots import Learner
from coref_lib.syntax.builtin.sheet import NOWHERE, PARAGRAPH, SENTENCE, Sheet, new_sheet
from coref_lib.syntax.builtin.spelling import SPELLING
from coref_lib.syntax.builtin.steps import Grammar, analyse
from coref_lib.syntax.builtin.treebank import Annotated

_SENTENCES = 4  # in a passage
_IN_LOWER_CASE, _IN_UPPER_CASE = 0.08, 0.01  # shares of the passages
# Words that are hidden, so that the parser learns what to do with those it has never seen.
_UNSEEN, _UNLISTED = 0.15, 0.05
_CLASSES = ["coarse", "middle", "fine", "usual_coarse", "usual_middle", "usual_fine", "listed"]


def _uniform(draws: np.random.PCG64, count: int) -> np.ndarray:
    # NumPy keeps a bit generator's stream the same across versions, but not that of `random`.
    return draws.random_raw(count) / 2.0**64


def _passage(document: Annotated, start: int, end: int) -> Annotated:
    gold = document.gold[start:end].copy()
    gold["head"] = np.where(gold["head"] < 0, NOWHERE, gold["head"] - start)
    return Annotated(document.words[start:end], document.spaced[start:end], gold)


def _passages(document: Annotated, shift: int) -> list[Annotated]:
    starts = np.flatnonzero(document.gold["opens"])[shift::_SENTENCES].tolist()
    return [
        _passage(document, *ends) for ends in pairwise(sorted({0, *starts, len(document.words)}))
    ]


def _careless(word: str) -> str:
    return word.lower().replace("'", "").replace("’", "") or word


def sheet_of(passage: Annotated) -> Sheet:
    """A sentence that follows no mark had a line of its own, which a treebank may not record."""
    spelled, opens = SPELLING.rows(passage.words), passage.gold["opens"]
    is_given = (opens == PARAGRAPH) | ((opens == SENTENCE) & (np.roll(spelled["mark"], 1) == 0))
    return new_sheet(spelled, passage.spaced, is_given * PARAGRAPH)


def learn_syntax(
    documents: Sequence[Annotated],
    grammar: Grammar,
    learner: Learner,
    seed: Sequence[int],
    advance: Callable[[float], None],
) -> None:
    draws = np.random.PCG64(list(seed))
    passages = [p for it in documents for p in _passages(it, draws.random_raw() % _SENTENCES)]
    for number in np.argsort(draws.random_raw(len(passages)), kind="stable"):
        passage = passages[number]
        style, *chances = _uniform(draws, 1 + len(passage.words))
        if style < _IN_LOWER_CASE + _IN_UPPER_CASE:
            rewrite = _careless if style < _IN_LOWER_CASE else str.upper
            passage = passage._replace(words=list(map(rewrite, passage.words)))
        sheet = sheet_of(passage)
        is_long = sheet["form"][:-1] != sheet["last_four"][:-1]
        sheet["form"][:-1][is_long & np.less(chances, _UNSEEN)] = 1
        sheet[_CLASSES][:-1][is_long & np.less(chances, _UNLISTED)] = 0
        analyse(sheet, grammar, learner.weights, 1.0, False, passage.gold, learner)
        advance(len(passage.words))
