"""From a text, or from its words, to a document with syntax."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.document import Document
from coref_lib.runtime.arrays import Integers, Mask
from coref_lib.runtime.kernels import kernel
from coref_lib.syntax.builtin import labels
from coref_lib.syntax.builtin.parser_file import UNIT, TrainedParser
from coref_lib.syntax.builtin.steps import analyse
from coref_lib.syntax.builtin.token_table import (
    CAPITALISED,
    NOWHERE,
    SPELLING,
    TokenTable,
    new_token_table,
)
from coref_lib.syntax.builtin.words import (
    ADDRESS,
    ASIDE,
    NAMING_ADDRESS,
    PARAGRAPH,
    SENTENCE,
    Words,
    given_words,
    words_in,
)

_TAGS, _RELATIONS = np.array(labels.TAGS, object), np.array(labels.RELATIONS, object)


def _seen(given: Words, spelled: NDArray[Any]) -> tuple[Integers, TokenTable]:
    """The words that the parser sees, as if the asides had been cut from the text.

    Where there is nothing else, it sees the first aside.
    """
    if not (is_aside := given.is_aside | (spelled["kind"] == ASIDE)).any():
        return np.arange(len(spelled)), new_token_table(spelled, given.spaced, given.opens)
    openings = np.flatnonzero(given.opens)
    is_aside[openings[np.logical_and.reduceat(is_aside, openings)]] = False
    seen, spaced = np.flatnonzero(~is_aside), given.spaced
    opens = np.zeros(len(seen), np.int32)
    opens[seen.searchsorted(openings)] = given.opens[openings]
    spaced = None if spaced is None else np.diff(spaced.cumsum()[seen], prepend=0) > 0
    return seen, new_token_table(spelled[seen], spaced, opens)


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
    for word in (spelled["kind"] == ADDRESS).nonzero()[0].tolist():
        around = spelled[max(word - 1, 0) : word + 2]
        if (name := NAMING_ADDRESS.fullmatch(words[word])) and CAPITALISED not in around["case"]:
            spelled[word] = SPELLING.rows([(name[1] or name[2]).title()])[0]
    return spelled


@kernel
def _of_all_words(
    tokens: TokenTable, seen: Integers, is_first: Mask, has_sentences: bool
) -> tuple[Integers, Integers, Integers]:
    """Tags, heads and relations. It marks in `is_first` the sentences that the parser found."""
    end = root = len(is_first)
    tags, heads = np.full(end, labels.NFP), np.full(end, NOWHERE)
    relations = np.full(end, labels.SET_ASIDE)
    for place, word in enumerate(seen):
        it = tokens[place]
        tags[word], relations[word] = it.tag, labels.PARATAXIS
        if it.head != NOWHERE:
            heads[word], relations[word] = seen[it.head], it.relation
        is_first[word] |= it.opens == SENTENCE and not has_sentences
    for word in range(end - 1, -1, -1):
        if heads[word] == NOWHERE and relations[word] == labels.PARATAXIS:
            root = word
        if is_first[word]:  # all that has no head hangs on its sentence's first root
            for other in range(word, end):
                heads[other] = root if heads[other] == NOWHERE else heads[other]
            heads[root], relations[root], end = NOWHERE, labels.ROOT, word
    return tags, heads, relations


def parse(document: Document, parser: TrainedParser, name: str) -> Document:
    """Words that come as a single run have not been divided into sentences."""
    has_sentences = len(document.sentence_starts) > 1
    given = given_words(document) if document.words else words_in(document.raw_text or "")
    seen, tokens = _seen(given, _spelled(given.words))
    names, types = analyse(tokens, parser.grammar, parser.weights, UNIT, has_sentences)
    if labels.ADD in tokens["tag"]:
        _keep_addresses_from_names(tokens)
    if len(names) > 2:
        _list_people(tokens, names, types)
    is_first = given.opens > 0
    tags, heads, relations = _of_all_words(tokens, seen, is_first, has_sentences)
    named_tags, glossary = _TAGS[tags].tolist(), parser.glossary
    return replace(
        document,
        words=given.words,
        sentence_starts=is_first.nonzero()[0].tolist(),
        tags=named_tags,
        heads=heads.tolist(),
        relations=_RELATIONS[relations].tolist(),
        constituents=None,
        names=[
            (labels.NAMES[type], seen.item(start), seen.item(end - 1) + 1)
            for (start, end, *_), type in zip(names.tolist(), types.tolist(), strict=True)
            if type > 0
        ],
        parser=name,
        paragraphs=None if given.spaced is None else (given.opens == PARAGRAPH).cumsum() - 1,
        morphology=partial(glossary.analyses, given.words, named_tags) if glossary else None,
    )
