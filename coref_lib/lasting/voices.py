"""Who the pronouns in a quotation are, given who says it and who hears it."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_lib.lasting.joining import Voiced
from coref_lib.mentions.columns import NONE
from coref_lib.mentions.mention import FINE_TYPES
from coref_lib.mentions.vocabulary import LOWER, number_of
from coref_lib.runtime.arrays import Floats, Integers, Mask
from coref_lib.runtime.compiled import kernel
from coref_lib.speech.addressing import addressees
from coref_lib.speech.attribution import Attribution
from coref_lib.speech.clues import FIRST_PERSON, SECOND_PERSON, Scene
from coref_lib.speech.quotations import quotations_at

_A_STORY = 10  # quoted I's and you's. With fewer, an unquoted I may be any of several writers
# How often a you is whom its quotation calls by name; and the other voice, if we have that right.
_CALLED, _HEARD = 0.8, 0.7
_MOSTLY = 0.8
_SURE_OF_SPEAKER = 0.5
_NO_PRONOUN, _WE, _HE, _SHE = map(FINE_TYPES.index, ("other", "we", "he", "she"))
_I = number_of("i")
_NUMBERED = tuple(map(number_of, "chapter part book volume act scene letter war".split()))


@kernel
def voiced_in(
    words: NDArray[Any], quotations: NDArray[Any], heads: Integers, has_speakers: bool
) -> tuple[Integers, Integers, Mask, Integers]:
    """The columns of `Voiced`."""
    families, voices = np.empty_like(heads), quotations_at(quotations, heads)
    are_narrators, quoted = np.zeros(len(heads), np.bool_), 0
    for mention, head in enumerate(heads):
        family, before = words[head].pronoun, words[max(head - 1, 0)]
        if words[head].form == _I and before.shape != LOWER and before.form in _NUMBERED:
            family = _NO_PRONOUN  # Chapter I
        if family != _NO_PRONOUN and mention > 0 and heads[mention - 1] == head:
            family = _WE  # the longer of two with one head, as "you and I" is
        families[mention] = family
        are_narrators[mention] = family == FIRST_PERSON and voices[mention] == NONE
        if family not in (FIRST_PERSON, SECOND_PERSON):
            voices[mention] = NONE
        quoted += voices[mention] != NONE
    if has_speakers or quoted < _A_STORY:
        are_narrators[:] = False
    return families, voices, are_narrators, np.full(len(heads), NONE)


def give_voices(
    scene: Scene, voiced: Voiced, said: Attribution, bearers: Integers, chances: Floats
) -> Integers:
    """Each mention's entity. It notes the `chances` of those that it decides."""
    called, others = addressees(scene, said.speakers)
    heard = np.where(called != NONE, called, others)
    of_hearer = np.where(called != NONE, _CALLED, _HEARD * said.chances)
    entities = scene.entities.copy()
    for family, people, sure in (
        (FIRST_PERSON, said.speakers, said.chances),
        (SECOND_PERSON, heard, of_hearer),
    ):
        own = np.flatnonzero((voiced.families == family) & (voiced.voices != NONE))
        own = own[people[voiced.voices[own]] != NONE]
        entities[own] = scene.entities[people[voiced.voices[own]]]
        chances[own] = sure[voiced.voices[own]]
    _part_from_speakers(scene, voiced, said, entities)
    if voiced.are_narrators.any():
        narrator = scene.entities[voiced.are_narrators.argmax()]
        calls = called[(called != NONE) & (others != NONE) & (scene.entities[others] == narrator)]
        if (name := _narrators_name(scene, bearers, calls)) != NONE:
            entities[entities == name] = narrator
    return entities


def _part_from_speakers(
    scene: Scene, voiced: Voiced, said: Attribution, entities: Integers
) -> None:
    """A quoted he or she is not its speaker. Those of one quotation become a new entity."""
    quoted = np.flatnonzero(np.isin(voiced.families, (_HE, _SHE)) & (scene.quoted_in != NONE))
    numbers = scene.quoted_in[quoted]
    speakers = said.speakers[numbers]
    is_known = (speakers != NONE) & (said.chances[numbers] >= _SURE_OF_SPEAKER)
    are_wrong = is_known & (scene.entities[speakers] == entities[quoted])
    unused = np.setdiff1d(np.arange(len(entities)), scene.entities)
    entities[quoted[are_wrong]] = unused[np.unique(numbers[are_wrong], return_inverse=True)[1]]


def _narrators_name(scene: Scene, bearers: Integers, calls: Integers) -> int:
    """The entity by which others call the narrator most, if only others use its name."""
    for entity, count in Counter(scene.entities[calls].tolist()).most_common(3):
        names = (scene.entities == entity) & (bearers != NONE)
        if count > 1 and names.any() and (scene.quoted_in[names] != NONE).mean() >= _MOSTLY:
            return entity
    return NONE
