"""A name as a list of people and things has it: without an article, a possessive or titles."""

from coref_lib.entities.entities import Entities
from coref_lib.entities.name_spans import Name, may_be_a_name
from coref_lib.mentions import lexicon
from coref_lib.mentions.lexicon import PARTICLES
from coref_lib.mentions.titles import TITLES, is_a_role, is_an_office

_OF_CODE = frozenset("{}[]<>|=_`@")
_MARKS = frozenset(["'s", "’s", "'", "’", '"', "“", "”", "‘", ","])
_AROUND = _MARKS | {"the", "a", "an", "-"}


def looks_like_a_name(text: str) -> bool:
    """In technical text the parser also takes identifiers and symbols for names."""
    return not text.islower() and any(map(str.isalpha, text)) and _OF_CODE.isdisjoint(text)


def is_a_title(form: str) -> bool:
    return form.rstrip(".") in TITLES and form not in ("don", "earl")


def clean_name(entities: Entities, name: Name, type: str) -> str:
    """Empty if no name is left."""
    if name.kind != "name" or name.is_group or type == "time":
        return ""
    words, forms, offsets = entities.document.words, entities.document.lowered, entities.offsets
    start, last = name.start, name.end - 1
    while start < last and (
        forms[start] in _AROUND or (words[start].islower() and words[start] not in PARTICLES)
    ):
        start += 1
    while start < last and forms[last] in _AROUND:
        last -= 1
    if type == "person" and entities.members.parts_of_speech is None:
        start = _past_titles(words, start, last)
        if start == last and is_a_title(forms[last]) and not is_a_title(forms[start - 1]):
            return ""  # the King, unlike Mr King
        if is_an_office(words[last]) and not lexicon.name_gender(forms[start:last]):
            return ""  # the US President, unlike John Major
    if offsets.prose and offsets.prose.has_code(*offsets.plain_bounds(start, last + 1)):
        return ""
    text = " ".join(offsets.reading(start, last + 1).partition("(")[0].split())
    return text if looks_like_a_name(text) and text.lower() not in _AROUND else ""


def _past_titles(words: list[str], start: int, last: int) -> int:
    """Where a person's own name starts, as in "Hero Pilot Ann Lee" and "US Senator Kennedy"."""
    if start == last:
        return start
    before = [word.lower() for word in words[start : last - 1]]
    if is_an_office(words[last - 1]) and not lexicon.name_gender(before):
        return last
    roles = (w for w in range(start, last - 1) if is_a_role(words[w]) or words[w] in _MARKS)
    start = max(roles, default=start - 1) + 1
    while start < last and (words[start] == "of" or is_a_title(words[start].lower())):
        start += 1
    for word in range(start, last):
        if lexicon.gender_of_name(words[word].lower()):
            return word
        is_an_acronym = words[word].isupper() and words[word][1:].isalpha()
        if may_be_a_name(words[word]) and not is_an_acronym:
            break
    return start
