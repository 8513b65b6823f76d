"""Finding names in the words themselves, since a parser cuts some and a model misses others."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.document import Document
from coref_lib.mentions.attributes import FINE_TYPES
from coref_lib.mentions.columns import NONE, Text
from coref_lib.mentions.head_words import numbered
from coref_lib.mentions.lexicon import EPITHETS, PARTICLES
from coref_lib.mentions.titles import TITLES
from coref_lib.mentions.vocabulary import (
    CAPITALISED,
    LOWER,
    NUMBER,
    SYMBOL,
    UPPER,
    Table,
    number_of,
)
from coref_lib.names.forms import plain
from coref_lib.runtime.arrays import Integers, Mask
from coref_lib.runtime.kernels import bincount, kernel, kernel_inner

OCCURRENCE = np.dtype(
    [
        (name, np.int32)
        for name in (
            *("start", "end"),
            "is_person",  # by the parser
            "is_paired",  # with the one before it, by "and" or "or"
            "defines",  # a term, as in: Acme Ltd (the "Supplier")
        )
    ]
)
_PERSON, _DATE, _TIME = map(number_of, ("PERSON", "DATE", "TIME"))
_AND, _OR, _THE = map(number_of, ("and", "or", "the"))
_CLOSING_MARKS = tuple(map(number_of, ('"', "”", "'", "''")))
_A_STANDING_TITLE = 20  # uses, with which "the Captain" is as good as a name
_NO_PRONOUN = FINE_TYPES.index("other")


def _describe(word: str) -> dict[str, int]:
    form = plain(word)
    return {
        "is_title": form in TITLES,
        "is_no_name_alone": form in TITLES or form.removesuffix("s") in TITLES or len(form) == 1,
        "is_abbreviated": word.endswith(".") and (form in TITLES or len(form) == 1),
        "is_particle": word in PARTICLES,
        "joins_things": word in ("of", "for", "&"),
        "is_epithet": form in EPITHETS,
    }


_PARTS = Table(_describe)


def find_names(document: Document, text: Text) -> NDArray[Any]:
    """In the order of the text. Dates are left out, since one Monday is not the next."""
    places = _worth_a_look(text.words)
    parts = np.zeros(len(document.words), _PARTS.dtype)
    parts[places] = _PARTS.rows(map(document.words.__getitem__, places.tolist()))
    return _runs(text, parts)


@kernel
def _worth_a_look(words: NDArray[Any]) -> Integers:
    """Capitals, and what stands after one and shortly before the next."""
    places, count = np.empty(len(words), np.int64), 0
    for word in range(len(words)):
        is_wanted = _is_capital(words, word)
        if not is_wanted and _is_capital(words, word - 1):
            is_wanted = _is_capital(words, word + 1) or _is_capital(words, word + 2)
        places[count], count = word, count + is_wanted
    return places[:count]


@kernel_inner
def _is_capital(words: NDArray[Any], word: int) -> bool:
    return 0 <= word < len(words) and words[word].shape in (CAPITALISED, UPPER)


@kernel_inner
def _ends_a_term(text: Text, word: int) -> bool:
    """As the last word does in: (the "Supplier")."""
    if not (_is_capital(text.words, word) and word + 2 < len(text.tags)):
        return False
    return text.tags[word + 2].bracket < 0 and text.words[word + 1].form in _CLOSING_MARKS


@kernel
def _name_words(text: Text, parts: NDArray[Any], forms: Integers) -> Mask:
    """A tagger's slips are outvoted by the same word elsewhere."""
    words, count = text.words, len(text.words)
    inside, balance = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for word in range(count):
        if words[word].shape == LOWER:
            balance[forms[word]] -= 1
        elif text.tags[word].is_proper:
            balance[forms[word]] += 1
            inside[forms[word]] += word > 0 and not text.tags[word - 1].is_punctuation
        if _ends_a_term(text, word):
            inside[forms[word]] = balance[forms[word]] = count
    found = np.zeros(count, np.bool_)
    for word in range(count):
        it, form = words[word], forms[word]
        if not _is_capital(words, word) or parts[word].is_epithet:
            continue
        if parts[word].is_title:
            found[word] = text.tags[word].is_noun or parts[word].is_abbreviated
        elif text.tags[word].is_proper:
            found[word] = inside[form] > 0 or balance[form] > 0 or it.name_gender != 0
        else:
            found[word] = inside[form] > 0 and balance[form] > 1 and it.pronoun == _NO_PRONOUN
    return found


@kernel_inner
def _next_word(text: Text, parts: NDArray[Any], are_names: Mask, start: int, last: int) -> int:
    """Of the name that has come as far as `last`."""
    word, count = last + 1, len(are_names)
    if word < count and parts[word].is_particle:
        word += 1
    elif word < count and parts[word].joins_things and text.places[last].name_type != _PERSON:
        if parts[start].is_title:
            return NONE
        word += 1 + (word + 1 < count and text.words[word + 1].form == _THE)
    if word >= count or not are_names[word]:
        return NONE
    if text.places[word].sentence != text.places[last].sentence and not parts[last].is_abbreviated:
        return NONE
    opens_another = word + 1 < count and are_names[word + 1] and not parts[last].is_title
    return NONE if parts[word].is_title and opens_another else word


@kernel
def _runs(text: Text, parts: NDArray[Any]) -> NDArray[Any]:
    forms = numbered(text.words["form"].astype(np.int64))
    are_names, uses = _name_words(text, parts, forms), bincount(forms)
    found, count, word = np.zeros(len(are_names), OCCURRENCE), 0, 0
    while word < len(are_names):
        if not are_names[word]:
            word += 1
            continue
        start = last = following = word
        while following != NONE:
            last = following
            following = _next_word(text, parts, are_names, start, last)
        word, type = last + 1, text.places[last].name_type
        is_no_name = start == last and parts[start].is_no_name_alone
        if is_no_name and parts[start].is_title and text.words[max(start - 1, 0)].form == _THE:
            is_no_name, type = uses[forms[start]] < _A_STANDING_TITLE, 0
        if type in (_DATE, _TIME) or is_no_name:
            continue
        if type != _PERSON and word < len(are_names) and text.words[word].shape == NUMBER:
            word += text.places[word].sentence == text.places[last].sentence  # Figure 2
        it, before = found[count], found[count - 1].end if count else NONE
        it.start, it.end, it.is_person = start, word, type == _PERSON
        it.defines = _ends_a_term(text, last) and text.words[start - 1].shape == SYMBOL
        if count:
            it.is_paired = before == start - 1 and text.words[before].form in (_AND, _OR)
        count += 1
    return found[:count]
