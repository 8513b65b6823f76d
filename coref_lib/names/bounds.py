"""Where a name begins and ends, when no mention of a model's shows it."""

import re
from collections.abc import Iterable, Iterator, Set
from functools import cached_property
from itertools import groupby
from typing import Any

from numpy.typing import NDArray

from coref_lib.documents.document import Document, Span
from coref_lib.mentions.lexicon import LEGAL_FORMS, gender_of_name, senses_of
from coref_lib.mentions.titles import TITLES
from coref_lib.mentions.word_classes import is_a_common_word
from coref_lib.names.forms import GENERATIONS, LETTERS, plain

_SUFFIXES = {*LEGAL_FORMS, *GENERATIONS, *LETTERS}
_NUMERAL = re.compile("I{2,3}|I?[VX]I{0,3}")


class LoneNames:
    def __init__(self, document: Document, occurrences: NDArray[Any]) -> None:
        self._document, self._rows = document, occurrences.tolist()
        self._words, self._tags = [*document.words, "", ""], [*(document.tags or ()), ""]
        self._labels = {end: (label, start) for label, start, end in document.names or ()}
        self._headlines: dict[int, bool] = {}

    def of(self, names: Iterable[Span], heads: Set[int]) -> Iterator[tuple[Span, Span]]:
        """Each mention, with the name in it. `heads` are those of the chains' mentions."""
        for name in names:
            in_a_headline = self._is_in_a_headline(name.start)
            for own in self._without_common_words(name) if in_a_headline else [self._whole(name)]:
                if _has_a_name(self._words[own.start : own.end]):
                    yield Span(own.start, self._regions.get(own.end, own.end)), own
        for word in (*self._places_in_names(), *self._acronyms()):
            if word not in heads:
                yield Span(word, word + 1), Span(word, word + 1)

    def _is_in_a_headline(self, word: int) -> bool:
        if (sentence := self._document.sentence_of[word]) not in self._headlines:
            own = range(*self._document.sentences[sentence])
            content = [self._words[w] for w in own if self._tags[w][0] in "NVJR"]
            self._headlines[sentence] = len(content) > 2 and not any(map(str.islower, content))
        return self._headlines[sentence]

    @cached_property
    def _in_prose(self) -> set[str]:
        own = (row for row in self._rows if not self._is_in_a_headline(row[0]))
        return {word for row in own for word in self._document.lowered[row[0] : row[1]]}

    def _without_common_words(self, name: Span) -> Iterator[Span]:
        """In "Lee Resigns As Mayor" capitals say nothing, so those must be names elsewhere."""

        def is_of_a_name(word: int) -> bool:
            form = self._document.lowered[word]
            return form in self._in_prose or not is_a_common_word(form)

        for is_a_name, run in groupby(range(name.start, name.end), is_of_a_name):
            if is_a_name and (capitals := [w for w in run if self._words[w][0].isupper()]):
                yield Span(capitals[0], capitals[-1] + 1)

    def _whole(self, name: Span) -> Span:
        """The tagger may have left out the New of New York, or the II of World War II."""
        start, end, _ = name
        end -= self._words[end - 1][0].isdigit() and self._labels.get(end - 1) == (
            "GPE",
            start,
        )  # a score
        _, labelled = self._labels.get(end, ("", start))
        if labelled < start and all(map(str.istitle, self._words[labelled:start])):
            start = labelled
        return Span(start, end + bool(_NUMERAL.fullmatch(self._words[end])))

    @cached_property
    def _regions(self) -> dict[int, int]:
        """From the end of a town to that of its state, as in "Salem, Oregon". A list has more."""
        places = {start: end for end, (label, start) in self._labels.items() if label == "GPE"}
        commas = (end for end in places.values() if self._words[end] == ",")
        pairs = {end: places[end + 1] for end in commas if end + 1 in places}
        middles = pairs.keys() & pairs.values()
        return {
            town: region
            for town, region in pairs.items()
            if middles.isdisjoint((town, region))
            and {"and", "or"}.isdisjoint(self._words[region : region + 2])
        }

    def _places_in_names(self) -> Iterator[int]:
        """As in "Leeds City Council" and "the University of Leeds". Kansas City is not Kansas."""
        for start, end, is_person, _, _ in self._rows:
            if end - start < 2 or is_person or self._labels.get(end) == ("GPE", start):
                continue
            for word in (start, end - 1) if self._words[end - 2] == "of" else (start,):
                form = self._document.lowered[word]
                is_a_place = senses_of(form)[0] == "location" and not gender_of_name(form)
                if is_a_place and not is_a_common_word(form):
                    yield word

    def _acronyms(self) -> Iterator[int]:
        """Those that the tagger takes for pronouns, as in "the WHO"."""
        words = self._words
        for word in (at for at, tag in enumerate(self._tags) if tag in ("WP", "PRP")):
            if words[word - 1] in ("the", "The") and words[word][1:].isupper():
                yield word


def _has_a_name(words: list[str]) -> bool:
    """Unlike the "Inc." that a comma parts from its firm, or the "King Jr." of a longer name."""
    *before, last = map(plain, words)
    return last not in _SUFFIXES or not TITLES.keys() >= {*before}
