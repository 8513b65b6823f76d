"""Finding the user's known names in a text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import dropwhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.document import Document, KnownName
from coref_lib.mentions.lexicon import LEGAL_FORMS, gender_of_name
from coref_lib.mentions.titles import TITLES
from coref_lib.names.forms import GENERATIONS, LETTERS, plain
from coref_lib.names.occurrences import OCCURRENCE
from coref_lib.names.surroundings import (
    Candidates,
    Entry,
    Key,
    Match,
    Surroundings,
    key_of,
    may_be_a_person,
)

_REMARK = re.compile(r' (\(.*?\)|["“].*?["”])')


def _wordings(known: KnownName) -> Iterator[str]:
    """Its own, and those that follow from them."""
    own = [_in_order(known, wording) for wording in (known.name, *known.aliases)]
    surname = own[0][1:][-1:]
    yield from (it for it in (known.name, *known.aliases) if "," in it)
    for words in own:
        yield " ".join(words)
        if words[1:] and plain(words[-1]) in LEGAL_FORMS and words[-2] not in ("&", "and"):
            yield " ".join(words[:-1]).rstrip(",")
        elif may_be_a_person(known):
            first, *rest = [*dropwhile(lambda word: plain(word) in TITLES, words)] or words
            if rest:
                yield " ".join([first, *(word for word in rest[:-1] if plain(word)[1:]), rest[-1]])
            elif not words[1:] and surname and surname != words and first.istitle():
                yield f"{first} {surname[0]}"


def _in_order(known: KnownName, wording: str) -> list[str]:
    """Its words as a text has them, from such as "Marsh, Robert (Sales)" and "The Hague"."""
    name, _, rest = (_REMARK.sub("", wording).strip() or wording).partition(", ")
    if plain(rest) in LETTERS:
        rest = ""
    first = plain(rest.partition(" ")[0])
    is_inverted = gender_of_name(first) if known.type is None else known.type == "person"
    words = (
        f"{rest} {name}" if is_inverted and first not in GENERATIONS else f"{name} {rest}"
    ).split()
    return words[words[0].lower() == "the" and len(words) > 1 and not wording.islower() :]


class Gazetteer:
    def __init__(self, names: Sequence[KnownName]) -> None:
        self._names = names

    def __reduce__(self) -> tuple[Any, ...]:
        return Gazetteer, (self._names,)

    @cached_property
    def _entries(self) -> dict[Key, list[Entry]]:
        """With an empty list for each opening of a longer key."""
        entries = defaultdict[Key, list[Entry]](list)
        for known in self._names:
            for wording in dict.fromkeys(_wordings(known)):
                entries[key := key_of(wording)].append(Entry(wording, known))
                for length in range(1, len(key)):
                    entries.setdefault(key[:length], [])
        return {key: own for key, own in entries.items() if key}

    def of_speaker(self, label: str) -> Candidates:
        entries = self._entries.get(key_of(label.replace("_", " ")), ())
        return tuple(dict.fromkeys(known for _, known in entries))

    def among(self, document: Document, found: NDArray[Any]) -> tuple[Any, list[Candidates]]:
        """The occurrences that were found, with known names in their place; and whom each means."""
        matches = list(self._matches(Surroundings(document, found)))
        if not matches:
            return found, [()] * len(found)
        are_known = np.zeros(len(document.words), np.bool_)
        for start, end, _ in matches:
            are_known[start:end] = True
        same = {row[:2]: row for row in found.tolist()}
        rows = [(row, ()) for row in same.values() if not are_known[row[0] : row[1]].any()]
        both = [*rows, *((same.get(it[:2], (*it[:2], 0, 0, 0)), it.candidates) for it in matches)]
        occurrences, candidates = zip(*sorted(both, key=lambda each: each[0]), strict=True)
        return np.array([*occurrences], OCCURRENCE), [*candidates]

    def _matches(self, around: Surroundings) -> Iterator[Match]:
        """From the left, each time the longest."""
        keys, free = list(map(key_of, around.words)), 0
        for start in (word for word, key in enumerate(keys) if key in self._entries):
            options = reversed([*self._ends(keys, start, around)]) if start >= free else ()
            matches = (around.match(start, end, entries) for end, entries in options)
            if (match := next(filter(None, matches), None)) and match.start >= free:
                free = match.end
                yield match

    def _ends(
        self, keys: list[Key], start: int, around: Surroundings
    ) -> Iterator[tuple[int, list[Entry]]]:
        key, sentence_of = tuple[str, ...](), around.document.sentence_of
        for word in range(start, len(keys)):
            if sentence_of[word] != sentence_of[start] and not around.are_one_name(start, word):
                return
            if key + keys[word] in self._entries:
                key += keys[word]
                if keys[word]:
                    yield word + 1, self._entries[key]
            elif not (around.words[word].isupper() and len(plain(around.words[word])) == 1):
                return  # a middle initial is passed over
