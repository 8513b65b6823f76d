"""Which pronouns get a name in a language other than English, where no grammar is known."""

from collections.abc import Iterator

from coref_lib.entities.entities import Entities
from coref_lib.entities.name_spans import Name
from coref_lib.entities.rewriting.quoted import quoted_words
from coref_lib.entities.rewriting.vetoes import under_anothers_heading
from coref_lib.mentions.parts_of_speech import PartOfSpeech

_LONGEST = 60  # characters; a longer phrase would bury its sentence


def names_for_pronouns(
    entities: Entities, least: float
) -> Iterator[tuple[int, Name, float | None]]:
    """Third-person pronouns, each with its entity's name or else that of its nearest antecedent."""
    members, offsets, parts = entities.members, entities.offsets, entities.members.parts_of_speech
    assert parts is not None
    cut_off, are_quoted = under_anothers_heading(entities), quoted_words(entities)
    # A word that is a pronoun in one place may have been taken for a noun in another.
    kinds = zip(members.spans, members.kinds, strict=True)
    pronouns = {offsets.reading(*span[:2]).lower() for span, kind in kinds if kind == "pronoun"}

    def tells(name: Name) -> bool:
        words = offsets.reading(name.start, name.end).lower()
        return name.kind in ("name", "noun") and len(words) <= _LONGEST and words not in pronouns

    for member, head in enumerate(members.heads):
        if parts[head] != PartOfSpeech.THIRD_PERSON or are_quoted[head] or member in cut_off:
            continue
        for name, confidence in _offered(entities, member):
            is_sure = confidence is None or confidence >= least
            if is_sure and tells(name) and not name.start <= head < name.end:
                yield member, name, confidence
                break


def _offered(entities: Entities, member: int) -> Iterator[tuple[Name, float | None]]:
    members = entities.members
    yield entities.namings[members.entities.item(member)].name, entities.confidences[member]
    if certainty := entities.certainty:
        yield members.name_of(certainty.anchors[member]), certainty.of_anchor[member]
