"""Whether an entity's name may stand for a pronoun. These rules hold however sure a model is."""

import re
from collections.abc import Set

from coref_lib.documents.document import Document
from coref_lib.entities.cast import Cast
from coref_lib.entities.name_spans import Name
from coref_lib.mentions import lexicon

_ANY = frozenset(["he", "she", "it"])
OF_CLASS = {"male": {"he"}, "female": {"she"}, "person": {"he", "she"}}
_FIRST_FEW = 3  # mentions, beside which pronouns are stated
_STATED = re.compile(r"(?i)[ ,]*[(\[]?(?:pronouns: )?((?:he|she|they)(?: ?/ ?\w+)+)")


def families_for(cast: Cast, entity: int, name: Name) -> Set[str]:
    """Those of he, she, it and they that agree with this name of the entity."""
    document, tags = cast.document, cast.document.tags or []
    if name.is_group:
        return {"they"} if _is_whole_group(document, name) else set()
    if tags[name.head] in ("NNS", "NNPS") or tags[name.end - 1] == "NNPS":
        as_one = {"it"} if name.kind == "name" else set()
        return as_one if _is_in_a_group(document, name) else {"they", *as_one}
    if stated := _stated(cast, entity, name):
        return stated - {"they"}  # whose verb would not fit a name
    families = _of_singular(document, name, cast.types[entity])
    return families - _rarer_gender(cast, entity) if {"he", "she"} <= families else families


def _of_singular(document: Document, name: Name, type: str) -> Set[str]:
    words = [word.lower() for word in document.words[name.start : name.end]]
    if name.kind == "noun":
        word_class = lexicon.noun_class(words[name.head - name.start], False)
        by_type = {"animal": _ANY, "person": OF_CLASS["person"]}.get(type, {"it"})
        return OF_CLASS.get(word_class or "", by_type)
    if type not in ("person", "animal") or (document.tags or [])[name.end - 1] == "POS":
        return {"it"}
    return OF_CLASS.get(lexicon.name_gender(words) or "", _ANY)


def _rarer_gender(cast: Cast, entity: int) -> set[str]:
    """Where an entity has both, one of them is someone else's."""
    he, she = (cast.members.pronoun_uses[entity, family] for family in ("he", "she"))
    return {family for family, own, other in (("he", he, she), ("she", she, he)) if own <= other}


def _stated(cast: Cast, entity: int, name: Name) -> set[str]:
    """As in "Sam (she/they)"."""
    members, placed = cast.members, cast.placed
    firsts = (members.spans[m].end - 1 for m in members.of_entity[entity][:_FIRST_FEW])
    for last in (name.end - 1, cast.namings[entity].name.end - 1, *firsts):
        if match := _STATED.match(placed.plain, placed.plain_ends.item(last)):
            forms = re.findall(r"\w+", match[1].lower())
            return {lexicon.PRONOUNS.get(form, "they") for form in forms}
    return set()


def _is_whole_group(document: Document, name: Name) -> bool:
    """Not the end of a longer list, nor a choice among its members."""
    tags, words = document.tags or [], document.words[name.start : name.end]
    before = tags[max(name.start - 2, 0) : name.start]
    continues = len(before) == 2 and before[1] in (",", "CC") and before[0].startswith("NNP")
    is_joined = "and" in words and "or" not in words
    return is_joined and not continues and not _is_in_a_group(document, name)


def _is_in_a_group(document: Document, name: Name) -> bool:
    """By the parse, or by an "and" and a noun on either side, which a parse can miss."""
    tags, heads, relations = document.tags or [], document.heads, document.relations
    sides = tags[max(name.start - 5, 0) : name.start][::-1], tags[name.end : name.end + 5]
    for side in sides:
        first, second, *_ = *(tag for tag in side if tag not in ("DT", "PRP$", "JJ")), "", ""
        if first == "CC" and second.startswith("NN"):
            return True
    if not (heads and relations):
        return False
    nearby = range(name.end, min(name.end + 12, len(heads)))
    has_more = any(heads[word] == name.head and relations[word] == "conj" for word in nearby)
    return has_more or relations[name.head] == "conj"
