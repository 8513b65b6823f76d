"""A text with its entities written into it: in place of pronouns, or as tags."""

import re
from collections.abc import Iterable

from coref_lib.documents.document import Coreference
from coref_lib.entities.naming import Entity, Mention, Placed

Edit = tuple[int, int, str]  # start, end and what takes their place

# "I" and "you" stay, since a name in their place would not agree with its verb.
_REPLACED = frozenset("he him his she her hers it its they them their theirs".split())
_POSSESSIVE = frozenset("his hers its their theirs".split())
_CONTRACTION = re.compile(r"['’]?(re|ve|ll)\b")
_IN_FULL = {"re": " are", "ve": " have", "ll": " will"}


def _edited(text: str, edits: Iterable[Edit]) -> str:
    parts, at = [], 0
    for start, end, new in edits:
        parts += [text[at:start], new]
        at = end
    return "".join([*parts, text[at:]])


def with_tags(text: str, entities: Iterable[Entity]) -> str:
    """Each mention as [text]#N, where N numbers its entity from 1."""
    marks = []
    for number, entity in enumerate(entities, 1):
        for start, end, *_ in entity.mentions:
            marks += [(start, 1, -end, "["), (end, 0, -start, f"]#{number}")]
    return _edited(text, ((at, at, mark) for at, _, _, mark in sorted(marks)))


def with_names(placed: Placed, coreference: Coreference) -> str:
    """Third-person pronouns give way to their entity's name, if it has a name or a noun."""
    tags, edits = placed.document.tags, []
    for chain, entity in zip(coreference.chains, placed.entities(coreference), strict=True):
        named = entity.representative
        if named.kind not in ("name", "noun"):
            continue
        first_word = chain[entity.mentions.index(named)].start
        is_proper = tags[first_word].startswith("NNP") if tags else named.kind == "name"
        is_proper |= not named.text.startswith(entity.name[:3])  # a name in apposition
        for span, mention in zip(chain, entity.mentions, strict=True):
            word = mention.text.lower()
            if word in _REPLACED and not named.start <= mention.start < named.end:
                owns = word in _POSSESSIVE or bool(tags and tags[span.start] == "PRP$")
                edits.append(_replacement(placed.text, mention, entity.name, is_proper, owns))
    return _edited(placed.text, sorted(edits))


def _replacement(text: str, pronoun: Mention, name: str, is_proper: bool, owns: bool) -> Edit:
    name, end = re.sub(r"^[Aa]n? ", "the ", name), pronoun.end
    if pronoun.text[0].isupper():
        name = name[0].upper() + name[1:]
    elif not is_proper and not name[:2].isupper():
        name = name[0].lower() + name[1:]
    if owns:
        name += "'" if name.endswith("s") and pronoun.text.lower().startswith("their") else "'s"
    elif contraction := _CONTRACTION.match(text, end):
        name, end = name + _IN_FULL[contraction[1]], contraction.end()
    elif text[end : end + 1].isalpha():  # as in "hes"
        name += "'"
    return pronoun.start, end, name
