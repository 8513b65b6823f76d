"""The names that a chunk gains, and those of the entities that it mentions."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence, Set
from typing import TypeVar

from coref_lib.entities.clean_names import looks_like_a_name
from coref_lib.entities.entities import Entities
from coref_lib.entities.results import Edit
from coref_lib.entities.rewriting.edits import Rewriting
from coref_lib.entities.rewriting.vetoes import is_suspect, under_anothers_heading
from coref_lib.entities.tagged_names import names_among
from coref_lib.mentions import lexicon

Placed = TypeVar("Placed", bound=tuple)
_WORD = re.compile(r"\w+")
_IN_ANY_NAME = {"the", "a", "an", *lexicon.GENDERED}
_NO_NAMES = frozenset("DATE TIME CARDINAL ORDINAL PERCENT MONEY QUANTITY NORP".split())
_SELF = {form for form, family in lexicon.PRONOUNS.items() if family == "i"}
_LIKELY = 0.5


class Names:
    def __init__(self, entities: Entities, rewriting: Rewriting) -> None:
        self._entities, members = entities, entities.members
        self._replacements = rewriting.edits if rewriting.replaces else {}
        self._edits = rewriting.notes() | self._replacements
        heads = map(entities.offsets.starts.item, members.heads)
        starts = dict(enumerate(heads)) | {member: e.start for member, e in self._edits.items()}
        self._members = sorted((start, member) for member, start in starts.items())
        named = _named_mentions(entities, rewriting.least)
        known = {row.name for row in entities.known if row}
        self._mentions = sorted(
            each for each in named if each[1] in known or looks_like_a_name(each[1])
        )

    def needed(self, start: int, end: int) -> list[Edit]:
        """For each entity, the first edit that can be made before the chunk has named it."""
        entities, text = self._entities, self._entities.offsets.text
        if not self._edits:
            return []
        words, named, needed = {*_WORD.findall(text, start, end)}, set(), list[Edit]()
        for _, member in _between(self._members, start, end):
            entity = entities.members.entities.item(member) if member >= 0 else member
            edit, free = self._edits.get(member), needed[-1].end if needed else start
            if edit and entity not in named and free <= edit.start and edit.end <= end:
                own = _telling_words(text[edit.source.start : edit.source.end])
                # Brackets are for a name that is nowhere in the chunk.
                if member in self._replacements or words.isdisjoint(own):
                    needed.append(edit)
                    named.add(entity)
                    words |= own
            elif not edit and _is_a_naming(entities, member, entity):
                named.add(entity)
        return needed

    def mentioned(self, start: int, end: int) -> list[str]:
        return list(dict.fromkeys(name for _, name, _ in _between(self._mentions, start, end)))

    def entities_in(self, start: int, end: int) -> list[int]:
        """Those behind the names that it mentions."""
        return [entity for *_, entity in _between(self._mentions, start, end) if entity >= 0]


def _between(placed: Sequence[Placed], start: int, end: int) -> Sequence[Placed]:
    return placed[bisect_left(placed, (start,)) : bisect_left(placed, (end,))]


def _is_a_naming(entities: Entities, member: int, entity: int) -> bool:
    representative, name = entities.namings[entity]
    return member == representative or entities.members.kinds[member] == name.kind


def _telling_words(name: str) -> Set[str]:
    words = _WORD.findall(name)
    return {w for w in words if w[0].isupper() and w.lower() not in _IN_ANY_NAME} or {*words[-1:]}


def _named_mentions(entities: Entities, least: float | None) -> Iterator[tuple[int, str, int]]:
    """Its place, name and entity. One that is doubtfully linked gives its own words, and -1."""
    members, offsets, covered = entities.members, entities.offsets, set[int]()
    cut_off = under_anothers_heading(entities)

    def is_code(start: int, end: int) -> bool:
        return bool(offsets.prose and offsets.prose.has_code(*offsets.plain_bounds(start, end)))

    for member, confidence in enumerate(entities.confidences):
        entity, is_a_name = members.entities.item(member), members.kinds[member] == "name"
        name = entities.namings[entity].name
        is_named = name.kind == "name" and not name.is_group and entities.types[entity] != "time"
        is_a_self = (
            entity in entities.speakers
            and entities.document.lowered[members.heads[member]] in _SELF
        )
        needs = _LIKELY if is_a_name or is_a_self else least
        is_sure = needs is not None and (confidence is None or confidence >= needs)
        is_named = is_named and member not in cut_off and not is_code(*name[:2])
        if (
            is_sure
            and is_named
            and members.kinds[member] == "pronoun"
            and members.parts_of_speech is None
        ):
            family = lexicon.PRONOUNS[entities.document.lowered[members.heads[member]]]
            is_named = not is_suspect(entities, member, family, name)
        if is_sure and (entity in entities.speakers or is_named):
            yield offsets.starts.item(members.heads[member]), entities.names[entity], entity
            if is_a_name:
                covered.add(members.heads[member])
    for start, end in _all_names(entities):
        if covered.isdisjoint(range(start, end)):
            end -= end - start > 1 and (entities.document.tags or [""] * end)[end - 1] == "POS"
            if not is_code(start, end):
                yield offsets.starts.item(start), offsets.reading(start, end), -1


def _all_names(entities: Entities) -> Iterator[tuple[int, int]]:
    document, parts = entities.document, entities.members.parts_of_speech
    if parts is not None:
        return (name[:2] for name in names_among(document, parts, 0, len(parts)))
    return ((start, end) for type, start, end in document.names or () if type not in _NO_NAMES)
