"""Who speaks each word, and to whom: turns of a dialogue, and quotations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.document import Document
from coref_lib.documents.offsets import paragraph_of_each_word
from coref_lib.mentions.attributes import FINE_TYPES
from coref_lib.mentions.columns import NONE, Text
from coref_lib.runtime.kernels import kernel, kernel_inner

VOICE = np.dtype([(name, np.int32) for name in ("turn", "addressee", "quote", "quoted")])
_LONGEST_QUOTE = 300  # words; an opening mark that is never closed must not swallow the text
_REACH = 12  # words from a quotation to the verb that reports it
_I, _YOU = map(FINE_TYPES.index, ("i", "you"))
_SHORT_PARAGRAPH = 35  # words
_BY_PARAGRAPH = 3  # the first value of `dialogue` that speakers do not give


@kernel_inner
def _reporter(text: Text, voices: NDArray[Any], start: int, end: int) -> int:
    """The subject of the nearest verb of saying outside the quotation."""
    for distance in range(_REACH):
        for word, edge in ((end + distance, end - 1), (start - 1 - distance, start)):
            if not (0 <= word < len(voices) and text.words[word].reports) or voices[word].quote:
                continue
            if word > end + 3 and text.places[word].sentence != text.places[edge].sentence:
                continue
            child, after = text.places[word].first_child, NONE
            while child != NONE:
                if text.relations[child].is_subject:
                    return child
                if child > word and after == NONE and text.tags[child].is_proper:
                    after = child
                child = text.places[child].next_sibling
            if after != NONE:
                return after
    return NONE


@kernel
def find_voices(text: Text) -> NDArray[Any]:
    """A quotation is numbered by its opening mark, from 1, and `quoted` is its speaker's word."""
    count = len(text.words)
    voices = np.zeros(count, VOICE)
    turn = addressee = quote = 0
    for word in range(count):
        if word and text.places[word].speaker != text.places[word - 1].speaker:
            turn, addressee, quote = turn + 1, text.places[word - 1].speaker, 0
        if text.tags[word].quote > 0:
            quote = word + 1
        voices[word].turn, voices[word].addressee = turn, addressee
        voices[word].quote, voices[word].quoted = quote, NONE
        if text.tags[word].quote < 0 or word - quote > _LONGEST_QUOTE:
            quote = 0
    start = 0
    for end in range(1, count + 1):
        if end == count or voices[end].quote != voices[start].quote:
            if voices[start].quote:
                speaker = _reporter(text, voices, start, end)
                for word in range(start, end):
                    voices[word].quoted = speaker
            start = end
    return voices


def take_paragraphs_as_turns(document: Document, rows: NDArray[Any], traits: NDArray[Any]) -> None:
    """Raw text names no speakers, but short paragraphs full of "I" and "you" are a dialogue."""
    paragraphs = paragraph_of_each_word(document)
    traits["turn"] = turns = paragraphs[rows["head_word"]]
    count = paragraphs[-1] + 1 if len(paragraphs) else 0
    personal = {*turns[(rows["type"] == _I) | (rows["type"] == _YOU)].tolist()}
    are_short = len(document.words) < _SHORT_PARAGRAPH * count
    traits["dialogue"] = _BY_PARAGRAPH + int(2 * len(personal) > count) + 2 * are_short
