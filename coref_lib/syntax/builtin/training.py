"""What the parser learns from: short passages of a treebank, some of them without capitals."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.document import Document, Record, Span
from coref_lib.features.weights import Learner
from coref_lib.formats.annotated.conllu import treebank_layers
from coref_lib.mentions.constituents import head_of
from coref_lib.runtime.errors import InputError, quoted
from coref_lib.syntax.builtin.labels import NAME_TYPES, RELATIONS, TAGS, UNKNOWN
from coref_lib.syntax.builtin.steps import GOLD, Grammar, analyse
from coref_lib.syntax.builtin.token_table import NOWHERE, SPELLING, TokenTable, new_token_table
from coref_lib.syntax.builtin.words import PARAGRAPH, SENTENCE

_TAGS, _RELATIONS, _TYPES = (
    {label: number for number, label in enumerate(labels)}
    for labels in (TAGS, RELATIONS, NAME_TYPES)
)
_INSIDE_A_NAME = ("flat", "compound", "nmod:desc", "amod", "nummod")
_SENTENCES = 4  # in a passage
_IN_LOWER_CASE, _IN_UPPER_CASE = 0.08, 0.01  # shares of the passages
# Words that are hidden, so that the parser learns what to do with those it has never seen.
_UNSEEN, _UNLISTED = 0.15, 0.05
_CLASSES = ["coarse", "middle", "fine", "usual_coarse", "usual_middle", "usual_fine", "listed"]


class Annotated(NamedTuple):
    words: list[str]
    spaced: NDArray[np.bool_]
    gold: NDArray[Any]  # a GOLD for each word


def annotated(record: Record) -> Annotated:
    document = record.document
    if record.source.format != "conllu" or not (document.tags and document.heads):
        raise InputError(f"{quoted(document.id)} is not CoNLL-U with tags and dependencies")
    spaced, paragraph_starts, entity_types = treebank_layers(record.source.text)
    gold = np.zeros(len(document.words), GOLD)
    gold["opens"][document.sentence_starts] = SENTENCE
    gold["opens"][[0, *paragraph_starts]] = PARAGRAPH
    gold["tag"] = [_TAGS.get(tag, UNKNOWN) for tag in document.tags]
    gold["head"] = document.heads
    gold["relation"] = list(map(relation_number, document.relations or ()))
    gold["name"] = _types_of_words(document, entity_types) if entity_types else UNKNOWN
    return Annotated(document.words, np.array(spaced), gold)


def relation_number(relation: str) -> int:
    number = _RELATIONS.get(relation, _RELATIONS.get(relation.partition(":")[0], UNKNOWN))
    return number if relation != "root" else UNKNOWN


def _types_of_words(document: Document, types: dict[Span, str]) -> list[int]:
    """That of the shortest mention that a word heads, or else of the name that it is part of."""
    assert document.heads is not None and document.relations is not None
    own = {
        head_of(span, document.heads, document.tags): _TYPES.get(type, _TYPES["other"])
        for span, type in sorted(types.items(), key=lambda item: item[0].start - item[0].end)
        if span.start < span.end
    }
    found = []
    for word in range(len(document.words)):
        while word not in own and document.relations[word] in _INSIDE_A_NAME:
            if document.heads[word] < 0:
                break
            word = document.heads[word]
        found.append(own.get(word, 0))
    return found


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


def token_table_of(passage: Annotated) -> TokenTable:
    """A sentence that follows no mark had a line of its own, which a treebank may not record."""
    spelled, opens = SPELLING.rows(passage.words), passage.gold["opens"]
    is_given = (opens == PARAGRAPH) | ((opens == SENTENCE) & (np.roll(spelled["mark"], 1) == 0))
    return new_token_table(spelled, passage.spaced, is_given * PARAGRAPH)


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
        tokens = token_table_of(passage)
        is_long = tokens["form"][:-1] != tokens["last_four"][:-1]
        tokens["form"][:-1][is_long & np.less(chances, _UNSEEN)] = 1
        tokens[_CLASSES][:-1][is_long & np.less(chances, _UNLISTED)] = 0
        analyse(tokens, grammar, learner.weights, 1.0, False, passage.gold, learner)
        advance(len(passage.words))
