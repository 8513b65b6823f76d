"""One person's they, whose verb must change with it."""

from coref_lib.documents.offsets import OffsetMap
from coref_lib.entities.rewriting.pronoun_slots import Slot

_SINGULAR = {"are": "is", "were": "was", "have": "has", "do": "does"}


def in_the_singular(offsets: OffsetMap, word: int, slot: Slot) -> Slot:
    """It takes in an auxiliary. Before any other verb in the present tense, no name fits."""
    document, tags = offsets.document, offsets.document.tags or []
    if document.lowered[word] != "they":
        return slot
    end = slot.end
    verb = slot.verb or "".join(document.lowered[end : end + 1])
    if verb in _SINGULAR:
        slot = slot._replace(end=end + (not slot.verb), verb=_SINGULAR[verb])
    elif not (slot.verb or tags[end : end + 1] in (["VBD"], ["MD"])):
        return slot._replace(takes_a_name=False)
    starts, following = document.sentence_starts, document.sentence_of[word] + 1
    stop = starts[following] if following < len(starts) else len(tags)
    # Another verb may share the subject, or an inverted one come before it.
    others = (*range(max(word - 2, 0), word), *range(slot.end, stop))
    is_shared = any(tags[other] == "VBP" or document.lowered[other] == "were" for other in others)
    return slot._replace(takes_a_name=False) if is_shared else slot
