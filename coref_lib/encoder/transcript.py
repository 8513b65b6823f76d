"""A document written out for the encoder, in the same way whether or not it came as raw text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from coref_lib.documents.document import Document
from coref_lib.documents.escapes import AS_WRITTEN
from coref_lib.documents.paragraphs import paragraph_of_each_word
from coref_lib.runtime.arrays import Integers

UNKNOWN = -1
_LONGEST_WORD = 30  # characters; the rest of an address says nothing about what it refers to
_CLINGS_BACK = re.compile(r"(?i)[.,;:!?%)\]}”/-]|\.+|'(s|re|ve|ll|d|m)?|n't")
_CLINGS_FORWARD = frozenset("([{$£€“‘/-")


class Line(NamedTuple):
    """A sentence, with the place of each of its words."""

    text: str
    starts: list[int]
    ends: list[int]


def speakers_of(document: Document) -> Integers:
    numbers = {"": UNKNOWN}
    names = document.speakers or [""] * len(document.words)
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)


def turns_of(document: Document) -> Integers:
    """For each word, a number that rises with every paragraph and every change of speaker."""
    if not (document.raw_text or document.speakers):
        return np.full(len(document.words), UNKNOWN)
    changes = np.diff(speakers_of(document)) != 0
    if document.raw_text:
        changes |= np.diff(paragraph_of_each_word(document)) != 0
    return np.append(0, np.cumsum(changes))


def lines_of(document: Document, turns: Integers) -> Iterator[Line]:
    """A turn or a heading gets a line break, and a new speaker's name comes first."""
    words = [AS_WRITTEN.get(w, w).replace("’", "'")[:_LONGEST_WORD] for w in document.words]
    speakers, clings, is_quoting = document.speakers, True, False
    for start, end in document.sentences:
        text, starts, ends = "", [], []
        if start and turns[start] != turns[start - 1]:
            text, clings, is_quoting = "\n", True, False
        elif start and words[start - 1].isalnum():
            text, clings = "\n", True
        if speakers and speakers[start] and (not start or speakers[start] != speakers[start - 1]):
            text, clings = f"{text}{speakers[start][:_LONGEST_WORD].replace('_', ' ')}:", False
        for word in words[start:end]:
            is_quoting ^= word == '"'
            closes = (word == '"' and not is_quoting) or _CLINGS_BACK.fullmatch(word)
            text += "" if clings or closes else " "
            starts.append(len(text))
            text += word
            ends.append(len(text))
            clings = word in _CLINGS_FORWARD or (word == '"' and is_quoting)
        yield Line(text, starts, ends)
