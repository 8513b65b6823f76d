"""Choosing the mention that stands for an entity."""

from collections import Counter
from typing import NamedTuple

from coref_lib.entities.members import Members
from coref_lib.entities.name_spans import Name

_RANKS = {kind: n for n, kind in enumerate(("name", "noun", "verb", "demonstrative", "pronoun"))}


class Naming(NamedTuple):
    representative: int  # its number among the members
    name: Name


def naming_of(members: Members, entity: range) -> Naming:
    """The fullest form of the entity's usual name, or else its first noun phrase."""
    kinds, words = members.kinds, members.document.words
    firsts: dict[tuple[str, ...], int] = {}  # of each wording, to cut it only once
    for member in entity:
        if kinds[member] in ("name", "noun"):
            start, end, _ = members.spans[member]
            firsts.setdefault(tuple(words[start:end]), member)
    choices = firsts.values() or [min(entity, key=lambda member: _RANKS[kinds[member]])]
    namings = [Naming(member, members.name_of(member)) for member in choices]
    proper = [naming for naming in namings if naming.name.kind == "name"]
    if len(proper) < 2:
        return (proper or namings)[0]
    # A wrong link may have brought in a longer name that is someone else's.
    uses = Counter(words[members.heads[member]] for member in entity if kinds[member] == "name")
    usual = max(uses, key=uses.__getitem__, default="")

    def merit(naming: Naming) -> tuple[bool, int, int]:
        own = words[naming.name.start : naming.name.end]
        capitals = [word for word in own if word[:1].isupper() and word != "The"]
        is_usual = usual in own or usual == "".join(word[0] for word in capitals)
        return is_usual, len(capitals), -sum(map(str.isupper, capitals))

    return max(proper, key=merit)
