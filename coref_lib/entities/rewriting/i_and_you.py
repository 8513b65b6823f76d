"""Who each I and you is, in a transcript or a quotation. Only annotations name these."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from coref_lib.documents.rules import Rule, fitted_chances
from coref_lib.entities.entities import Entities
from coref_lib.entities.results import Bounds
from coref_lib.mentions.lexicon import PRONOUNS

_PERSONS = {form: PRONOUNS[form] for form in PRONOUNS if PRONOUNS[form] in ("i", "you")}
_CONTRACTION = re.compile(r"(?i)['’]?(m|d|re|ve|ll)")
_OF_A_SELF = 0.95  # a speaker may quote someone without marks
_FILLER = "know", ","  # after which "you" means nobody


class Voice(NamedTuple):
    word: int
    end: int  # past any contraction
    member: int | None  # a speaker's only I is in no chain
    name: str
    source: Bounds
    confidence: float | None


class Voices:
    def __init__(self, entities: Entities) -> None:
        self._entities, members, prose = entities, entities.members, entities.offsets.prose
        self._edges = [
            edge for speech in entities.coreference.speeches or () for edge in speech[:2]
        ]
        self._member_at = {
            h: m for m, h in enumerate(members.heads) if members.kinds[m] == "pronoun"
        }
        labels = reversed(prose.turns.values()) if prose else ()
        self._labelled_at = {name: Bounds(start, end) for name, start, end in labels if name}
        self._names = {label: entities.names[entity] for entity, label in entities.speakers.items()}

    def __iter__(self) -> Iterator[Voice]:
        document, offsets = self._entities.document, self._entities.offsets
        if not (self._edges or self._labelled_at):
            return
        for word, form in enumerate(document.lowered):
            if form in _PERSONS and (document.tags or [])[word].startswith("PRP"):
                following = document.lowered[word + 1 : word + 3]
                if (*following,) != _FILLER and (who := self._who(word, _PERSONS[form])):
                    is_joined = bool(following) and not offsets.follows_a_space(word + 1)
                    end = word + 1 + (is_joined and bool(_CONTRACTION.fullmatch(following[0])))
                    yield Voice(word, end, self._member_at.get(word), *who)

    def _who(self, word: int, person: str) -> tuple[str, Bounds, float | None] | None:
        entities, is_quoted = self._entities, bisect_right(self._edges, word) % 2 == 1
        label = entities.document.speakers[word] if entities.document.speakers else ""
        if person == "i" and not is_quoted and label in self._labelled_at:
            return (self._names.get(label, label), self._labelled_at[label], _OF_A_SELF)
        if (member := self._member_at.get(word)) is None or not (is_quoted or label):
            return None
        entity, confidence = entities.members.entities.item(member), entities.confidences[member]
        if (label := entities.speakers.get(entity, "")) in self._labelled_at:
            # The label is certain, which the entity's representative is not.
            of_label = confidence and round(
                _OF_A_SELF * min(confidence / fitted_chances().item(Rule.OWN_I), 1), 3
            )
            return (self._names[label], self._labelled_at[label], of_label)
        name = entities.namings[entity].name
        if not is_quoted or name.kind not in ("name", "noun") or name.start <= word < name.end:
            return None
        return (entities.names[entity], Bounds(*entities.offsets.slice(*name[:2])[:2]), confidence)
