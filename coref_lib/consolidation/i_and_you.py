"""Who the pronouns in a quotation or a turn are, given who says it and who hears it."""

from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.consolidation.joining import Voiced
from coref_lib.documents.document import Document
from coref_lib.documents.rules import Rule, Ruled
from coref_lib.mentions.attributes import FINE_TYPES
from coref_lib.mentions.columns import NONE
from coref_lib.mentions.vocabulary import LOWER, number_of
from coref_lib.runtime.arrays import Integers, Mask
from coref_lib.runtime.kernels import kernel
from coref_lib.speech.attribution import Attribution
from coref_lib.speech.quotations import quotations_at
from coref_lib.speech.scene import FIRST_PERSON, SECOND_PERSON, Scene

_A_STORY = 10  # quoted I's and you's. With fewer, an unquoted I may be any of several writers
_SURE_OF_SPEAKER = 0.5
_NO_PRONOUN, _WE, _HE, _SHE = map(FINE_TYPES.index, ("other", "we", "he", "she"))
_I = number_of("i")
_NUMBERED = tuple(map(number_of, "chapter part book volume act scene letter war".split()))
_SHORT = 40  # words; in a longer turn, a you is more often anyone at all
_AFTER_A_VAGUE_YOU = frozenset("know guys all see".split())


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


def give_voices(scene: Scene, voiced: Voiced, said: Attribution, ruled: Ruled) -> Integers:
    """Each mention's entity."""
    entities = scene.entities.copy()
    for family, rule, people, sure in (
        (FIRST_PERSON, Rule.SPEAKER, said.speakers, said.chances),
        (SECOND_PERSON, Rule.HEARER, said.hearers, said.of_hearers),
    ):
        own = np.flatnonzero((voiced.families == family) & (scene.quoted_in != NONE))
        own = own[people[scene.quoted_in[own]] != NONE]
        entities[own] = scene.entities[people[scene.quoted_in[own]]]
        ruled.note(own, rule, sure[scene.quoted_in[own]])
    _part_from_speakers(scene, voiced, said, entities)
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


class Exchange(NamedTuple):
    """With an entry for each mention. People are given as name clusters, or NONE."""

    said_by: Integers
    heard_by: Integers  # known only where the same voice comes before the turn and after it
    is_short: Mask


def exchange_in(document: Document, cluster_of: dict[str, int], heads: Integers) -> Exchange:
    turns = [
        (cluster_of.get(label, NONE), len([*words]))
        for label, words in groupby(document.speakers or ())
    ]
    speakers, lengths = np.array(turns or [(NONE, len(document.words))]).T
    before, after = np.append(NONE, speakers[:-1]), np.append(speakers[1:], NONE)
    are_alike = (before == after) | (before == NONE) | (after == NONE)
    hearers = np.where(are_alike & (speakers != NONE), np.maximum(before, after), NONE)
    own = np.searchsorted(np.cumsum(lengths), heads, "right")
    return Exchange(speakers[own], hearers[own], lengths[own] < _SHORT)


def is_vague(document: Document, you: int) -> bool:
    return not _AFTER_A_VAGUE_YOU.isdisjoint(document.lowered[you + 1 : you + 2])


def is_plainly_said_to(document: Document, you: int) -> bool:
    """In a question or in thanks."""
    words, starts = document.lowered, document.sentence_starts
    number = document.sentence_of[you] + 1
    end = starts[number] if number < len(starts) else len(words)
    return "?" in words[end - 1] or words[you - 1] == "thank"


def note_hearers(ruled: Ruled, exchange: Exchange, yous: Integers, clusters: Integers) -> None:
    """`clusters` are those of their entities. One that is no speaker's is left to the model."""
    is_a_speaker = (clusters != NONE) & np.isin(clusters, exchange.said_by)
    ruled.note(yous[is_a_speaker], Rule.THIRD_YOU)
    ruled.note(yous[is_a_speaker & (clusters == exchange.heard_by[yous])], Rule.OTHER_YOU)
