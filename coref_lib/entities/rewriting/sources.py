"""Where a pronoun gets its words: from its entity's name, or else from a surer mention nearby."""

import re
from collections.abc import Iterator, Set
from functools import cached_property
from typing import NamedTuple

from coref_lib.entities.entities import Entities
from coref_lib.entities.name_spans import Name
from coref_lib.entities.rewriting.pronoun_slots import REPLACED, Slot, Slots
from coref_lib.entities.rewriting.quoted import quoted_words
from coref_lib.entities.rewriting.vetoes import families_for, is_suspect, under_anothers_heading
from coref_lib.entities.rewriting.wording import as_owner, known_wording, wording_of
from coref_lib.mentions import lexicon
from coref_lib.runtime.arrays import Mask

_SURE_OF_NAME = 0.7  # then it is preferred to a surer mention nearby
_POSSESSIVE = re.compile(r"['’]s? ")


class NameSource(NamedTuple):
    name: Name
    words: str
    nouns: Set[str]  # in lower case, those by which a reader would know whom its words name
    is_one: bool  # and so takes a singular verb
    confidence: float | None = None


class _Offer(NamedTuple):
    source: NameSource
    families: Set[str]  # of the pronouns that agree with it


class Sources:
    def __init__(self, entities: Entities, least: float) -> None:
        self._entities, self._least, self.slots = entities, least, Slots(entities.offsets)
        members, words = entities.members, entities.document.words
        self._pronouns = {  # the members that could be replaced, by their word
            head: member
            for member, head in enumerate(members.heads)
            if members.kinds[member] == "pronoun" and words[head].lower() in REPLACED
        }
        self._offers: dict[int, _Offer | None] = {}

    @cached_property
    def are_quoted(self) -> Mask:
        return quoted_words(self._entities)

    @cached_property
    def cut_off(self) -> Set[int]:
        return under_anothers_heading(self._entities)

    @cached_property
    def offered(self) -> list[tuple[int, int, NameSource, Slot]]:
        """The word and member of each pronoun that has a source and a slot, in order."""
        return [
            (word, member, source, slot)
            for word, member in sorted(self._pronouns.items())
            if (source := self._of(member)) and (slot := self.slots.of(word))
        ]

    def _of(self, pronoun: int) -> NameSource | None:
        entities, word = self._entities, self._entities.members.heads[pronoun]
        family = lexicon.PRONOUNS[entities.document.words[word].lower()]
        for other, confidence in self._sure_of(pronoun):
            offer, span = self._offer(other), entities.members.spans[other]
            if offer and family in offer.families and not span.start <= word < span.end:
                if pronoun in self.cut_off or is_suspect(
                    entities, pronoun, family, offer.source.name
                ):
                    return None
                return offer.source._replace(confidence=confidence)
        return None

    def _sure_of(self, pronoun: int) -> Iterator[tuple[int, float | None]]:
        """The members that it may take words from, the better first."""
        entities = self._entities
        representative, name = entities.namings[entities.members.entities.item(pronoun)]
        if entities.certainty is None:
            yield representative, None
            return
        of_name = entities.certainty.of_name[pronoun]
        of_anchor = entities.certainty.of_anchor[pronoun]
        anchor = entities.certainty.anchors[pronoun]
        choices = [(representative, of_name), (anchor, of_anchor)]
        if anchor == representative:
            choices.pop(0)
        elif name.kind == "name" and entities.members.name_of(anchor).kind != "name":
            choices.pop()  # "the university" would say no more than "it" does
        elif name.kind != "name" or of_name < min(_SURE_OF_NAME, of_anchor):
            choices.reverse()
        yield from (choice for choice in choices if choice[1] >= self._least)

    def _offer(self, member: int) -> _Offer | None:
        if member not in self._offers:
            self._offers[member] = None  # in case two names are inside each other
            entities, name = self._entities, self._entities.members.name_of(member)
            entity = entities.members.entities.item(member)
            if (known := entities.known[entity]) and name.kind == "name" and not name.is_group:
                words: str | None = known_wording(entities.offsets, name, known)
            else:
                words = wording_of(entities.offsets, name, self._owner_of(name))
            if words and not self.slots.is_code(name.head):
                tags = entities.document.tags or []
                is_plural = name.is_group or any(
                    tags[w][-1] == "S" for w in (name.head, name.end - 1)
                )
                source = NameSource(name, words, self._nouns(name), not is_plural)
                self._offers[member] = _Offer(source, families_for(entities, entity, name))
        return self._offers[member]

    def _owner(self, word: int) -> NameSource | None:
        return self._of(self._pronouns[word]) if word in self._pronouns else None

    def _owner_of(self, name: Name) -> str | None:
        """What may stand for a possessive pronoun that opens it."""
        document, word = self._entities.document, name.start
        source = self._owner(word)
        if source and not _POSSESSIVE.search(source.words):  # no "Mary's father's daughter"
            return as_owner(self._entities.offsets, source.words, word, source.is_one)
        if lexicon.noun_class(document.lowered[name.head], False) not in ("male", "female"):
            return None if name.is_group else "the"
        # "The father" would not be read as my father, and only the narrator's my is the same later.
        is_narrated = document.lowered[word] == "my" and not (
            document.speakers or self.are_quoted[word]
        )
        return "my" if is_narrated else None

    def _nouns(self, name: Name) -> Set[str]:
        """Its head and proper nouns, those of a group or an owner, and no title."""
        document, tags = self._entities.document, self._entities.document.tags or []
        nouns = {document.lowered[name.head]}
        for word in range(name.start, name.end):
            is_named = name.is_group or "POS" in tags[word + 1 : min(word + 2, name.end)]
            if tags[word].startswith("NN" if is_named else "NNP"):
                nouns.add(document.lowered[word])
            elif owner := self._owner(word):
                nouns |= owner.nouns
        return nouns - lexicon.GENDERED.keys() or nouns
