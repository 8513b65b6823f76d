"""Whether the words that spell a known name are that name, and the whole of one."""

import re
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from numpy.typing import NDArray

from coref_lib.documents.document import Document, KnownName
from coref_lib.documents.offsets import OffsetMap
from coref_lib.mentions.lexicon import (
    LEGAL_FORMS,
    PARTICLES,
    gender_of_name,
    senses_of,
    singular_of,
)
from coref_lib.mentions.titles import TITLES, is_a_role, is_an_office
from coref_lib.mentions.vocabulary import FEMALE, MALE
from coref_lib.mentions.word_classes import is_a_common_word, listed_words
from coref_lib.names.forms import GENERATIONS, LETTERS, folded, form_of, gender_of_known, plain

Key = tuple[str, ...]
Candidates = tuple[KnownName, ...]  # whom a name may mean
_PIECE = re.compile(r"\w+|[^\w\s'’,‐-―-]")
_BEFORE_A_PLACE = "in", "into", "across", "to", "from"


class Entry(NamedTuple):
    wording: str
    known: KnownName


class Match(NamedTuple):
    start: int
    end: int
    candidates: Candidates


@lru_cache(maxsize=1 << 16)
def key_of(wording: str) -> Key:
    """The same however a text is cut into words."""
    return tuple(_PIECE.findall(folded(wording).replace(".", "")))


def may_be_a_person(known: KnownName) -> bool:
    return known.type in ("person", "animal", None)


class Surroundings:
    def __init__(self, document: Document, found: NDArray[Any]) -> None:
        self.document, self.words, self._tags = document, document.words, document.tags or []
        bounds = zip(found["start"].tolist(), found["end"].tolist(), strict=True)
        self._name_at = {word: own for own in bounds for word in range(*own)}
        self._labels = {end: label for label, _, end in document.names or ()}

    @cached_property
    def _offsets(self) -> OffsetMap:
        return OffsetMap(self.document)

    def are_one_name(self, first: int, second: int) -> bool:
        return first in self._name_at and self._name_at[first] == self._name_at.get(second)

    def match(self, start: int, end: int, entries: list[Entry]) -> Match | None:
        """It takes in titles and a legal form."""
        first, last = start, end
        while self.are_one_name(first, first - 1) and plain(self.words[first - 1]) in TITLES:
            first -= 1
        if self.are_one_name(end - 1, end) and plain(self.words[end]) in LEGAL_FORMS | LETTERS:
            last += 1
        written = (entry.known for entry in entries if self._is_written(start, end, entry))
        fitting = (known for known in written if self._fits(known, first, start, last))
        candidates = tuple(dict.fromkeys(fitting))
        return Match(first, last, candidates) if candidates else None

    def _is_written(self, start: int, end: int, entry: Entry) -> bool:
        """Will, Apple and WHO are common words too, so those need their capitals."""
        wording, words = entry.wording, self.words[start:end]
        if "," in words and "," not in wording:
            return plain(words[-1]) in LEGAL_FORMS
        if not all(map(is_a_common_word, key_of(wording))):
            return True
        if start in self._name_at and not wording.isupper():
            return True
        if self._is_a_full_name(entry.known, start, end):
            return not self._tags[start].startswith(("MD", "VB"))
        own, wanted = ("".join(filter(str.isalnum, it)) for it in ("".join(words), wording))
        is_a_noun = self._tags[end - 1].startswith(("NN", "CD", "POS"))
        is_alike = own == wanted or (wording.islower() and own.lower() == wanted)
        return is_alike and (is_a_noun or wording.isupper()) and self._labels.get(end) != "DATE"

    def _is_a_full_name(self, known: KnownName, start: int, end: int) -> bool:
        has_a_first_name = bool(gender_of_name(self.document.lowered[start]))
        return end - start > 1 and may_be_a_person(known) and has_a_first_name

    def _fits(self, known: KnownName, first: int, start: int, last: int) -> bool:
        """Titles stand from `first` to `start`."""
        if not (self._may_open(known, first, start, last) and self._may_end(known, start, last)):
            return False
        if first < start:
            by_title = form_of((*self.words[first:last],)).gender_by_title
            return may_be_a_person(known) and {by_title, gender_of_known(known)} != {MALE, FEMALE}
        forms = plain(self.words[last - 1]), plain(known.name.split()[-1])
        if LEGAL_FORMS.issuperset(forms) and forms[0][0] != forms[1][0]:  # its GmbH is not its Ltd
            return any(plain(alias).endswith(forms[0]) for alias in known.aliases)
        form = self.document.lowered[start]
        is_a_place = senses_of(form)[0] in ("location", "object") and form not in listed_words()
        is_placed = start > 0 and self.document.lowered[start - 1] in _BEFORE_A_PLACE
        return not (known.type == "person" and last == start + 1 and is_a_place and is_placed)

    def _may_open(self, known: KnownName, first: int, start: int, last: int) -> bool:
        """As in "Acme CEO Marsh" and "Head of Acme", but not in "Romney Marsh"."""
        if not self.are_one_name(first, first - 1):
            return True
        before = self.words[first - 1]
        if before == "of":
            return is_a_role(self.words[first - 2]) or self._is_a_full_name(known, start, last)
        if may_be_a_person(known) and (first < start or is_a_role(before) or before == "CEO"):
            return True
        may_be_more = gender_of_name(before.lower()) or before in PARTICLES or not plain(before)[1:]
        return self._is_a_full_name(known, start, last) and not may_be_more

    def _may_end(self, known: KnownName, start: int, last: int) -> bool:
        """As in "Acme President" and "Ann Lee Resigns", but not in "Bob King" or "Zap 2 Pro"."""
        if last == len(self.words) or not (
            self.are_one_name(last - 1, last) or self._goes_on(last)
        ):
            return True
        after = self.words[last]
        if is_an_office(after) or after == "CEO":
            return known.type in ("organization", "place")
        if last - start < 2:
            return False
        form = after.lower()
        is_common = is_a_common_word(form) or is_a_common_word(form.removesuffix("s"))
        is_no_noun = is_common and not senses_of(singular_of(form))[0] and form not in GENERATIONS
        gap = slice(self._offsets.plain_ends[last - 1], self._offsets.plain_starts[last])
        return "\n" in self._offsets.plain[gap] or (is_no_noun and known.type == "person")

    def _goes_on(self, word: int) -> bool:
        """A name that was found ends at its number."""
        sentence_of, is_proper = self.document.sentence_of, self._tags[word].startswith("NNP")
        is_next = sentence_of[word] == sentence_of[word - 1] and self.words[word - 1].isdigit()
        return is_next and is_proper and self._labels.get(word + 1) != "DATE"
