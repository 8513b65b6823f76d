"""How likely each mention is to be right. Stored calibrations rely on the order of the features."""

from operator import contains
from typing import NamedTuple

import numpy as np

from coref_lib.documents.antecedent_scores import AntecedentScores
from coref_lib.entities.naming import Members, Naming
from coref_lib.mentions.attributes import FINE_TYPES
from coref_lib.mentions.parts_of_speech import PartOfSpeech
from coref_lib.mentions.vocabulary import FEMALE, MALE, TAGS, WORDS_BY_CLASS, number_of
from coref_lib.runtime.arrays import Floats, Integers, Mask
from coref_lib.runtime.kernels import kernel, kernel_inner

FEATURE_COUNT = 19
# Each sort of mention has weights of its own.
HE_OR_SHE, IT, THEY, SPEAKING, NAME, NOUN, OTHER = range(7)
SORTS = 7

_HE, _SHE, _IT, _THEY, _OTHER = map(FINE_TYPES.index, ("he", "she", "it", "they", "other"))
_FAMILIES = len(FINE_TYPES)
_FURTHEST, _LARGEST = 100, 150  # sentences and mentions; no calibration has seen a novel's
_OF_KIND = {"name": NAME, "noun": NOUN, "verb": OTHER, "demonstrative": OTHER, "pronoun": SPEAKING}


class _Columns(NamedTuple):
    """With an entry for each member."""

    entities: Integers
    representatives: Integers
    sorts: Integers
    sentences: Integers
    share_the_name: Mask  # its head is a word of its entity's name
    words: np.ndarray  # of its head, as is the tag
    tags: np.ndarray


class CalibrationFeatures(NamedTuple):
    values: Floats  # a row for each member
    sorts: Integers
    anchors: Integers  # the nearest member on its likeliest path that is no pronoun


def calibration_features(
    members: Members, namings: list[Naming], scored: AntecedentScores, temperature: float
) -> CalibrationFeatures:
    document, heads = members.document, members.heads
    names = [document.words[name.start : name.end] for _, name in namings]
    head_words = list(map(document.words.__getitem__, heads))
    name_of_each = map(names.__getitem__, members.entities.tolist())
    found = _features(
        members.entities,
        np.array([naming.representative for naming in namings]),
        np.fromiter(map(_OF_KIND.__getitem__, members.kinds), np.int64, len(heads)),
        np.searchsorted(document.sentence_starts, heads, "right"),
        np.array(list(map(contains, name_of_each, head_words))),
        *(_in_english if members.parts_of_speech is None else _by_part_of_speech)(
            members, head_words
        ),
        *scored.top_at(temperature),
        np.array(scored.rows),
        temperature,
    )
    return CalibrationFeatures(*found)


def _in_english(members: Members, head_words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    tags = members.document.tags or []
    return WORDS_BY_CLASS.rows(head_words), TAGS.rows(map(tags.__getitem__, members.heads))


def _by_part_of_speech(members: Members, head_words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Without gender or number. A person's pronoun is weighed as "he" is, and others as "it"."""
    assert members.parts_of_speech is not None
    words, tags = (np.zeros(len(head_words), table.dtype) for table in (WORDS_BY_CLASS, TAGS))
    are_people = np.array(list(map(members.is_a_person, range(len(members.of_entity)))), np.bool_)
    are_third = members.parts_of_speech[members.heads] == PartOfSpeech.THIRD_PERSON
    words["pronoun"] = np.where(are_third, np.where(are_people[members.entities], _HE, _IT), _OTHER)
    words["singular"] = [number_of(word.lower()) for word in head_words]
    return words, tags


@kernel
def _features(
    entities: Integers,
    representatives: Integers,
    sorts: Integers,
    sentences: Integers,
    share_the_name: Mask,
    words: np.ndarray,
    tags: np.ndarray,
    top: Integers,
    scores: Floats,
    rows: Integers,
    temperature: float,
) -> tuple[Floats, Integers, Integers]:
    """It takes plain arrays, since passing a named tuple costs more than a short text does."""
    chiefs = np.array([representatives[entity] for entity in entities])
    columns = _Columns(entities, chiefs, sorts, sentences, share_the_name, words, tags)
    antecedents, chances = _chances(top, scores, rows, entities, temperature)
    best_scores = np.array([scores[row, 0] / temperature for row in rows])
    anchors = _anchors(columns, antecedents, chances)
    return _values(columns, antecedents, chances, best_scores, anchors), sorts, anchors


@kernel
def _chances(
    top: Integers, scores: Floats, rows: Integers, entities: Integers, temperature: float
) -> tuple[Integers, Floats]:
    """Each member's antecedents in its own entity, by a softmax over all of them and the dummy."""
    member_at = np.full(len(top), len(rows))
    for member, row in enumerate(rows):
        member_at[row] = member
    shape = len(rows), top.shape[1]
    antecedents, chances = np.zeros(shape, np.int64), np.zeros(shape)
    for member, row in enumerate(rows):
        highest = max(scores[row, 0], 0.0)
        total = np.exp(-highest / temperature)
        for rank in range(shape[1]):
            odds = np.exp((scores[row, rank] - highest) / temperature)
            other = member_at[top[row, rank]]
            total += odds
            if other < member and entities[other] == entities[member]:
                antecedents[member, rank], chances[member, rank] = other, odds
        for rank in range(shape[1]):
            chances[member, rank] /= total
    return antecedents, chances


@kernel
def _anchors(columns: _Columns, antecedents: Integers, chances: Floats) -> Integers:
    """The representative, where a path meets only pronouns."""
    anchors = columns.representatives.copy()
    for member in range(len(anchors)):
        if columns.sorts[member] >= NAME:
            anchors[member] = member
            continue
        for rank in range(chances.shape[1] - 1, -1, -1):
            if chances[member, rank] > 0:
                anchors[member] = anchors[antecedents[member, rank]]
    return anchors


@kernel
def _passed(representatives: Integers, antecedents: Integers, chances: Floats) -> Floats:
    """For each member, the chance that the representative's own path leads through it."""
    passed = np.zeros(len(representatives))
    for member in range(len(passed) - 1, -1, -1):
        passed[member] += representatives[member] == member
        for rank in range(chances.shape[1]):
            passed[antecedents[member, rank]] += passed[member] * chances[member, rank]
    return passed


@kernel
def _reached(antecedents: Integers, chances: Floats, passed: Floats, are_goals: Mask) -> Floats:
    """The chance that a member's path meets the representative's, or comes to another goal."""
    reached = passed.copy()
    for member in range(len(reached)):
        onward = 0.0
        for rank in range(chances.shape[1]):
            other = antecedents[member, rank]
            onward += chances[member, rank] * (1.0 if are_goals[other] else reached[other])
        reached[member] += (1 - reached[member]) * onward
    return reached


@kernel_inner
def _log_odds(chance: float) -> float:
    chance = min(max(chance, 0.002), 0.998)
    return np.log(chance / (1 - chance))


@kernel_inner
def _sort_of_pronoun(family: int) -> int:
    if family in (_HE, _SHE):
        return HE_OR_SHE
    return IT if family == _IT else THEY if family == _THEY else SPEAKING


@kernel
def _values(
    columns: _Columns,
    antecedents: Integers,
    chances: Floats,
    best_scores: Floats,
    anchors: Integers,
) -> Floats:
    """This also tells the sorts of pronoun apart."""
    entities, representatives, sorts, sentences, share_the_name, words, tags = columns
    count = len(entities)
    are_full, are_alike = np.zeros(count, np.bool_), np.zeros(count, np.bool_)
    families = np.zeros((entities[-1] + 1, _FAMILIES))
    sizes, fulls, alikes = np.zeros(len(families)), np.zeros(len(families)), np.zeros(len(families))
    for member, entity in enumerate(entities):
        are_full[member] = sorts[member] >= NAME
        is_same_word = words[member].singular == words[representatives[member]].singular
        are_alike[member] = are_full[member] and (is_same_word or share_the_name[member])
        sizes[entity] += 1
        fulls[entity] += are_full[member]
        alikes[entity] += are_alike[member]
        if not are_full[member]:
            sorts[member] = _sort_of_pronoun(words[member].pronoun)
            families[entity, words[member].pronoun] += 1
    passed = _passed(representatives, antecedents, chances)
    to_representative = _reached(antecedents, chances, passed, np.zeros(count, np.bool_))
    to_its_like = _reached(antecedents, chances, passed, are_alike)
    to_any_words = _reached(antecedents, chances, passed, are_full)
    values = np.zeros((count, FEATURE_COUNT))
    for member, entity in enumerate(entities):
        own, chief, anchor = values[member], representatives[member], anchors[member]
        family, is_plural = words[member].pronoun, tags[member].is_plural or sorts[member] == THEY
        gender = words[chief].name_gender if sorts[chief] == NAME else words[chief].noun_class
        own[0] = 1
        own[1] = _log_odds(to_representative[member])
        own[2] = _log_odds(to_its_like[member])
        own[3] = _log_odds(to_any_words[member])
        own[4] = min(max(best_scores[member], -5.0), 12.0)
        own[5] = min(max(best_scores[chief], -5.0), 12.0)
        own[6] = member < chief
        own[7] = np.log1p(min(abs(sentences[member] - sentences[chief]), _FURTHEST))
        own[8] = np.log1p(abs(sentences[member] - sentences[anchor]))
        own[9] = np.log(min(sizes[entity], _LARGEST))
        own[10] = (alikes[entity] + 0.5) / (fulls[entity] + 0.5)
        own[11] = (families[entity, family] + 1) / (sizes[entity] - fulls[entity] + 1)
        own[12] = is_plural != tags[anchor if anchor != member else chief].is_plural
        own[13] = (family == _HE and gender == MALE) or (family == _SHE and gender == FEMALE)
        own[14] = are_alike[anchor]
        own[15] = anchor == chief
        own[16], own[17] = sorts[chief] == NAME, sorts[chief] == NOUN
        own[18] = sorts[anchor] == NAME
    return values


class Certainty(NamedTuple):
    """With an entry for each member."""

    of_name: list[float]
    anchors: list[int]  # see `CalibrationFeatures`
    of_anchor: list[float]  # that it refers to what its anchor does


def could_be_replaced(sorts: Integers, anchors: Integers) -> Mask:
    """Third-person pronouns with words to take. The odds of an anchor are fitted on these."""
    return (sorts < SPEAKING) & ((sorts == NAME) | (sorts == NOUN))[anchors]


def certainty_of(members: Members, namings: list[Naming], scored: AntecedentScores) -> Certainty:
    calibration = scored.calibration
    values, sorts, anchors = calibration_features(members, namings, scored, calibration.temperature)
    weights = calibration.weights[:, sorts]
    chances = (0.5 + 0.5 * np.tanh(0.5 * (weights * values).sum(2))).round(3).clip(0.001, 0.999)
    representatives = np.array([naming.representative for naming in namings])
    # A name or a speaker places a mention with its like, however far off they are.
    if (ruled := scored.ruled_chances()) is not None:
        by_rule = np.minimum(ruled, ruled[representatives][members.entities]).round(3)
        chances[0] = np.where(np.isnan(by_rule), chances[0], by_rule)
    # Where both answer one question, an edit and its mention must give one figure.
    is_one = could_be_replaced(sorts, anchors) & (anchors == representatives[members.entities])
    chances[0, is_one], chances[0, representatives] = chances[1, is_one], 1
    of_name, of_anchor = chances.tolist()
    return Certainty(of_name, anchors.tolist(), of_anchor)
