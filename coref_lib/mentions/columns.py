"""A parsed document as arrays with a row per word, for the extended features' kernels."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.document import Document
from coref_lib.mentions.vocabulary import RELATIONS, TAGS, WORDS, Table, number_of
from coref_lib.runtime.kernels import kernel_inner

NONE = -1
_SPEAKERS = Table(lambda speaker: {"name": number_of(speaker)})
_PLACE = np.dtype(
    [
        (name, np.int32)
        for name in (
            *("governor", "first_child", "next_sibling"),  # children go from left to right
            *("start", "end"),  # of all that is under the word
            *("sentence", "speaker", "name_type", "name_start", "name_end"),
        )
    ]
)


class Text(NamedTuple):
    words: NDArray[Any]
    tags: NDArray[Any]
    relations: NDArray[Any]
    places: NDArray[Any]
    syntax: int  # the number of its name


def text_of(document: Document, words: Table = WORDS) -> Text:
    places = np.zeros(len(document.words), _PLACE)
    places["governor"] = document.heads or []
    places["sentence"][document.sentence_starts[1:]] = 1
    if document.speakers:
        places["speaker"] = _SPEAKERS.rows(document.speakers)["name"]
    names = [(number_of(label), start, end) for label, start, end in document.names or ()]
    _complete(places, np.array(names, np.int64).reshape(-1, 3))
    return Text(
        words.rows(document.words),
        TAGS.rows(document.tags or ()),
        RELATIONS.rows(document.relations or ()),
        places,
        number_of(document.syntax or ""),
    )


@kernel_inner
def past_asides(text: Text, word: int, step: int) -> int:
    """The first word from here on that is no footnote mark, emoji or tag."""
    while 0 <= word < len(text.tags) and text.relations[word].is_aside:
        if not text.tags[word].is_punctuation:
            break
        word += step
    return word


@kernel_inner
def _complete(places: NDArray[Any], names: NDArray[np.int64]) -> None:
    for word, place in enumerate(places):
        place.first_child, place.start, place.end = NONE, word, word + 1
        place.name_start, place.name_end = word, word + 1
        place.sentence += places[word - 1].sentence if word else 0
    for word in range(len(places) - 1, -1, -1):
        above = places[word].governor
        places[word].next_sibling = NONE if above == NONE else places[above].first_child
        if above != NONE:
            places[above].first_child = word
        while above != NONE:
            places[above].start = min(places[above].start, word)
            places[above].end = max(places[above].end, word + 1)
            above = places[above].governor
    for name in range(len(names)):
        for word in range(names[name, 1], names[name, 2]):
            place = places[word]
            place.name_type = names[name, 0]
            place.name_start, place.name_end = names[name, 1], names[name, 2]
