"""What a quotation and its tag look like. The weights rely on the order of the features."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_lib.mentions.columns import NONE, Text
from coref_lib.mentions.vocabulary import LOWER, SYMBOL, number_of
from coref_lib.runtime.arrays import Integers, Mask
from coref_lib.runtime.kernels import kernel, kernel_inner
from coref_lib.speech.scene import (
    COLON,
    COMMA,
    FIRST_PERSON,
    PERIOD,
    SECOND_PERSON,
    STOP,
    Scene,
    speech_verb,
)

OF_A_QUOTATION, VALUES = 17, 32  # features, and the most values of one
_TAG, _TURN_TAG, _PAUSE, _NEXT_PAUSE, _ENDING, _LENGTH, _VERB, _IS_LOWER, _NARRATION = range(9)
_CONTENT, _BEFORE, _AFTER, _CAPITALS, _PARAGRAPHS, _REPORTED, _TWO_BEFORE, _COUNT = range(9, 17)
FeatureValues = NDArray[np.int8]
LONGEST_PAUSE = 5  # after which earlier speakers may have left
_QUESTION, _EXCLAMATION = map(number_of, "?!")


def _verbs(words: str) -> tuple[int, ...]:
    return tuple(map(number_of, words.split()))


_SAYS = _verbs("said says")
_GOES_ON = _verbs("continued added went resumed pursued repeated concluded adds")
_ANSWERS = _verbs("replied answered returned rejoined retorted responded interrupted agreed")
_ASKS = _verbs("asked inquired enquired demanded")
_THINKS = _verbs("thought reflected wondered mused")


@kernel_inner
def bucket(count: int) -> int:
    return (count > 0) + (count > 1) + (count > 3) + (count > 7) + (count > 15) + (count > 40)


@kernel_inner
def pause_before(quotations: NDArray[Any], number: int) -> int:
    """From 0, within a speech, to LONGEST_PAUSE, after much narration."""
    if not 0 < number < len(quotations):
        return LONGEST_PAUSE
    it = quotations[number]
    gap = it.start - quotations[number - 1].end
    if it.resumes or it.shares_paragraph:
        return 0 if it.resumes or gap < 12 else 1
    return 2 + (gap > 8) + (gap > 40) + (gap > 150)


@kernel
def turns_of(scene: Scene) -> tuple[Integers, Integers]:
    """For each quotation the number of its paragraph among those with any, and that one's tag."""
    count = len(scene.quotations)
    turns, tags = np.zeros(count, np.int64), scene.tags.copy()
    for number in range(1, count):
        goes_on = pause_before(scene.quotations, number) < 2
        turns[number] = turns[number - 1] + (not goes_on)
        if goes_on and tags[number] == NONE:
            tags[number] = tags[number - 1]
    for number in range(count - 2, -1, -1):
        if tags[number] == NONE and turns[number] == turns[number + 1]:
            tags[number] = tags[number + 1]
    return turns, tags


@kernel_inner
def _word_class(text: Text, word: int) -> int:
    if not 0 <= word < len(text.tags):
        return 0
    tag = text.tags[word]
    marks = (tag.name == COMMA) + 2 * (tag.name == COLON) + 3 * (tag.name == STOP)
    if tag.is_punctuation:
        return 1 + marks + 4 * (tag.quote != 0) + 5 * (tag.bracket != 0)
    if tag.is_verb:
        return 7 + (text.words[word].reports != 0)
    by_tag = tag.is_noun + tag.is_proper + 3 * tag.is_pronoun + 4 * tag.is_determiner
    return 9 + by_tag + 5 * tag.is_preposition + 6 * tag.is_conjunction + 7 * tag.is_adjective


@kernel_inner
def _verb_class(scene: Scene, tag: int) -> int:
    verb = NONE if tag == NONE else speech_verb(scene.text, scene.heads[tag])
    if verb == NONE:
        return 0
    form = scene.text.words[verb].form
    known = (form in _SAYS) + 2 * (form in _GOES_ON) + 3 * (form in _ANSWERS) + 4 * (form in _ASKS)
    return 1 + (known + 5 * (form in _THINKS) or 6 * (scene.text.words[verb].reports != 0))


@kernel_inner
def _narration(scene: Scene, word: int, step: int) -> int:
    """How much of the paragraph lies on that side, from 0 to 3."""
    found = 0
    for distance in (1, 5, 15):
        other = word + step * distance
        found += (
            0 <= other < len(scene.paragraphs) and scene.paragraphs[other] == scene.paragraphs[word]
        )
    return found


@kernel
def describe_quotations(scene: Scene, turn_tags: Integers) -> FeatureValues:
    text, found = scene.text, np.zeros((len(scene.quotations), OF_A_QUOTATION), np.int8)
    for number, it in enumerate(scene.quotations):
        own, tag, of_turn = found[number], scene.tags[number], turn_tags[number]
        last = max(it.end - 1 - it.is_closed, it.start)
        form, content, capitals, reported = text.words[last].form, 0, 0, 0
        for word in range(it.start + 1, last + 1):
            family = text.words[word].pronoun
            content |= (family == FIRST_PERSON) | 2 * (family == SECOND_PERSON)
            content |= 4 * (text.tags[word].is_verb != 0)
            capitals += text.words[word].initial != 0
        for word in range(max(it.start - 25, 0), min(it.end + 25, len(text.words))):
            if text.words[word].reports and scene.stops[word] == scene.stops[it.start]:
                reported |= (word < it.start) | 2 * (word >= it.end)
        ending = (form == PERIOD) + 2 * (form == _QUESTION) + 3 * (form == _EXCLAMATION)
        ending = ending or 4 + (text.tags[last].name == COMMA) + (text.words[last].shape == SYMBOL)
        before = scene.paragraphs[scene.quotations[number - 1].end - 1] if number else -9
        own[_TAG] = 0 if tag == NONE else scene.kinds[tag] + 8 * (scene.heads[tag] > it.start)
        if of_turn != NONE:  # "her mother" is someone else in each mouth
            is_owned = text.relations[text.places[scene.heads[of_turn]].start].is_owner
            own[_TURN_TAG] = scene.kinds[of_turn] + 8 * is_owned
        own[_PAUSE] = pause_before(scene.quotations, number) + 6 * it.resumes
        own[_NEXT_PAUSE] = pause_before(scene.quotations, number + 1) + 6 * (not it.is_closed)
        own[_ENDING] = ending
        own[_LENGTH] = bucket(it.end - it.start - 3)
        own[_VERB] = _verb_class(scene, of_turn)
        own[_IS_LOWER] = text.words[min(it.start + 1, it.end - 1)].shape == LOWER
        own[_NARRATION] = 4 * _narration(scene, it.start, -1) + _narration(scene, it.end - 1, 1)
        own[_CONTENT] = content
        own[_BEFORE] = _word_class(text, it.start - 1) if _narration(scene, it.start, -1) else 0
        own[_AFTER] = _word_class(text, it.end) if _narration(scene, it.end - 1, 1) else 0
        own[_CAPITALS] = 2 * capitals > last - it.start
        own[_PARAGRAPHS] = min(scene.paragraphs[it.start] - before, 4)
        own[_REPORTED] = reported
        own[_TWO_BEFORE] = _word_class(text, it.start - 2) if _narration(scene, it.start, -1) else 0
        own[_COUNT] = bucket(len(scene.quotations) // 3)
    return found


def go_on_as_in_news(features: FeatureValues) -> Mask:
    """Where hardly anyone asks or addresses, a bare paragraph adds to the quotation above it."""
    is_talk = (features[:, _CONTENT] & 2 > 0) | np.isin(features[:, _ENDING], (2, 3))
    is_bare = (
        (features[:, _TURN_TAG] == 0)
        & (features[:, _NARRATION] == 0)
        & (features[:, _PARAGRAPHS] == 1)
    )
    is_of_news = is_talk.mean() < 0.2 and (features[:, _TURN_TAG] > 0).mean() >= 0.5
    return is_bare & ~is_talk & ~np.roll(is_talk, 1) & is_of_news
