"""Keeping a sentence from naming an entity twice."""

import re
from bisect import bisect_left
from collections import defaultdict

from coref_lib.documents.document import Document
from coref_lib.documents.offsets import OffsetMap
from coref_lib.entities.entities import Entities
from coref_lib.entities.rewriting.sources import NameSource
from coref_lib.mentions import lexicon
from coref_lib.runtime.arrays import Mask

_MAY_BE_A_TITLE = re.compile(r"\b[A-Z][a-z]{0,3} ?\.$")
_OTHER_GENDER = {"he": "female", "she": "male"}


class Repetitions:
    """Is told of each replacement, in the order of the text."""

    def __init__(self, entities: Entities, are_quoted: Mask) -> None:
        self._entities, self._sentence_of = entities, _sentences_as_read(entities.offsets)
        self._firsts = _first_pronouns(entities, self._sentence_of, are_quoted)
        self._genders: dict[int, defaultdict[str, set[str]]] = {}

    def would_repeat(self, member: int, source: NameSource) -> bool:
        """By the sentence's words too, since the model may have missed a link."""
        word = self._entities.members.heads[member]
        family = lexicon.PRONOUNS[self._entities.document.lowered[word]]
        others = {_OTHER_GENDER.get(family)}  # "She married Pierre Curie" has not named her
        uses = (self._genders_near(word)[noun] - others for noun in source.nouns)
        return member not in self._firsts or any(uses)

    def add(self, member: int, source: NameSource) -> None:
        for noun in source.nouns:
            self._genders_near(self._entities.members.heads[member])[noun].add("")

    def _genders_near(self, word: int) -> defaultdict[str, set[str]]:
        if (number := self._sentence_of[word]) not in self._genders:
            words = range(*(bisect_left(self._sentence_of, n) for n in (number, number + 1)))
            self._genders[number] = _genders_of_nouns(self._entities.document, words)
        return self._genders[number]


def _sentences_as_read(offsets: OffsetMap) -> list[int]:
    """Each word's. The parser also ends one in "Yahoo! said", "Insp. Ray" and before a list."""
    words, tags = offsets.document.words, offsets.document.tags or []
    numbers, number = [], 0
    for start, end in offsets.document.sentences:
        before = " ".join(words[max(start - 2, 0) : start])
        is_after_a_title = tags[start] == "NNP" and _MAY_BE_A_TITLE.search(before)
        number += not (is_after_a_title or (words[start].islower() and before[-1:] not in ".?"))
        numbers += [number] * (end - start)
    return numbers


def _first_pronouns(
    entities: Entities, sentence_of: list[int], are_quoted: Mask
) -> set[int | None]:
    """Each entity's first mention in a sentence, unless a name or a subject there says who it is.

    After a pronoun of its own entity, a name reads as someone else's: "He took Tom's hat".
    """
    members, relations = entities.members, entities.document.relations
    firsts: dict[tuple[int, int], int | None] = {}
    for member, (head, kind) in enumerate(zip(members.heads, members.kinds, strict=True)):
        place = sentence_of[head], members.entities.item(member)
        is_a_subject = not relations or relations[head].startswith("nsubj")
        if kind == "name" or (kind == "noun" and is_a_subject):
            firsts[place] = None
        elif not are_quoted[head]:
            firsts.setdefault(place, member)
    return {*firsts.values()}


def _genders_of_nouns(document: Document, words: range) -> defaultdict[str, set[str]]:
    """By noun, what the title or first name before each use says. Or else ""."""
    genders, gender, tags = defaultdict(set), "", document.tags or []
    for word in words:
        form, is_capitalised = document.lowered[word], document.words[word][:1].isupper()
        if tags[word].startswith("NN") or is_capitalised:
            genders[form].add(gender)
        gender = (gender or lexicon.gender_of_name(form) or "") if tags[word] == "NNP" else ""
    return genders
