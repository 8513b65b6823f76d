"""What points to a mention as the speaker of a quotation. The weights rely on their order."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.mentions.attributes import FINE_TYPES
from coref_lib.mentions.columns import NONE, Text
from coref_lib.mentions.vocabulary import FEMALE, LOWER, MALE, PERSON, SYMBOL, number_of
from coref_lib.runtime.arrays import Integers, Mask
from coref_lib.runtime.kernels import first_from, kernel, kernel_inner
from coref_lib.speech.quotations import quotations_at

SPEAKER_FEATURES = (
    *("rank", "distance", "verb", "role", "kind", "quotations between", "joint"),
    *("spoke last", "spoke before", "named in it", "named before", "prominence"),
    *("speaks next", "speaks after next", "called next"),
    *("length", "opening", "ending"),  # of the quotation, for the choice that it is no speech
)
OF_A_MENTION, VALUES = 15, 36
FeatureValues = NDArray[np.int8]
LONGEST_PAUSE = 5  # after which earlier speakers may have left
FIRST_PERSON, SECOND_PERSON, _HE, _SHE = map(FINE_TYPES.index, ("i", "you", "he", "she"))
_NO_PRONOUN = FINE_TYPES.index("other")
_STOP, _COMMA, _COLON, _PERIOD, _A_PERSON = map(number_of, (".", ",", ":", ".", "PERSON"))
_FROM = number_of("from")
NOBODY, _HE_OR_SHE, _SELF, _OTHER_PRONOUN, _NAME, _PERSON_NOUN, _THING = range(7)


class Scene(NamedTuple):
    """A document as attribution sees it."""

    text: Text
    quotations: NDArray[Any]
    heads: Integers  # this and the next three have an entry for each mention
    entities: Integers
    quoted_in: Integers  # the number of a quotation, or NONE
    kinds: Integers
    stops: Integers  # for each word, the sentence and paragraph ends before it in the narration
    sizes: Integers  # of the entities


class Floor(NamedTuple):
    """Who spoke last and before that; and who surely speaks next, and after that. Or NONE."""

    last: int
    before: int
    following: int
    later: int


def scene_of(
    text: Text,
    quotations: NDArray[Any],
    paragraphs: Integers,
    heads: Integers,
    entities: Integers,
    left_out: Mask,
) -> Scene:
    # A model may offer several spans with one head, and link only the right one.
    sizes = np.bincount(entities)
    are_alone, is_linked_head = sizes[entities] == 1, np.zeros(len(text.words), np.bool_)
    is_linked_head[heads[~are_alone]] = True
    left_out = left_out | (are_alone & is_linked_head[heads])
    return Scene(
        text,
        quotations,
        heads,
        entities,
        quotations_at(quotations, heads),
        np.where(left_out, NOBODY, _kinds_of(text, heads)),
        _stops_before(text, quotations, paragraphs),
        sizes,
    )


@kernel_inner
def _is_said(text: Text, word: int) -> bool:
    """No list has every such verb, so one that touches a quotation counts too."""
    if text.words[word].reports or not text.tags[word].is_verb:
        return text.words[word].reports != 0
    follows = word > 0 and text.tags[word - 1].quote < 0
    follows |= word > 1 and text.tags[word - 2].quote < 0 and text.words[word - 1].shape == LOWER
    leads = word + 2 < len(text.tags) and text.tags[word + 2].quote > 0
    return follows or (leads and text.tags[word + 1].name in (_COMMA, _COLON))


@kernel_inner
def _speech_verb(text: Text, head: int) -> int:
    """2 for the subject of a verb of saying, and 1 for what stands beside one."""
    place = text.places[head]
    is_a_subject = place.governor != NONE and text.relations[head].is_subject
    if is_a_subject and _is_said(text, place.governor):
        return 2
    for word in (head + 1, head - 1, place.name_start - 1, place.name_end + 0, place.start - 1):
        if 0 <= word < len(text.words) and _is_said(text, word):
            return 1
    return 0


@kernel
def _kinds_of(text: Text, heads: Integers) -> Integers:
    kinds = np.zeros(len(heads), np.int64)
    for mention, head in enumerate(heads):
        word, tag = text.words[head], text.tags[head]
        if word.pronoun == FIRST_PERSON:
            kinds[mention] = _SELF
        elif word.pronoun in (_HE, _SHE):
            kinds[mention] = _HE_OR_SHE
        elif tag.is_proper and text.places[head].name_type == _A_PERSON:
            kinds[mention] = _NAME
        elif tag.is_noun and word.noun_class in (MALE, FEMALE, PERSON):
            kinds[mention] = _PERSON_NOUN
        elif tag.is_proper and text.relations[head].is_subject:
            kinds[mention] = _THING
        elif not tag.is_verb and word.pronoun != SECOND_PERSON and _speech_verb(text, head):
            kinds[mention] = _THING if word.pronoun == _NO_PRONOUN else _OTHER_PRONOUN
    return kinds


def _stops_before(text: Text, quotations: NDArray[Any], paragraphs: Integers) -> Integers:
    """Counted by punctuation, since parsers disagree on where `"Go!" he said` is cut."""
    is_stop = text.tags["name"] == _STOP
    for start, end, *_ in quotations.tolist():
        is_stop[start:end] = False
        is_stop[end - 1] = end < len(paragraphs) and paragraphs[end] != paragraphs[start]
    return is_stop.cumsum() - is_stop


@kernel_inner
def is_called(text: Text, head: int) -> bool:
    """As in "Come, Anne, sit down"."""
    place, count = text.places[head], len(text.words)
    start = max(
        place.name_start - 1 - (text.words[max(place.name_start - 1, 0)].shape != SYMBOL), 0
    )
    is_set_off = text.words[start].shape == SYMBOL or text.words[start].pronoun == FIRST_PERSON
    return is_set_off and place.name_end < count and text.tags[place.name_end].is_punctuation


@kernel_inner
def is_its_sender(scene: Scene, quotation: Any, mention: int) -> bool:
    """As in: a note from Ada: "Back soon"."""
    text, place = scene.text, scene.text.places[scene.heads[mention]]
    leads = place.name_end + 1 == quotation.start and text.tags[place.name_end].name == _COLON
    if not (leads and scene.kinds[mention] in (_NAME, _PERSON_NOUN)):
        return False
    for word in range(max(place.name_start - 2, 1), place.name_start):
        if text.words[word].form == _FROM:
            return text.tags[word - 1].is_noun != 0
    return False


@kernel_inner
def _naming(scene: Scene, quotation: int, entity: int) -> int:
    """2 if the quotation calls out to the entity, and 1 if it speaks of it."""
    found, it = 0, scene.quotations[quotation]
    for mention in range(first_from(scene.heads, it.start), len(scene.heads)):
        if scene.heads[mention] >= it.end:
            break
        if scene.entities[mention] == entity and scene.kinds[mention] in (_NAME, _HE_OR_SHE):
            is_a_call = scene.kinds[mention] == _NAME and is_called(
                scene.text, scene.heads[mention]
            )
            found = max(found, 1 + is_a_call)
    return found


@kernel_inner
def _bucket(count: int) -> int:
    return (count > 0) + (count > 1) + (count > 3) + (count > 7) + (count > 15) + (count > 40)


@kernel_inner
def _ending(text: Text, it: Any) -> int:
    last = max(it.end - 1 - it.is_closed, it.start)
    if text.tags[last].name == _COMMA:
        return 0
    return 1 if text.words[last].form == _PERIOD else 2 if text.words[last].shape == SYMBOL else 3


@kernel_inner
def _opening(text: Text, it: Any) -> int:
    tag = text.tags[max(it.start - 1, 0)].name
    if it.start == 0 or tag == _STOP or text.tags[it.start - 1].quote:
        return 0
    return 1 if tag == _COMMA else 2 if tag == _COLON else 3


@kernel_inner
def pause_before(quotations: NDArray[Any], number: int) -> int:
    """From 0, within a speech, to LONGEST_PAUSE, after much narration."""
    it = quotations[number]
    gap = it.start - quotations[number - 1].end if number else 1000
    if it.resumes or it.shares_paragraph:
        return 0 if it.resumes or gap < 12 else 1
    return 2 + (gap > 8) + (gap > 40) + (gap > 150)


@kernel_inner
def describe_mention(
    scene: Scene, number: int, mention: int, rank: int, floor: Floor, features: FeatureValues
) -> None:
    """`rank` counts the nearer candidates on its side; NONE is for one from earlier speech."""
    text, it, head = scene.text, scene.quotations[number], scene.heads[mention]
    entity, is_after, relation = scene.entities[mention], head >= it.end, text.relations[head]
    edge, step, between = (it.end, 1, 0) if is_after else (it.start, -1, 0)
    for other in (number + step, number + 2 * step, number + 3 * step):
        if 0 <= other < len(scene.quotations):
            between += (head - scene.quotations[other].start) * step > 0
    stops = min(abs(scene.stops[head] - scene.stops[edge - is_after]), 2)
    reach = 3 * is_after + (2 if between else stops)  # 0 and 3 are in the quotation's own sentence
    verb, pause = _speech_verb(text, head), pause_before(scene.quotations, number)
    role = 1 if relation.is_subject else 2 if relation.is_owner else 3 * relation.is_object
    if is_its_sender(scene, it, mention):
        verb, role = 2, 1
    joint = _ending(text, it) if is_after else _opening(text, it)
    features[0] = (
        16 + (scene.quoted_in[mention] != NONE) if rank == NONE else 8 * is_after + min(rank, 7)
    )
    features[1] = 7 * is_after + _bucket(abs(head - edge) - (not is_after))
    features[2] = 3 * reach + verb
    features[3] = 4 * reach + role
    features[4] = 2 * scene.kinds[mention] + (reach % 3 == 0)
    features[5] = 16 * is_after + 4 * between + 2 * (verb > 0) + (stops == 0)
    features[6] = 16 * is_after + 4 * joint + 1 + (verb > 0 or role == 1) if reach % 3 == 0 else 0
    features[7] = 2 * pause + (entity == floor.last)
    features[8] = 2 * pause + (entity == floor.before)
    features[9] = _naming(scene, number, entity)
    features[10] = 3 * pause + _naming(scene, number - 1, entity) if number else 0
    features[11] = _bucket(scene.sizes[entity] - 1)
    if number + 1 < len(scene.quotations):
        pause = pause_before(scene.quotations, number + 1)
        features[12] = 2 * pause + (entity == floor.following) if floor.following != NONE else NONE
        features[13] = 2 * pause + (entity == floor.later) if floor.later != NONE else NONE
        features[14] = 3 * pause + _naming(scene, number + 1, entity)


@kernel_inner
def describe_quotation(scene: Scene, number: int, features: FeatureValues) -> None:
    text, it = scene.text, scene.quotations[number]
    is_lower = text.words[min(it.start + 1, it.end - 1)].shape == LOWER
    features[OF_A_MENTION] = _bucket(it.end - it.start - 3)
    features[OF_A_MENTION + 1] = 2 * _opening(text, it) + is_lower
    features[OF_A_MENTION + 2] = 2 * _ending(text, it) + (
        pause_before(scene.quotations, number) == 0
    )
