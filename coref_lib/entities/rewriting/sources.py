"""Where a pronoun gets its words: from its entity's name, or else from a surer mention nearby."""

from collections.abc import Iterator, Set
from typing import NamedTuple

from coref_lib.entities.cast import Cast
from coref_lib.entities.name_spans import Name
from coref_lib.entities.rewriting.agreement import (
    families_for,
    has_a_nearer_rival,
    is_object_of_itself,
)
from coref_lib.entities.rewriting.pronoun_slots import REPLACED, Slots
from coref_lib.entities.rewriting.wording import as_owner, wording_of
from coref_lib.mentions import lexicon

DEFAULT_CONFIDENCE = 0.75


class NameSource(NamedTuple):
    name: Name
    words: str
    confidence: float | None


class _Offer(NamedTuple):
    name: Name
    words: str
    families: Set[str]  # of the pronouns that agree with it


class Sources:
    def __init__(self, cast: Cast, least: float) -> None:
        self._cast, self._least, self.slots = cast, least, Slots(cast.placed)
        members, words = cast.members, cast.document.words
        self.pronouns = {  # the members that could be replaced, by their word
            head: member
            for member, head in enumerate(members.heads)
            if members.kinds[member] == "pronoun" and words[head].lower() in REPLACED
        }
        self._offers: dict[int, _Offer | None] = {}

    def of(self, pronoun: int) -> NameSource | None:
        cast, word = self._cast, self._cast.members.heads[pronoun]
        family = lexicon.PRONOUNS[cast.document.words[word].lower()]
        for other, confidence in self._sure_of(pronoun):
            offer, span = self._offer(other), cast.members.spans[other]
            if offer and family in offer.families and not span.start <= word < span.end:
                if is_object_of_itself(cast, pronoun) or has_a_nearer_rival(cast, pronoun, family):
                    return None
                return NameSource(offer.name, offer.words, confidence)
        return None

    def _sure_of(self, pronoun: int) -> Iterator[tuple[int, float | None]]:
        """The members that it may take words from, the better first."""
        cast = self._cast
        representative, name = cast.namings[cast.members.entities.item(pronoun)]
        if cast.certainty is None:
            yield representative, None
            return
        of_name, of_anchor = cast.certainty.of_name[pronoun], cast.certainty.of_anchor[pronoun]
        anchor = cast.certainty.anchors[pronoun]
        choices = [(representative, of_name), (anchor, of_anchor)]
        if anchor == representative:
            choices.pop(0)
        elif name.kind != "name" or of_name < min(DEFAULT_CONFIDENCE, of_anchor):
            choices.reverse()
        yield from (choice for choice in choices if choice[1] >= self._least)

    def _offer(self, member: int) -> _Offer | None:
        if member not in self._offers:
            self._offers[member] = None  # in case two names are inside each other
            cast, name = self._cast, self._cast.members.name_of(member)
            words = wording_of(cast.placed, name, self._owner_at)
            if words and not self.slots.is_code(name.head):
                families = families_for(cast, cast.members.entities.item(member), name)
                self._offers[member] = _Offer(name, words, families)
        return self._offers[member]

    def _owner_at(self, word: int) -> str | None:
        source = self.of(self.pronouns[word]) if word in self.pronouns else None
        return as_owner(self._cast.placed, source.words, word) if source else None
