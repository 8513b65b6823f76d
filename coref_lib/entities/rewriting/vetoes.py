"""Names that do not agree with a pronoun, and links that the syntax speaks against.

These rules hold however sure a model is.
"""

import re
from bisect import bisect_right
from collections.abc import Set

from coref_lib.documents.document import Document
from coref_lib.entities.entities import Entities
from coref_lib.entities.name_spans import Name, may_be_a_name
from coref_lib.mentions import lexicon
from coref_lib.mentions.lexicon import PARTICLES
from coref_lib.mentions.titles import is_an_office

_ANY = frozenset(["he", "she", "it"])
OF_CLASS = {"male": {"he"}, "female": {"she"}, "person": {"he", "she"}}
_A_HABIT = 3  # uses of they
_FIRST_FEW = 3  # mentions, beside which pronouns are stated
_STATED = re.compile(r"(?i)[ ,]*[(\[]?(?:pronouns: )?((?:he|she|they)(?: ?/ ?\w+)+)")
_OBJECTS = "obj", "iobj", "obl"
_DEEPEST = 8  # arcs from a pronoun up to its clause's verb
_FURTHEST = 60  # words


def families_for(entities: Entities, entity: int, name: Name) -> Set[str]:
    """Those of he, she, it and they that agree with this name of the entity."""
    document, tags = entities.document, entities.document.tags or []
    if name.is_group:
        return {"they"}
    if (known := entities.known[entity]) and known.pronouns and name.kind == "name":
        return {*known.pronouns}
    if tags[name.head] in ("NNS", "NNPS") or tags[name.end - 1] == "NNPS":
        as_one = {"it"} if name.kind == "name" else set()
        return as_one if _is_in_a_group(document, name) else {"they", *as_one}
    if stated := _stated(entities, entity, name):
        return stated
    if _goes_by_they(entities, entity, name):
        return {"they"}
    return _of_singular(entities, entity, name)


def _goes_by_they(entities: Entities, entity: int, name: Name) -> bool:
    """One stray link is a mistake, but several, and no he or she, are a person's pronouns."""
    uses, words = entities.members.pronoun_uses, entities.document.lowered
    is_a_person = name.kind == "name" and entities.types[entity] == "person"
    is_only = uses[entity, "they"] >= _A_HABIT and not (uses[entity, "he"] or uses[entity, "she"])
    return is_a_person and is_only and words[name.start] != "the"


def _of_singular(entities: Entities, entity: int, name: Name) -> Set[str]:
    document, type = entities.document, entities.types[entity]
    words, usual = (document.lowered[n.start : n.end] for n in (name, entities.namings[entity][1]))
    if name.kind == "noun":
        word_class = lexicon.noun_class(words[name.head - name.start], False)
        by_type = {"animal": _ANY, "person": OF_CLASS["person"]}.get(type, {"it"})
        return OF_CLASS.get(word_class or "", by_type)
    if type not in ("person", "animal") or (document.tags or [])[name.end - 1] == "POS":
        return {"it", "they"} if type == "organization" else {"it"}
    return OF_CLASS.get(_gender_of(usual if words == usual[-1:] else words) or "", _ANY)


def _stated(entities: Entities, entity: int, name: Name) -> set[str]:
    """As in "Sam (she/they)"."""
    members, offsets = entities.members, entities.offsets
    firsts = (members.spans[m].end - 1 for m in members.of_entity[entity][:_FIRST_FEW])
    for last in (name.end - 1, entities.namings[entity].name.end - 1, *firsts):
        if match := _STATED.match(offsets.plain, offsets.plain_ends.item(last)):
            forms = re.findall(r"\w+", match[1].lower())
            return {lexicon.PRONOUNS.get(form, "they") for form in forms}
    return set()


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


def under_anothers_heading(entities: Entities) -> set[int]:
    """The members below a heading that is a name, until their own entity is named there.

    The models take such a heading for no mention, and link past it to the section before.
    """
    starts = [heading.word for heading in entities.headings if _is_a_name(heading.text.split())]
    members, found = entities.members, set[int]()
    for own, (_, name) in zip(members.of_entity, entities.namings, strict=True) if starts else ():
        named_in = bisect_right(starts, members.heads[own.start])
        for member in own:
            section = bisect_right(starts, members.heads[member])
            if members.kinds[member] in ("name", name.kind):
                named_in = section
            elif section != named_in:
                found.add(member)
    return found


def _is_a_name(words: list[str]) -> bool:
    """Unlike "Early Life" and "Back in Paris"."""
    return any(map(may_be_a_name, words)) and not any(w.islower() for w in {*words} - PARTICLES)


def is_suspect(entities: Entities, member: int, family: str, name: Name) -> bool:
    """`member` is a pronoun of that family, and `name` is what it would be given."""
    if not (entities.document.heads and entities.document.relations):
        return False
    known = entities.known[entities.members.entities.item(member)]
    if known and family == "they" and "they" in known.pronouns and _has_company(entities, member):
        return True
    return _may_look_ahead(entities, member, family) or (
        family in ("he", "she") and _has_a_nearer_competitor(entities, member, family, name)
    )


def _has_company(entities: Entities, member: int) -> bool:
    """Then one person's they may mean both: "Alex met the coach. They talked"."""
    document, members, word = entities.document, entities.members, entities.members.heads[member]
    first, tags = members.of_entity[members.entities[member]].start, document.tags or []
    own = {w for span in members.spans[first:member][-_FIRST_FEW:] for w in range(*span[:2])}
    since = document.sentence_starts[max(document.sentence_of[word] - 1, 0)]
    others = (w for w in range(since, word) if w not in own)
    return any(tags[w] in ("NNP", "PRP") or _families(document, w) for w in others)


def _may_look_ahead(entities: Entities, member: int, family: str) -> bool:
    """It stands before a subject that it could mean: "In her first speech, Joan Tully asked"."""
    document, members, word = entities.document, entities.members, entities.members.heads[member]
    heads, relations, tags = document.heads or [], document.relations or [], document.tags or []
    verbs, above = set(), word
    for _ in range(_DEEPEST):
        if relations[above].startswith(("advcl", "obl")):
            verbs.add(heads[above])
        if (above := heads[above]) < 0:
            break
    last = members.of_entity[members.entities[member]].stop
    own = members.heads[member : min(member + 4, last)]
    for subject in range(word + 1, min(max(verbs, default=0), word + _FURTHEST)):
        if heads[subject] in verbs and relations[subject].startswith("nsubj"):
            fitting = _families(document, subject) or (
                {"he", "she", "it"} if tags[subject] == "NNP" else {"it"}
            )
            if tags[subject].startswith("NN") and subject not in own and family in fitting:
                return True
    return False


def _has_a_nearer_competitor(entities: Entities, member: int, family: str, name: Name) -> bool:
    """Since the entity was last mentioned, someone else who fits was the subject of a sentence.

    If it is new and its name does not tell its gender, so do an object since that name and the
    subject before it.
    """
    document, members, last = entities.document, entities.members, entities.members.heads[member]
    heads, relations = document.heads or [], document.relations or []
    first = members.of_entity[members.entities[member]].start
    if member == first:
        return False
    since = max(members.spans[member - 1].end, last - _FURTHEST)
    competitors = [w for w in range(since, last) if relations[w] == "nsubj" and heads[heads[w]] < 0]
    is_new = members.heads[first] > last - _FURTHEST and name.kind == "name"
    if is_new and not lexicon.name_gender(document.lowered[name.start : name.end]):
        own = members.heads[first:member]
        between = range(max(name.end, members.heads[first]), last)
        competitors += [w for w in between if relations[w] in _OBJECTS and w not in own]
        sentence = document.sentence_starts[document.sentence_of[name.start]]
        before = range(sentence, name.start)
        competitors += [w for w in before if relations[w] == "nsubj" and w not in own]
    return any(family in _families(document, word) for word in competitors)


def _families(document: Document, word: int) -> Set[str]:
    """Of the pronouns that fit a plural, or a noun or name that is known to be a person's."""
    form, tag = document.lowered[word], (tags := document.tags or [])[word]
    if tag not in ("NN", "NNP"):
        return {"they"} if tag.startswith("NN") else set()
    if tag == "NN":
        return OF_CLASS.get(lexicon.noun_class(form, False) or "", set())
    start = word
    while start and tags[start - 1] == "NNP":
        start -= 1
    return OF_CLASS.get(_gender_of(document.lowered[start : word + 1]) or "", set())


def _gender_of(name: list[str]) -> str | None:
    """A surname such as Clinton says nothing, though it is a first name too."""
    return lexicon.name_gender([word for word in name[:-1] or name if not is_an_office(word)])
