"""A document as attribution sees it: who is mentioned, who is tagged, and who is called."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.mentions.attributes import FINE_TYPES
from coref_lib.mentions.columns import NONE, Text
from coref_lib.mentions.vocabulary import FEMALE, LOWER, MALE, PERSON, SYMBOL, number_of
from coref_lib.runtime.arrays import Integers, Mask
from coref_lib.runtime.kernels import first_from, kernel, kernel_inner
from coref_lib.speech.quotations import quotations_at

FIRST_PERSON, SECOND_PERSON, _HE, _SHE = map(FINE_TYPES.index, ("i", "you", "he", "she"))
_NO_PRONOUN = FINE_TYPES.index("other")
STOP, COMMA, COLON, PERIOD, _A_PERSON = map(number_of, (".", ",", ":", ".", "PERSON"))
_FROM, _OF, _VOICE = map(number_of, ("from", "of", "voice"))
_PARTICIPLE = number_of("VBN")
_BEFORE_A_CALL = tuple(map(number_of, "my dear dearest oh o old little poor good yes no".split()))
# The kinds of mention. An entity has the last that any of its mentions has.
NOBODY, OTHER_PRONOUN, HE_OR_SHE, THING, PERSON_NOUN, NAME, SELF = range(7)
_IN_A_TAG = 9  # words from the quotation


class Mentions(NamedTuple):
    heads: Integers
    entities: Integers
    kinds: Integers
    genders: Integers


class Scene(NamedTuple):
    text: Text
    quotations: NDArray[Any]
    paragraphs: Integers  # of each word
    stops: Integers  # for each word, the sentence and paragraph ends before it in the narration
    heads: Integers  # this and the next five have an entry for each mention
    entities: Integers
    kinds: Integers
    genders: Integers
    quoted_in: Integers  # the number of a quotation, or NONE
    are_calls: Mask  # as in "Come, Anne, sit down"
    tags: Integers  # for each quotation, the mention in its "said Anne", or NONE


def mentions_of(
    text: Text, heads: Integers, entities: Integers, people: Mask, genders: Integers, left_out: Mask
) -> Mentions:
    """`people` and `genders` are what their names say."""
    # A model may offer several spans with one head, and link only the right one.
    are_alone, is_linked_head = (
        np.bincount(entities)[entities] == 1,
        np.zeros(len(text.words), bool),
    )
    is_linked_head[heads[~are_alone & ~left_out]] = True
    left_out = left_out | (are_alone & is_linked_head[heads])
    kinds, own = _kinds_of(text, heads, people)
    return Mentions(
        heads, entities, np.where(left_out, NOBODY, kinds), np.where(genders, genders, own)
    )


def are_plainly_tagged(scene: Scene) -> Mask:
    """By a name, or a noun with a capital, that is the subject of a verb of saying; or a sender."""
    text, heads = scene.text, scene.heads[scene.tags]
    says = (
        text.relations["is_subject"][heads] & text.words["reports"][text.places["governor"][heads]]
    )
    is_named = (text.words["initial"][heads] > 0) & (scene.kinds[scene.tags] >= THING)
    is_named |= scene.kinds[scene.tags] == NAME
    lead = np.maximum(scene.quotations["start"] - 2, 0)  # as in: party leader Ann Lee said,
    says |= text.words["reports"][lead] * (text.places["name_start"][lead - 1] == heads + 1)
    says |= text.words["reports"][np.minimum(text.places["name_end"][heads], len(text.words) - 1)]
    return (scene.tags != NONE) & ((is_named & (says > 0)) | _are_sent(scene))


@kernel
def _are_sent(scene: Scene) -> Mask:
    found = np.zeros(len(scene.tags), np.bool_)
    for number, tag in enumerate(scene.tags):
        found[number] = tag != NONE and is_its_sender(scene, scene.quotations[number], tag)
    return found


def quoters(scene: Scene, tags: Integers) -> Integers:
    """In a transcript, whose turn each quotation is in, unless its tag is their own "I said"."""
    labels = scene.text.places["speaker"]
    selves = np.flatnonzero(
        (scene.kinds == SELF) & (scene.quoted_in == NONE) & (labels[scene.heads] != 0)
    )
    of_label = dict(zip(labels[scene.heads[selves]], scene.entities[selves], strict=True))
    found = np.array([of_label.get(label, NONE) for label in labels[scene.quotations["start"]]])
    return np.where((tags != NONE) & (scene.entities[tags] == found), NONE, found)


def are_titles(scene: Scene) -> Mask:
    """As in: she wrote an essay, "Home," in 1999."""
    tags, classes = scene.text.tags, scene.text.words["noun_class"]
    comma, noun = (np.maximum(scene.quotations["start"] - back, 0) for back in (1, 2))
    after = np.minimum(scene.quotations["end"], len(tags) - 1)
    is_a_work = ~np.isin(classes[noun], (MALE, FEMALE, PERSON)) & (
        scene.text.relations["is_object"][noun] > 0
    )
    is_a_work &= tags["is_noun"][noun] > tags["is_proper"][noun]
    goes_on = (tags["is_preposition"][after] > 0) & (scene.text.words["shape"][after] == LOWER)
    return is_a_work & (tags["name"][comma] == COMMA) & goes_on


def scene_of(
    text: Text, quotations: NDArray[Any], paragraphs: Integers, mentions: Mentions
) -> Scene:
    heads, entities, kinds, _ = mentions
    quoted_in, stops = quotations_at(quotations, heads), _stops_before(text, quotations, paragraphs)
    are_calls = _are_calls(text, heads, kinds, quoted_in)
    tags = np.full(len(quotations), NONE)
    scene = Scene(text, quotations, paragraphs, stops, *mentions, quoted_in, are_calls, tags)
    _find_tags(scene)
    # The Gryphon is somebody wherever it is mentioned, once it has spoken.
    are_talkers = np.isin(entities, entities[tags[tags != NONE]]) & (
        text.tags["is_noun"][heads] > 0
    )
    return scene._replace(kinds=np.where(are_talkers & (kinds == NOBODY), THING, kinds))


@kernel_inner
def _is_said(text: Text, word: int) -> bool:
    """No list has every such verb, so one that touches a quotation counts too."""
    if word > 0 and text.words[word - 1].is_be and text.tags[word].name == _PARTICIPLE:
        return False  # who was told did not speak
    if text.words[word].reports or not text.tags[word].is_verb:
        return text.words[word].reports != 0
    follows = word > 0 and text.tags[word - 1].quote < 0
    follows |= word > 1 and text.tags[word - 2].quote < 0 and text.words[word - 1].shape == LOWER
    leads = word + 2 < len(text.tags) and text.tags[word + 2].quote > 0
    return follows or (leads and text.tags[word + 1].name in (COMMA, COLON))


@kernel_inner
def _has_a_subject(text: Text, verb: int) -> bool:
    child = text.places[verb].first_child
    while child != NONE and not text.relations[child].is_subject:
        child = text.places[child].next_sibling
    return child != NONE


@kernel_inner
def speech_verb(text: Text, head: int) -> int:
    """The verb of saying whose subject it is, or that it stands beside. Or else NONE."""
    place = text.places[head]
    is_a_subject = place.governor != NONE and text.relations[head].is_subject
    if is_a_subject and _is_said(text, place.governor):
        return place.governor + 0
    verb = text.places[place.governor].first_child if is_a_subject else NONE
    while verb != NONE:  # she rose and said, or began to say
        is_joined = text.relations[verb].is_conjunct or text.relations[verb].is_clause
        if is_joined and verb > head and _is_said(text, verb) and not _has_a_subject(text, verb):
            return verb + 0
        verb = text.places[verb].next_sibling
    for word in (head + 1, head - 1, place.name_start - 1, place.name_end + 0, place.start - 1):
        if 0 <= word < len(text.words) and _is_said(text, word):
            return word
    return NONE


@kernel
def _kinds_of(text: Text, heads: Integers, people: Mask) -> tuple[Integers, Integers]:
    """With the gender of each."""
    kinds, genders = np.zeros(len(heads), np.int64), np.zeros(len(heads), np.int64)
    for mention, head in enumerate(heads):
        word, tag = text.words[head], text.tags[head]
        if word.pronoun == FIRST_PERSON:
            kinds[mention] = SELF
        elif word.pronoun in (_HE, _SHE):
            kinds[mention], genders[mention] = HE_OR_SHE, MALE if word.pronoun == _HE else FEMALE
        elif people[mention] or (tag.is_proper and text.places[head].name_type == _A_PERSON):
            kinds[mention] = NAME
        elif tag.is_noun and word.noun_class in (MALE, FEMALE, PERSON) and not tag.is_plural:
            kinds[mention] = PERSON_NOUN
            genders[mention] = word.noun_class * (word.noun_class != PERSON)
        elif tag.is_proper and (text.relations[head].is_subject or speech_verb(text, head) != NONE):
            kinds[mention] = THING
        elif not tag.is_verb and word.pronoun != SECOND_PERSON and speech_verb(text, head) != NONE:
            is_a_noun = word.pronoun == _NO_PRONOUN
            kinds[mention] = THING * (tag.is_noun or tag.is_number) if is_a_noun else OTHER_PRONOUN
    return kinds, genders


def _stops_before(text: Text, quotations: NDArray[Any], paragraphs: Integers) -> Integers:
    """Counted by punctuation, since parsers disagree on where `"Go!" he said` is cut."""
    is_stop = text.tags["name"] == STOP
    for start, end, *_ in quotations.tolist():
        is_stop[start:end] = False
        is_stop[end - 1] = end < len(paragraphs) and paragraphs[end] != paragraphs[start]
    return is_stop.cumsum() - is_stop


@kernel
def _are_calls(text: Text, heads: Integers, kinds: Integers, quoted_in: Integers) -> Mask:
    found = np.zeros(len(heads), np.bool_)
    for mention, head in enumerate(heads):
        if quoted_in[mention] == NONE or kinds[mention] not in (NAME, PERSON_NOUN):
            continue
        start, end = (
            min(text.places[head].name_start, head),
            max(text.places[head].name_end, head + 1),
        )
        while start > 1 and text.tags[start - 1].is_proper:
            start -= 1
        while start > 1 and text.words[start - 1].form in _BEFORE_A_CALL:
            start -= 1
        is_closed_off = end < len(text.words) and text.tags[end].is_punctuation
        found[mention] = is_closed_off and text.words[start - 1].shape == SYMBOL
    return found


@kernel_inner
def is_its_sender(scene: Scene, quotation: Any, mention: int) -> bool:
    """As in: a note from Ada: "Back soon"."""
    text, place = scene.text, scene.text.places[scene.heads[mention]]
    leads = place.name_end + 1 == quotation.start and text.tags[place.name_end].name == COLON
    if not (leads and scene.kinds[mention] in (NAME, PERSON_NOUN)):
        return False
    for word in range(max(place.name_start - 2, 1), place.name_start):
        if text.words[word].form == _FROM:
            return text.tags[word - 1].is_noun != 0
    return False


@kernel_inner
def _tag_beside(scene: Scene, it: Any, step: int) -> int:
    """On one side, in its own sentence. A subject is better than what only touches the verb."""
    text, edge, found = scene.text, it.end - 1 if step > 0 else it.start, NONE
    lead = max(it.start - 1 - text.tags[max(it.start - 1, 0)].is_punctuation, 0)
    is_led = step < 0 and text.words[lead].reports and not _has_a_subject(text, lead)
    mention = first_from(scene.heads, edge + (step > 0)) - (step < 0)
    while 0 <= mention < len(scene.heads) and scene.quoted_in[mention] == NONE:
        head, relation = scene.heads[mention], text.relations[scene.heads[mention]]
        is_near = scene.stops[head] == scene.stops[edge] and head - edge <= _IN_A_TAG
        if not is_near or (scene.paragraphs[head] != scene.paragraphs[edge] and step > 0):
            break
        if is_its_sender(scene, it, mention):
            return mention
        is_an_owner = relation.is_owner or (
            head + 1 < len(text.tags) and text.tags[head + 1].is_possessive
        )
        if is_an_owner and step > 0 and text.words[it.end].is_be and scene.kinds[mention]:
            return mention  # was Anne's reply
        is_next = step > 0 and relation.is_subject and text.places[head].start == it.end
        says = is_next or (is_led and relation.is_subject) or speech_verb(text, head) != NONE
        if scene.kinds[mention] != NOBODY and not is_an_owner and says:
            if step > 0 or relation.is_subject:
                return mention
            found = mention if found == NONE else found
        mention += step
    return found


@kernel_inner
def _before_its_verb(scene: Scene, edge: int, step: int) -> int:
    """The name in "Leeds University economist Ann Lee said", which a parser often cuts wrongly."""
    text = scene.text
    for verb in range(edge, edge + step * (_IN_A_TAG if step > 0 else 2), step):
        if (
            not 0 < verb < len(text.words)
            or scene.paragraphs[verb] != scene.paragraphs[edge - step]
        ):
            break
        if text.words[verb].reports:
            mention = first_from(scene.heads, verb) - 1
            while mention >= 0 and scene.heads[mention] >= text.places[verb - 1].name_start - 1:
                if scene.kinds[mention] == NAME and scene.quoted_in[mention] == NONE:
                    return mention
                mention -= 1
        if text.tags[verb].is_verb or text.tags[verb].quote or text.tags[verb].name == STOP:
            break
    return NONE


@kernel_inner
def _named_in(scene: Scene, tag: int) -> int:
    """The name in "the voice of Ann" and in "the mayor, Ann Lee", or else the tag itself."""
    if tag == NONE or scene.kinds[tag] not in (THING, PERSON_NOUN):
        return tag
    text, head = scene.text, scene.heads[tag]
    for other in range(tag + 1, min(tag + 6, len(scene.heads))):
        word = scene.heads[other]
        is_beside = text.relations[word].is_apposition and text.places[word].governor == head
        is_inside = (
            text.words[head].form == _VOICE
            and word <= head + 5
            and text.words[min(head + 1, word)].form == _OF
        )
        if scene.kinds[other] == NAME and (is_beside or is_inside):
            scene.kinds[tag] = NOBODY
            return other
    return tag


@kernel
def _find_tags(scene: Scene) -> None:
    text = scene.text
    for number, it in enumerate(scene.quotations):
        is_over = it.end >= len(text.words) or (
            text.words[it.end - 2].form == PERIOD and text.words[it.end].shape != LOWER
        )
        tag = NONE if is_over else _before_its_verb(scene, it.end, 1)
        tag = _tag_beside(scene, it, 1) if tag == NONE and not is_over else tag
        if tag != NONE and number + 1 < len(scene.quotations):
            tag = tag if scene.heads[tag] < scene.quotations[number + 1].start else NONE
        tag = _before_its_verb(scene, it.start - 1, -1) if tag == NONE else tag
        scene.tags[number] = _named_in(scene, tag if tag != NONE else _tag_beside(scene, it, -1))
