"""The few parts of speech that a network tells apart, where no parser or word list does."""

from enum import IntEnum

from coref_lib.documents.document import WordAnalysis
from coref_lib.mentions.tags import feats_of, is_pronoun

UNTAGGED = -1


class PartOfSpeech(IntEnum):
    """Stored models rely on the order."""

    OTHER = 0
    NAME = 1
    NOUN = 2
    VERB = 3
    THIRD_PERSON = 4  # personal or possessive
    I_OR_YOU = 5
    OTHER_PRONOUN = 6  # reflexive, relative and so on
    DEMONSTRATIVE = 7


_OF_TAG = {"PROPN": PartOfSpeech.NAME, "NOUN": PartOfSpeech.NOUN, "VERB": PartOfSpeech.VERB}


def part_of_speech(analysis: WordAnalysis) -> int:
    """By Universal Dependencies, where some treebanks take a possessive for a determiner."""
    _, tag, features = analysis
    if tag in ("_", "X"):
        return UNTAGGED
    feats = feats_of(features)
    if tag != "PRON" and not is_pronoun(tag, feats):
        return _OF_TAG.get(tag, PartOfSpeech.OTHER)
    person, kind = feats.get("Person"), feats.get("PronType")
    if person in ("1", "2"):
        return PartOfSpeech.I_OR_YOU
    if kind == "Dem":
        return PartOfSpeech.DEMONSTRATIVE
    if "Reflex" in feats or kind not in ("Prs", None):
        return PartOfSpeech.OTHER_PRONOUN
    return PartOfSpeech.THIRD_PERSON if person else UNTAGGED
