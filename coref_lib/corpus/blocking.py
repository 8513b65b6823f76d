"""The keys under which summaries meet."""

import re
from functools import lru_cache
from typing import NamedTuple

import regex

from coref_lib.entities.summaries import Summary
from coref_lib.mentions.lexicon import LEGAL_FORMS
from coref_lib.names.forms import GENERATIONS, SMALL_WORDS, folded

_UNSPELT = re.compile("[.'’]")
_WORD = regex.compile(r"[\w+#]+")  # in `re`, the vowels of Hindi are no part of a word
_COUNTRIES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["us", "usa", "america", "united states of america"], ("united", "states")),
    **dict.fromkeys(["uk", "britain", "great britain"], ("united", "kingdom")),
}


class Spelling(NamedTuple):
    words: tuple[str, ...]  # without case, accents, punctuation or a legal form
    middle: str = ""  # the initials of a person's middle names, which are not among the words
    generation: str = ""

    @property
    def key(self) -> str:
        return " ".join(self.words)


@lru_cache(maxsize=1 << 16)
def spelling_of(name: str, is_a_person: bool) -> Spelling:
    words = _WORD.findall(_UNSPELT.sub("", folded(name))) or [name]
    if not is_a_person:
        has_a_legal_form = words[-1] in LEGAL_FORMS and words[-2:-1] not in ([], ["and"])
        own = tuple(words[: len(words) - has_a_legal_form])
        return Spelling(_COUNTRIES.get(" ".join(own), own))
    generation = GENERATIONS[words.pop()] if len(words) > 2 and words[-1] in GENERATIONS else ""
    if len(words) == 3 and len(words[0]) == 1 < len(words[1]):  # W. Mark Felt
        del words[0]
    if len(words) < 3 or not SMALL_WORDS.isdisjoint(words):
        return Spelling(tuple(words), "", generation)
    return Spelling((words[0], words[-1]), "".join(w[0] for w in words[1:-1]), generation)


def spelt(summary: Summary) -> Spelling:
    return spelling_of(summary.name, summary.type == "person")


def is_full(summary: Summary) -> bool:
    """A name of one word may be short for another, unless the user's table has it."""
    return bool(summary.known) or len(spelt(summary).words) > 1


def initials_of(summary: Summary) -> str:
    return _initials(spelt(summary).words)


@lru_cache(maxsize=1 << 16)
def _initials(words: tuple[str, ...]) -> str:
    return "".join(word[0] for word in words if word not in SMALL_WORDS)


def short_keys(summary: Summary) -> set[str]:
    """The single words for which a full name may stand."""
    words, is_a_person = spelt(summary).words, summary.type == "person"
    aliases = (spelling_of(alias, is_a_person).words for alias in summary.aliases)
    usual = {words[0], words[-1]} | (set() if is_a_person else {initials_of(summary)})
    return usual | {alias[0] for alias in aliases if len(alias) == 1}
