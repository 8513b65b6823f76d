"""The stage itself: names first, then the model's links that agree with them, then the voices."""

from typing import NamedTuple

import numpy as np

from coref_lib.approaches.linked_mentions import LinkedMentions
from coref_lib.documents.document import Document
from coref_lib.documents.doubts import Rulings
from coref_lib.lasting.joining import Known, Voiced, join
from coref_lib.lasting.named import Named, with_names
from coref_lib.lasting.relinking import relinked
from coref_lib.lasting.voices import give_voices, voiced_in
from coref_lib.mentions.columns import NONE, text_of
from coref_lib.mentions.vocabulary import WORDS_BY_CLASS
from coref_lib.runtime.arrays import Integers, Mask
from coref_lib.speech.attribution import Attributor, bundled_attributor
from coref_lib.speech.clues import FIRST_PERSON, Scene, scene_of
from coref_lib.speech.quotations import find_quotations, quotations_at

_OF_A_NAME, _OF_A_SPEAKER = 0.97, 0.99  # the chance that a link which follows from one is right


class Followed(NamedTuple):
    """People are given by one of their mentions."""

    linked: LinkedMentions
    are_mentions: Mask | bool = True
    rulings: Rulings | None = None
    speeches: list[tuple[int, int, int, float]] | None = None  # start, end, speaker and chance
    speakers: dict[int, str] = {}  # noqa: RUF012
    scene: Scene | None = None  # for training


def follow(
    document: Document, linked: LinkedMentions, attributor: Attributor | None = None
) -> Followed:
    """`linked` has its rivals, and only those arcs that make its entities."""
    if not len(linked.heads):
        return Followed(linked, speeches=[])
    text = text_of(document, WORDS_BY_CLASS)
    quotations, layout = find_quotations(document, text)
    named = with_names(document, text, linked._replace(heads=linked.heads.astype(int)), quotations)
    linked, heads = named.linked, named.linked.heads
    quoted_in = quotations_at(quotations, heads)
    voiced = voiced_in(text.words["pronoun"][heads].astype(int), quoted_in, bool(document.speakers))
    chances = np.where(named.bearers != NONE, _OF_A_NAME, np.nan)
    selves = _selves(document, named, voiced)
    chances[selves], chances[voiced.are_narrators] = _OF_A_SPEAKER, _OF_A_NAME
    entities, speeches, scene = _joined(named, voiced), [], None
    if len(quotations):
        scene = scene_of(text, quotations, layout, heads, entities, named.are_parts)
        said = (attributor or bundled_attributor()).attribute(scene)
        entities = give_voices(scene, voiced, said, named.bearers, chances)
        columns = quotations["start"], quotations["end"], said.speakers, said.chances
        speeches = list(zip(*(column[said.is_speech].tolist() for column in columns), strict=True))
    assert linked.rivals is not None
    are_fixed = ((named.bearers != NONE) | voiced.are_narrators) & ~named.are_parts
    arcs, rulings = relinked(entities, linked.arcs, linked.rivals, chances, are_fixed)
    linked, speakers = linked._replace(arcs=arcs), _speakers(named)
    return Followed(linked, ~named.are_parts, rulings, speeches, speakers, scene)


def _selves(document: Document, named: Named, voiced: Voiced) -> Integers:
    """In a transcript, an I outside quotations is as good as its speaker's name."""
    if not document.speakers:
        return np.zeros(0, int)
    own = np.flatnonzero((voiced.families == FIRST_PERSON) & (voiced.voices == NONE))
    labels = map(document.speakers.__getitem__, named.linked.heads[own].tolist())
    named.bearers[own] = [named.about.of_speaker.get(label, NONE) for label in labels]
    return own[named.bearers[own] != NONE]


def _speakers(named: Named) -> dict[int, str]:
    if not named.about.of_speaker:
        return {}
    mentions = np.flatnonzero((named.bearers != NONE) & ~named.are_parts)
    of_bearer = dict(zip(named.bearers[mentions].tolist(), mentions.tolist(), strict=True))
    labels = sorted(named.about.of_speaker.items(), key=lambda each: len(each[0]))  # the fullest
    return {of_bearer[bearer]: label for label, bearer in labels if bearer in of_bearer}


def _joined(named: Named, voiced: Voiced) -> Integers:
    bearers, (anaphors, antecedents, _), rivals = (
        named.bearers,
        named.linked.arcs,
        named.linked.rivals,
    )
    assert rivals is not None
    known = Known(
        bearers.copy(),
        np.append(named.about.genders, 0)[bearers],
        np.append(named.about.are_people, False)[bearers],
        np.zeros(len(bearers), np.bool_),
        np.arange(len(bearers)),
    )
    order = np.argsort(anaphors, kind="stable")
    return join(known, voiced, anaphors[order], antecedents[order], *rivals)
