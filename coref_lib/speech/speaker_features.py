"""Who may say each quotation, and what points to them. The weights rely on the features' order."""

from typing import NamedTuple

import numpy as np

from coref_lib.mentions.columns import NONE
from coref_lib.mentions.vocabulary import FEMALE, MALE, number_of
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.kernels import first_from, kernel, kernel_inner
from coref_lib.speech.quotation_features import FeatureValues, bucket
from coref_lib.speech.scene import (
    HE_OR_SHE,
    NAME,
    NOBODY,
    SELF,
    Scene,
    speech_verb,
)

OF_A_PERSON = 33  # features
# Where each of those is, or where a run of them starts. _IN_TURN has two turns on either side.
_BEFORE, _AFTER, _NEARBY, _TAGGED, _IN_TURN, _SPOKEN_OF = 0, 6, 12, 13, 17, 20
_CALLED_AS, _KIND, _TAGS, _NARRATED, _FITS_TAG, _IS_TAG, _NAMED = range(22, 29)
_ADDRESSED = 32
CANDIDATES = 11  # the first stands for anyone else
_BACK, _AHEAD, _AROUND = 60, 20, 30  # mentions in the narration, twice; and quotations
_TOWARDS = tuple(map(number_of, "to at towards toward upon".split()))


class People(NamedTuple):
    """With an entry for each entity."""

    kinds: Integers
    genders: Integers
    sizes: Integers
    narrated: Integers  # mentions outside quotations
    tagged: Integers


class Described(NamedTuple):
    candidates: Integers  # for each quotation, a mention of each; padded with NONE
    features: FeatureValues  # of each of those


@kernel
def people_in(scene: Scene) -> People:
    count = len(scene.heads)
    kinds, balance, sizes, narrated, tagged, selves = np.zeros((6, count), np.int64)
    for mention, entity in enumerate(scene.entities):
        kind, is_narrated = scene.kinds[mention], scene.quoted_in[mention] == NONE
        if kind != NOBODY and (is_narrated or kind != SELF):
            kinds[entity] = max(kinds[entity], kind * (kind != SELF))
            selves[entity] += kind == SELF
            sizes[entity] += 1
            narrated[entity] += is_narrated
            gender, weight = scene.genders[mention], 1 + 4 * (kind != HE_OR_SHE)
            balance[entity] += weight * ((gender == MALE) - (gender == FEMALE))
    for tag in scene.tags:
        tagged[scene.entities[tag]] += tag != NONE
    for entity in range(count):
        if 3 * selves[entity] > narrated[entity]:  # and not where a quotation was missed
            kinds[entity] = SELF
        balance[entity] = MALE * (balance[entity] > 0) + FEMALE * (balance[entity] < 0)
    return People(kinds, balance, sizes, narrated, tagged)


@kernel_inner
def _offer(scene: Scene, candidates: Integers, mention: int) -> None:
    for slot in range(1, CANDIDATES * (mention != NONE)):
        if candidates[slot] == NONE:
            candidates[slot] = mention
        if scene.entities[candidates[slot]] == scene.entities[mention]:
            break


@kernel_inner
def _slot(scene: Scene, candidates: Integers, mention: int) -> int:
    """0 for one who is no candidate."""
    for slot in range(1, CANDIDATES * (mention != NONE)):
        if candidates[slot] != NONE and scene.entities[candidates[slot]] == scene.entities[mention]:
            return slot
    return 0


@kernel_inner
def _inside(scene: Scene, number: int) -> tuple[int, int]:
    """The range of a quotation's mentions."""
    if not 0 <= number < len(scene.quotations):
        return 0, 0
    it = scene.quotations[number]
    return first_from(scene.heads, it.start), first_from(scene.heads, it.end)


@kernel_inner
def _choose(
    scene: Scene, people: People, number: int, narrated: Integers, at: int, candidates: Integers
) -> None:
    """The likeliest first. `at` is the place in `narrated` of the next mention after it."""
    _offer(scene, candidates, scene.tags[number])
    for place in (at - 1, at, at - 2):
        _offer(scene, candidates, narrated[place] if 0 <= place < len(narrated) else NONE)
    for distance in range(_BACK):
        for other in (number - distance, number + distance):
            if 0 <= other < len(scene.tags) and distance < _AROUND:
                tag = scene.tags[other]
                if tag != NONE and people.kinds[scene.entities[tag]] > HE_OR_SHE:
                    _offer(scene, candidates, tag)
                first, end = _inside(scene, other)
                for mention in range(first, end):
                    if scene.are_calls[mention] and scene.kinds[mention] == NAME:
                        _offer(scene, candidates, mention)
        for place in (at - 1 - distance, at + distance // 3):
            if 0 <= place < len(narrated):
                entity = scene.entities[narrated[place]]
                is_likely = people.kinds[entity] >= NAME or people.tagged[entity]
                if is_likely or (distance < 6 and people.kinds[entity] > HE_OR_SHE):
                    _offer(scene, candidates, narrated[place])


@kernel_inner
def _beside(narrated: Integers, at: int, step: int) -> range:
    """The places in `narrated` on one side, the nearest first."""
    end = min(at + _AHEAD, len(narrated)) if step > 0 else max(at - _BACK, 0) - 1
    return range(at - (step < 0), end, step)


@kernel_inner
def _by_narration(
    scene: Scene,
    number: int,
    narrated: Integers,
    at: int,
    candidates: Integers,
    found: FeatureValues,
) -> None:
    """Each one's nearest mention and nearest subject, before it and after."""
    text, it = scene.text, scene.quotations[number]
    for step, column in ((-1, _BEFORE), (1, _AFTER)):
        edge, subjects, ranks = it.start if step < 0 else it.end - 1, 0, 0
        for distance, place in enumerate(_beside(narrated, at, step)):
            mention = narrated[place]
            head, own = scene.heads[mention], found[_slot(scene, candidates, mention)]
            relation, stops = text.relations[head], abs(scene.stops[head] - scene.stops[edge])
            paragraphs = min(abs(scene.paragraphs[head] - scene.paragraphs[edge]), 3)
            says = speech_verb(text, head) != NONE
            if own[column] == 0:
                role = (
                    1 if relation.is_subject else 2 if relation.is_owner else 3 * relation.is_object
                )
                own[column] = 1 + min(ranks, 5) + 6 * paragraphs
                own[column + 1] = 1 + role + 4 * says + 8 * min(stops, 2)
                own[column + 2] = 1 + scene.kinds[mention] + 7 * min(paragraphs, 2)
                own[column + 3] = 1 + bucket(abs(head - edge) // 3)
                ranks += 1
            if relation.is_subject or says:
                is_main = text.places[max(text.places[head].governor, 0)].governor == NONE
                if own[column + 4] == 0:
                    own[column + 4] = 1 + min(subjects, 3) + 4 * paragraphs
                if is_main and own[column + 5] == 0:
                    own[column + 5] = 1 + min(stops, 4) + 5 * min(paragraphs, 2) + 15 * says
                subjects += 1
            own[_NEARBY] = min(own[_NEARBY] + (distance < 15), 10)


@kernel_inner
def _by_names(
    scene: Scene,
    number: int,
    narrated: Integers,
    at: int,
    candidates: Integers,
    found: FeatureValues,
) -> None:
    """By names and nouns alone, which no wrong link of a pronoun moves."""
    text, it = scene.text, scene.quotations[number]
    for step, column in ((-1, _NAMED), (1, _NAMED + 2)):
        ranks = 0
        for distance, place in enumerate(_beside(narrated, at, step)):
            mention = narrated[place]
            head, slot = scene.heads[mention], _slot(scene, candidates, mention)
            own, before = found[slot], text.places[head].start
            paragraphs = abs(scene.paragraphs[head] - scene.paragraphs[it.start])
            if paragraphs == 0 and text.words[before].form in _TOWARDS:
                own[_ADDRESSED] = 1 + (text.words[before].form == _TOWARDS[0])
            if slot and own[column] == 0 and scene.kinds[mention] > HE_OR_SHE:
                own[column] = 1 + min(ranks, 4) + 5 * bucket(min(paragraphs, 40))
                own[column + 1] = 1 + text.relations[head].is_subject + 2 * bucket(distance)
                ranks += 1


@kernel_inner
def _by_speech(
    scene: Scene, number: int, turns: Integers, candidates: Integers, found: FeatureValues
) -> None:
    """How the turns around it are tagged, and whom they call or speak of."""
    for distance in range(_AROUND):
        for step in (-1, 1):
            other = number + step * distance
            if not 0 <= other < len(turns) or distance == 0 > step:
                continue
            apart, tag = turns[other] - turns[number], scene.tags[other]
            if distance and tag != NONE:
                own, column = found[_slot(scene, candidates, tag)], _TAGGED + (step > 0)
                near = min(abs(apart), 4) + (abs(apart) > 7) + (abs(apart) > 14)
                own[column] = own[column] or 1 + near + 7 * (scene.kinds[tag] == HE_OR_SHE)
            first, end = _inside(scene, other)
            for mention in range(first, end):
                kind, own = scene.kinds[mention], found[_slot(scene, candidates, mention)]
                if kind in (NOBODY, SELF) or abs(apart) > 10:
                    continue
                is_called = scene.are_calls[mention]
                if abs(apart) <= 2:
                    sort = 3 + (kind == NAME) if is_called else 1 + (kind == NAME)
                    own[_IN_TURN + apart] = max(own[_IN_TURN + apart], sort)
                own[_SPOKEN_OF + is_called] = min(own[_SPOKEN_OF + is_called] + 1, 6)
                for slot in range(CANDIDATES * (is_called and kind != NAME and abs(apart) < 2)):
                    found[slot, _CALLED_AS] = max(
                        found[slot, _CALLED_AS], scene.genders[mention] * (apart == 0)
                    )


@kernel
def describe_people(scene: Scene, turns: Integers, turn_tags: Integers) -> Described:
    count, people = len(scene.quotations), people_in(scene)
    candidates = np.full((count, CANDIDATES), NONE)
    features = np.zeros((count, CANDIDATES, OF_A_PERSON), np.int8)
    narrated, size = np.empty(len(scene.heads), np.int64), 0
    for mention, kind in enumerate(scene.kinds):
        narrated[size] = mention
        size += kind != NOBODY and scene.quoted_in[mention] == NONE
    narrated = narrated[:size]
    for number in range(count):
        own, found, tag = candidates[number], features[number], turn_tags[number]
        at = first_from(narrated, _inside(scene, number)[1])
        _choose(scene, people, number, narrated, at, own)
        _by_narration(scene, number, narrated, at, own, found)
        _by_names(scene, number, narrated, at, own, found)
        _by_speech(scene, number, turns, own, found)
        found[0] = 0
        for slot in range(1, CANDIDATES):
            if own[slot] == NONE:
                break
            entity, it = scene.entities[own[slot]], found[slot]
            gender, kind = people.genders[entity], people.kinds[entity]
            it[_CALLED_AS] = 3 * it[_CALLED_AS] + gender if it[_CALLED_AS] else 0
            it[_KIND] = 1 + kind + 7 * min(bucket(people.sizes[entity] - 1) // 2, 3)
            it[_TAGS] = 1 + bucket(people.tagged[entity] - (slot == _slot(scene, own, tag)))
            it[_NARRATED] = 1 + 4 * people.narrated[entity] // max(people.sizes[entity], 1)
            if tag != NONE:
                of_tag = scene.genders[tag] or people.genders[scene.entities[tag]]
                agreement = 1 + (of_tag == gender) if of_tag and gender else 0
                it[_FITS_TAG] = (
                    1 + scene.kinds[tag] + 7 * (3 if scene.entities[tag] == entity else agreement)
                )
                it[_IS_TAG] = (
                    1
                    + people.kinds[scene.entities[tag]]
                    + 7 * (slot == _slot(scene, own, scene.tags[number]))
                )
    return Described(candidates, features)
