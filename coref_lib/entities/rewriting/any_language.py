"""Which pronouns get a name in a language other than English, where no grammar is known."""

from collections.abc import Iterator

from coref_lib.documents.parts_of_speech import PartOfSpeech
from coref_lib.entities.entities import Entities
from coref_lib.entities.name_spans import Name
from coref_lib.entities.rewriting.quoted import quoted_words
from coref_lib.entities.rewriting.vetoes import under_anothers_heading

_LONGEST = 60  # characters; a longer phrase would bury its sentence


def names_for_pronouns(
    entities: Entities, least: float
) -> Iterator[tuple[int, Name, float | None]]:
    """Third-person pronouns, each with its entity's name or else that of its nearest antecedent."""
    members, certainty, offsets = entities.members, entities.certainty, entities.offsets
    assert members.parts is not None
    cut_off, are_quoted = under_anothers_heading(entities), quoted_words(entities)
    # A word that is a pronoun in one place may have been taken for a noun in another.
    spans = (
        span for span, kind in zip(members.spans, members.kinds, strict=True) if kind == "pronoun"
    )
    pronouns = {offsets.reading(*span[:2]).lower() for span in spans}
    for member, head in enumerate(members.heads):
        if (
            members.parts[head] != PartOfSpeech.THIRD_PERSON
            or are_quoted[head]
            or member in cut_off
        ):
            continue
        offered = [
            (entities.namings[members.entities.item(member)].name, entities.confidences[member])
        ]
        if certainty:
            offered.append(
                (members.name_of(certainty.anchors[member]), certainty.of_anchor[member])
            )
        for name, confidence in offered:
            words = offsets.reading(name.start, name.end).lower()
            tells = (
                name.kind in ("name", "noun") and len(words) <= _LONGEST and words not in pronouns
            )
            is_apart = not name.start <= head < name.end
            if tells and is_apart and (confidence is None or confidence >= least):
                yield member, name, confidence
                break
