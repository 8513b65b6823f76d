"""Giving each I and you in a quotation to whoever says it or hears it."""

from collections import Counter

import numpy as np

from coref_lib.lasting.joining import Voiced
from coref_lib.mentions.columns import NONE
from coref_lib.runtime.arrays import Floats, Integers
from coref_lib.speech.addressing import addressees
from coref_lib.speech.attribution import Attribution
from coref_lib.speech.clues import FIRST_PERSON, SECOND_PERSON, Scene

_A_STORY = 10  # quoted I's and you's. With fewer, an unquoted I may be any of several writers
_CALLED, _HEARD = (
    0.8,
    0.7,
)  # how often a you is whom it names; and the other voice, if that is right
_MOSTLY = 0.8


def voiced_in(families: Integers, quoted_in: Integers, has_speakers: bool) -> Voiced:
    are_selves = families == FIRST_PERSON
    voices = np.where(are_selves | (families == SECOND_PERSON), quoted_in, NONE)
    is_a_story = not has_speakers and np.count_nonzero(voices != NONE) >= _A_STORY
    return Voiced(families, voices, are_selves & (quoted_in == NONE) & is_a_story)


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
    if voiced.are_narrators.any():
        narrator = scene.entities[voiced.are_narrators.argmax()]
        calls = called[(called != NONE) & (others != NONE) & (scene.entities[others] == narrator)]
        if (name := _narrators_name(scene, bearers, calls)) != NONE:
            entities[entities == name] = narrator
    return entities


def _narrators_name(scene: Scene, bearers: Integers, calls: Integers) -> int:
    """The entity by which others call the narrator most, if only others use its name."""
    for entity, count in Counter(scene.entities[calls].tolist()).most_common(3):
        names = (scene.entities == entity) & (bearers != NONE)
        if count > 1 and names.any() and (scene.quoted_in[names] != NONE).mean() >= _MOSTLY:
            return entity
    return NONE
