"""Finding the user's known names in a text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import dropwhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.document import Document, KnownName
from coref_lib.mentions.lexicon import LEGAL_FORMS
from coref_lib.mentions.titles import TITLES, is_a_role, is_an_office
from coref_lib.mentions.vocabulary import FEMALE, MALE
from coref_lib.mentions.word_classes import is_a_common_word
from coref_lib.names.forms import LETTERS, folded, form_of, gender_of_known, plain
from coref_lib.names.occurrences import OCCURRENCE

Key = tuple[str, ...]
Candidates = tuple[KnownName, ...]  # whom a name may mean
_PIECE = re.compile(r"\w+|[^\w\s'’,‐-―-]")
_A_PLACE = "GPE", "LOC"


class _Entry(NamedTuple):
    wording: str
    known: KnownName


class _Match(NamedTuple):
    start: int
    end: int
    candidates: Candidates


@lru_cache(maxsize=1 << 16)
def _key(wording: str) -> Key:
    """The same however a text is cut into words."""
    return tuple(_PIECE.findall(folded(wording).replace(".", "")))


def _wordings(known: KnownName) -> Iterator[str]:
    """Its own, and those that follow from them."""
    surname = known.name.split()[1:][-1:]
    for wording in (known.name, *known.aliases):
        words = wording.split()
        if words[0].lower() == "the" and words[1:] and not wording.islower():
            del words[0]
        yield " ".join(words)
        if words[1:] and plain(words[-1]) in LEGAL_FORMS and words[-2] not in ("&", "and"):
            yield " ".join(words[:-1]).rstrip(",")
        elif _may_be_a_person(known):
            first, *rest = [*dropwhile(lambda word: plain(word) in TITLES, words)] or words
            if rest:
                yield " ".join([first, *(word for word in rest[:-1] if plain(word)[1:]), rest[-1]])
            elif not words[1:] and surname and surname != words and first.istitle():
                yield f"{first} {surname[0]}"


def _may_be_a_person(known: KnownName) -> bool:
    return known.type in ("person", "animal", None)


class Gazetteer:
    def __init__(self, names: Sequence[KnownName]) -> None:
        self._names = names

    def __reduce__(self) -> tuple[Any, ...]:
        return Gazetteer, (self._names,)

    @cached_property
    def _entries(self) -> dict[Key, list[_Entry]]:
        """With an empty list for each opening of a longer key."""
        entries = defaultdict[Key, list[_Entry]](list)
        for known in self._names:
            for wording in dict.fromkeys(_wordings(known)):
                entries[key := _key(wording)].append(_Entry(wording, known))
                for length in range(1, len(key)):
                    entries.setdefault(key[:length], [])
        return {key: own for key, own in entries.items() if key}

    def of_speaker(self, label: str) -> Candidates:
        entries = self._entries.get(_key(label.replace("_", " ")), ())
        return tuple(dict.fromkeys(known for _, known in entries))

    def among(self, document: Document, found: NDArray[Any]) -> tuple[Any, list[Candidates]]:
        """The occurrences that were found, with known names in their place; and whom each means."""
        matches = list(self._matches(_Surroundings(document, found)))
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

    def _matches(self, around: "_Surroundings") -> Iterator[_Match]:
        """From the left, each time the longest."""
        keys, free = list(map(_key, around.words)), 0
        for start in (word for word, key in enumerate(keys) if key in self._entries):
            options = reversed([*self._ends(keys, start, around)]) if start >= free else ()
            matches = (around.match(start, end, entries) for end, entries in options)
            if (match := next(filter(None, matches), None)) and match.start >= free:
                free = match.end
                yield match

    def _ends(
        self, keys: list[Key], start: int, around: "_Surroundings"
    ) -> Iterator[tuple[int, list[_Entry]]]:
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


class _Surroundings:
    """Whether the words that spell a known name are that name, and the whole of one."""

    def __init__(self, document: Document, found: NDArray[Any]) -> None:
        self.document, self.words = document, document.words
        bounds = zip(found["start"].tolist(), found["end"].tolist(), strict=True)
        self._name_at = {word: own for own in bounds for word in range(*own)}
        self._labels = {end: label for label, _, end in document.names or ()}

    def are_one_name(self, first: int, second: int) -> bool:
        return first in self._name_at and self._name_at[first] == self._name_at.get(second)

    def match(self, start: int, end: int, entries: list[_Entry]) -> _Match | None:
        first, last = start, end
        while self.are_one_name(first, first - 1) and plain(self.words[first - 1]) in TITLES:
            first -= 1
        if self.are_one_name(end - 1, end) and plain(self.words[end]) in LEGAL_FORMS | LETTERS:
            last += 1
        written = (known for wording, known in entries if self._is_written(start, end, wording))
        fitting = (known for known in written if self._fits(known, first, start, last))
        candidates = tuple(dict.fromkeys(fitting))
        return _Match(first, last, candidates) if candidates else None

    def _is_written(self, start: int, end: int, wording: str) -> bool:
        """Will, Apple and WHO are common words too, so those need their capitals."""
        own = "".join(filter(str.isalnum, "".join(self.words[start:end])))
        wanted = "".join(filter(str.isalnum, wording))
        if "," in self.words[start:end] and "," not in wording:
            return plain(self.words[end - 1]) in LEGAL_FORMS
        if not all(map(is_a_common_word, _key(wording))):
            return True
        if start in self._name_at and not wording.isupper():
            return True
        is_a_noun = (self.document.tags or [])[end - 1].startswith(("NN", "CD", "POS"))
        is_alike = own == wanted or (wording.islower() and own.lower() == wanted)
        return is_alike and (is_a_noun or wording.isupper()) and self._labels.get(end) != "DATE"

    def _fits(self, known: KnownName, first: int, start: int, last: int) -> bool:
        """Titles stand from `first` to `start`."""
        words, is_a_person = self.words, known.type == "person"
        if self.are_one_name(first, first - 1):  # Acme CEO Bob Marsh, but not Romney Marsh
            role = first - 1 - (words[first - 1] == "of" and not is_a_person)
            is_a_holder = _may_be_a_person(known) and (first < start or is_a_role(words[role]))
            if not (is_a_holder or (role < first - 1 and is_a_role(words[role]))):
                return False
        if self.are_one_name(last - 1, last):  # Acme President, but not Bob King
            is_of_a_holder = is_an_office(words[last]) or words[last] == "CEO"
            if not (is_of_a_holder and known.type in ("organization", "place")):
                return False
        if first < start:
            by_title = form_of((*words[first:last],)).gender_by_title
            return _may_be_a_person(known) and {by_title, gender_of_known(known)} != {MALE, FEMALE}
        follows_in = start > 0 and self.document.lowered[start - 1] in ("in", "into", "across")
        is_a_place = follows_in and last == start + 1 and self._labels.get(last) in _A_PLACE
        return not (is_a_person and is_a_place)
