"""To whom each quotation is said."""

import numpy as np

from coref_lib.mentions.columns import NONE
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.compiled import kernel
from coref_lib.speech.attribution import called_in
from coref_lib.speech.clues import LONGEST_PAUSE, Scene, pause_before


@kernel
def addressees(scene: Scene, speakers: Integers) -> tuple[Integers, Integers]:
    """For each, the person whom it calls by name; and the other voice before it, or else after."""
    called, others = np.full(len(speakers), NONE), np.full(len(speakers), NONE)
    for number, speaker in enumerate(speakers):
        name = called_in(scene, number)
        if NONE not in (speaker, name) and scene.entities[name] != scene.entities[speaker]:
            called[number] = name
    for step in (1, -1):
        beside = NONE
        for at in range(len(speakers)):
            number = at if step > 0 else len(speakers) - 1 - at
            if speakers[number] == NONE:
                continue
            is_close = pause_before(scene.quotations, max(number, beside)) < LONGEST_PAUSE
            if beside != NONE and is_close and others[number] == NONE:
                is_same = scene.entities[speakers[number]] == scene.entities[speakers[beside]]
                others[number] = others[beside] if is_same else speakers[beside]
            beside = number
    return called, others
