"""A treebank's document as the parser learns from it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.document import Document, Record, Span
from coref_lib.formats.conllu import treebank_layers
from coref_lib.mentions.heads import head_of
from coref_lib.runtime.errors import InputError, quoted
from coref_lib.syntax.builtin.labels import NAME_TYPES, RELATIONS, TAGS, UNKNOWN
from coref_lib.syntax.builtin.sheet import PARAGRAPH, SENTENCE
from coref_lib.syntax.builtin.steps import GOLD

_TAGS, _RELATIONS, _TYPES = (
    {label: number for number, label in enumerate(labels)}
    for labels in (TAGS, RELATIONS, NAME_TYPES)
)
_INSIDE_A_NAME = ("flat", "compound", "nmod:desc", "amod", "nummod")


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
