"""The names behind descriptions such as "the company", and behind a writer's I or we."""

from collections.abc import Iterator

from coref_lib.entities.entities import Entities
from coref_lib.entities.name_spans import Name
from coref_lib.entities.rewriting.wording import known_wording, wording_of
from coref_lib.mentions import lexicon

_DEFINITE = {"the", *lexicon.DEMONSTRATIVES}
_TYPE_OF_PRONOUN = {"i": "person", "we": "organization"}


def described(entities: Entities, least: float) -> Iterator[tuple[int, Name, str]]:
    """Each such member, with its entity's proper name and the words for that."""
    for entity, own in enumerate(entities.members.of_entity):
        name = entities.namings[entity].name
        if name.kind != "name" or name.is_group or entity in entities.speakers:
            continue
        sure = [m for m in own if (entities.confidences[m] or 0) >= least]
        fitting = [m for m in sure if _stands_for(entities, m, name, entities.types[entity])]
        known, offsets = entities.known[entity], entities.offsets
        if not fitting:
            continue
        if (
            words := known_wording(offsets, name, known)
            if known
            else wording_of(offsets, name, None)
        ):
            yield from ((member, name, words) for member in fitting)


def _stands_for(entities: Entities, member: int, name: Name, type: str) -> bool:
    members, words, tags = entities.members, entities.document.lowered, entities.document.tags or []
    head, span = members.heads[member], members.spans[member]
    if members.kinds[member] == "pronoun":
        is_reflexive = words[head].endswith(("self", "selves"))
        return _TYPE_OF_PRONOUN.get(lexicon.PRONOUNS[words[head]]) == type and not is_reflexive
    agrees = tags[head].endswith("S") == tags[name.head].endswith("S") or type == "organization"
    # A heading's capitals make a name of "the Installer", which tells "the installer" nothing.
    says_more = not {*words[name.start : name.end]} <= {*words[span.start : span.end], "the"}
    is_definite = members.kinds[member] == "noun" and words[span.start] in _DEFINITE
    return is_definite and agrees and says_more
