"""Choosing each quotation's speaker among nearby mentions and earlier voices, and its hearer."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coref_lib.mentions.columns import NONE
from coref_lib.runtime.arrays import Floats, Integers, Mask
from coref_lib.runtime.kernels import argmax, first_from, kernel, kernel_inner
from coref_lib.speech.speaker_features import (
    LONGEST_PAUSE,
    NOBODY,
    SPEAKER_FEATURES,
    VALUES,
    FeatureValues,
    Floor,
    Scene,
    describe_mention,
    describe_quotation,
    is_called,
    is_its_sender,
    pause_before,
)

WEIGHTS = Path(__file__).with_name("weights.json")  # from scripts/quotations.py
# Two candidates are no mentions: marks around a title or an odd word, and a voice from elsewhere.
NO_SPEECH, UNNAMED = -2, -3
_BEFORE, _AFTER, _FURTHEST = 12, 5, 400  # candidates, and words
_SURE = 0.7
_MOST = _BEFORE + _AFTER + 6


class Attribution(NamedTuple):
    """With an entry for each quotation. People are given by one of their mentions, or NONE."""

    is_speech: Mask
    speakers: Integers
    chances: Floats  # of the speaker's entity
    candidates: Integers  # padded with NONE; training needs these and their features
    features: FeatureValues


class Attributor(NamedTuple):
    weights: Floats  # by feature and value
    # The softmax knows nothing of wrong entities. This line maps it to how often it is right.
    slope: float = 1
    intercept: float = 0

    def attribute(self, scene: Scene) -> Attribution:
        """The second pass knows who speaks later, where the first was sure of that."""
        _, first, sure, *_ = _attribute(scene, self.weights, np.full(len(scene.quotations), NONE))
        known = np.where(sure > _SURE, first, NONE)
        said = Attribution(*_attribute(scene, self.weights, known))
        chances = self.slope * said.chances + self.intercept
        return said._replace(chances=chances.clip(0.001, 0.999).round(3))

    def to_json(self) -> str:
        rows = dict(zip(SPEAKER_FEATURES, self.weights.round(3).tolist(), strict=True))
        fields = {"slope": round(self.slope, 3), "intercept": round(self.intercept, 3)} | rows
        return json.dumps(fields).replace(', "', ',\n "') + "\n"


@cache
def bundled_attributor() -> Attributor:
    stored = json.loads(WEIGHTS.read_bytes())
    weights = np.array([stored[feature] for feature in SPEAKER_FEATURES])
    return Attributor(weights, stored["slope"], stored["intercept"])


@kernel_inner
def called_in(scene: Scene, number: int) -> int:
    """The first person to whom the quotation calls out."""
    it = scene.quotations[number]
    for mention in range(first_from(scene.heads, it.start), len(scene.heads)):
        head = scene.heads[mention]
        if head >= it.end:
            break
        is_a_name = scene.kinds[mention] != NOBODY and scene.text.tags[head].is_proper
        if is_a_name and is_called(scene.text, head):
            return mention
    return NONE


@kernel_inner
def _entity(scene: Scene, mention: int) -> int:
    return NONE if mention == NONE else scene.entities[mention]


@kernel_inner
def _voices_ahead(scene: Scene, number: int, known: Integers) -> tuple[int, int]:
    """The known speaker of the next quotation, and that of the turn after it."""
    following = known[number + 1] if number + 1 < len(known) else NONE
    for later in range(number + 2, min(number + 5, len(known))):
        if pause_before(scene.quotations, later) > 1:
            return following, known[later]
    return following, NONE


@kernel_inner
def _list_candidates(
    scene: Scene, number: int, voices: Floor, candidates: Integers, features: FeatureValues
) -> int:
    """`voices` are given as mentions. It gives the count."""
    it, count, (last, before, following, later) = scene.quotations[number], 2, voices
    floor = Floor(
        _entity(scene, last),
        _entity(scene, before),
        _entity(scene, following),
        _entity(scene, later),
    )
    candidates[0], candidates[1] = NO_SPEECH, UNNAMED
    describe_quotation(scene, number, features[0])
    features[1, 0] = VALUES - 1
    for edge, step, most in ((it.start, -1, _BEFORE), (it.end, 1, _AFTER)):
        mention, rank = first_from(scene.heads, edge) - (step < 0), 0
        while rank < most and 0 <= mention < len(scene.heads):
            if abs(scene.heads[mention] - edge) > _FURTHEST:
                break
            if scene.kinds[mention] != NOBODY and scene.quoted_in[mention] == NONE:
                candidates[count] = mention
                describe_mention(scene, number, mention, rank, floor, features[count])
                count, rank = count + 1, rank + 1
                if is_its_sender(scene, it, mention):
                    return count
            mention += step
    for mention in (last, before, later, called_in(scene, number - 1) if number else NONE):
        if mention != NONE:
            candidates[count] = mention
            describe_mention(scene, number, mention, NONE, floor, features[count])
            count += 1
    return count


@kernel
def _chances(weights: Floats, features: FeatureValues) -> Floats:
    scores = np.zeros(len(features))
    for candidate in range(len(features)):
        for feature, value in enumerate(features[candidate]):
            scores[candidate] += weights[feature, value] if value != NONE else 0
    highest, total = scores[argmax(scores)], 0.0
    for candidate in range(len(features)):
        scores[candidate] = np.exp(scores[candidate] - highest)
        total += scores[candidate]
    for candidate in range(len(features)):
        scores[candidate] /= total
    return scores


@kernel_inner
def _likeliest(entities: Integers, candidates: Integers, chances: Floats) -> tuple[int, float]:
    """The entity whose mentions have most in all, by the best of those."""
    best, most, best_own = NONE, 0.0, 0.0
    for own in range(2, len(chances)):
        total = 0.0
        for other in range(2, len(chances)):
            total += chances[other] * (entities[candidates[other]] == entities[candidates[own]])
        if total > most or (total == most and chances[own] > best_own):
            best, most, best_own = candidates[own], total, chances[own]
    return best, most


@kernel
def _attribute(
    scene: Scene, weights: Floats, known: Integers
) -> tuple[Mask, Integers, Floats, Integers, FeatureValues]:
    count, last, before = len(scene.quotations), NONE, NONE
    is_speech, speakers, sure = np.zeros(count, np.bool_), np.full(count, NONE), np.zeros(count)
    candidates = np.full((count, _MOST), NONE)
    features = np.full((count, _MOST, len(SPEAKER_FEATURES)), NONE, np.int8)
    for number in range(count):
        if scene.quotations[number].resumes and is_speech[number - 1]:
            is_speech[number], speakers[number], sure[number] = True, last, sure[number - 1]
            continue
        following, later = _voices_ahead(scene, number, known)
        voices = Floor(last, before, following, later)
        found = _list_candidates(scene, number, voices, candidates[number], features[number])
        chances = _chances(weights, features[number, :found])
        if chances[0] >= 0.5:
            continue
        speaker, sure[number] = _likeliest(scene.entities, candidates[number], chances)
        is_speech[number], speakers[number] = True, speaker
        if NONE not in (last, speaker) and scene.entities[speaker] != scene.entities[last]:
            before = last
        last = speaker
    return is_speech, speakers, sure, candidates, features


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
