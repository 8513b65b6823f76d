"""From a text, or from its words, to a document with syntax."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.document import Document
from coref_lib.runtime.arrays import Integers, Mask
from coref_lib.syntax.builtin import labels
from coref_lib.syntax.builtin.parser_file import UNIT, TrainedParser
from coref_lib.syntax.builtin.steps import analyse
from coref_lib.syntax.builtin.token_table import CAPITALISED, SPELLING, TokenTable, new_token_table
from coref_lib.syntax.builtin.words import (
    ADDRESS,
    ASIDE,
    NAMING_ADDRESS,
    PARAGRAPH,
    SENTENCE,
    given_words,
    words_in,
)

_TAGS, _RELATIONS, _NAMES = (
    np.array(names, object) for names in (labels.TAGS, labels.RELATIONS, labels.NAMES)
)


def _seen(is_aside: Mask, opens: NDArray[np.int32]) -> tuple[Integers, Integers]:
    """The words that the parser sees, and the place among them of each known opening.

    Where there is nothing else, it sees the first aside.
    """
    openings = np.flatnonzero(opens)
    is_aside[openings[np.logical_and.reduceat(is_aside, openings)]] = False
    seen = np.flatnonzero(~is_aside)
    return seen, np.searchsorted(seen, openings)


def _spaced(spaced: Mask, seen: Integers) -> Mask:
    """As if the asides had been cut from the text."""
    return spaced if len(seen) == len(spaced) else np.diff(np.cumsum(spaced)[seen], prepend=0) > 0


def _keep_addresses_from_names(tokens: TokenTable) -> None:
    own, above = tokens["tag"][:-1], tokens["tag"][tokens["head"][:-1]]
    are_joined = (np.minimum(own, above) <= labels.NNPS) & (np.maximum(own, above) == labels.ADD)
    tokens["relation"][:-1][are_joined & (above >= 0)] = labels.SET_ASIDE


def _list_people(tokens: TokenTable, names: Integers, types: Integers) -> None:
    """In "Ann, Bo and Cy" the second is no apposition, which would leave the first out."""
    heads, relations = tokens["head"], tokens["relation"]
    people = names[types == labels.PERSON, 0]
    if len(people) < 3 or labels.APPOS not in relations[people].tolist():
        return
    are_people = {*people.tolist()}
    for second in [p for p in people[relations[people] == labels.APPOS] if heads[p] in are_people]:
        rest = people[(heads[people] == second) & (relations[people] == labels.CONJ)]
        if len(rest):
            relations[second], heads[rest] = labels.CONJ, heads[second]


def _spelled(words: list[str]) -> NDArray[Any]:
    """An address that stands for someone is read as a name, unless it would join one."""
    spelled = SPELLING.rows(words)
    for word in np.flatnonzero(spelled["kind"] == ADDRESS):
        around = spelled[max(word - 1, 0) : word + 2]
        if (name := NAMING_ADDRESS.fullmatch(words[word])) and CAPITALISED not in around["case"]:
            spelled[word] = SPELLING.rows([(name[1] or name[2]).title()])[0]
    return spelled


def parse(document: Document, parser: TrainedParser, name: str) -> Document:
    """Words that come as a single run have not been divided into sentences."""
    has_sentences = len(document.sentence_starts) > 1
    given = given_words(document) if document.words else words_in(document.raw_text or "")
    spelled, count = _spelled(given.words), len(given.words)
    seen, openings = _seen(given.is_aside | (spelled["kind"] == ASIDE), given.opens)
    opens = np.zeros(len(seen), np.int32)
    opens[openings] = given.opens[given.opens > 0]
    spaced = None if given.spaced is None else _spaced(given.spaced, seen)
    tokens = new_token_table(spelled if len(seen) == count else spelled[seen], spaced, opens)
    names, types = analyse(tokens, parser.grammar, parser.weights, UNIT, has_sentences)
    if labels.ADD in tokens["tag"]:
        _keep_addresses_from_names(tokens)
    _list_people(tokens, names, types)

    is_first = given.opens > 0
    if not has_sentences:
        is_first[seen[tokens["opens"][:-1] == SENTENCE]] = True
    # All hangs on its sentence's first root, unless the parser gave it a head.
    roots, starts = seen[tokens["head"][:-1] < 0], np.flatnonzero(is_first)
    first_roots = roots[np.searchsorted(roots, starts)]
    heads = first_roots[np.cumsum(is_first) - 1]
    has_head = np.flatnonzero(tokens["head"] >= 0)
    heads[seen[has_head]], heads[first_roots] = seen[tokens["head"][has_head]], -1
    tags, relations = np.full(count, labels.NFP), np.full(count, labels.SET_ASIDE)
    tags[seen], relations[seen] = tokens["tag"][:-1], tokens["relation"][:-1]
    relations[roots], relations[first_roots] = labels.PARATAXIS, labels.ROOT
    names, types = names[types > 0], _NAMES[types[types > 0]]
    bounds = seen[names[:, 0]].tolist(), (seen[names[:, 1] - 1] + 1).tolist()
    paragraphs = np.cumsum(given.opens == PARAGRAPH) - 1
    named_tags, glossary = _TAGS[tags].tolist(), parser.glossary
    return replace(
        document,
        words=given.words,
        sentence_starts=starts.tolist(),
        tags=named_tags,
        heads=heads.tolist(),
        relations=_RELATIONS[relations].tolist(),
        constituents=None,
        names=list(zip(types.tolist(), *bounds, strict=True)),
        parser=name,
        paragraphs=None if given.spaced is None else paragraphs,
        morphology=partial(glossary.analyses, given.words, named_tags) if glossary else None,
    )
