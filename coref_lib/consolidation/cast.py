"""What a story's conversations show of who is who. Each function gives every mention's entity."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from coref_lib.documents.rules import Rule, Ruled
from coref_lib.mentions.attributes import FINE_TYPES
from coref_lib.mentions.columns import NONE
from coref_lib.mentions.vocabulary import FEMALE, MALE, number_of
from coref_lib.runtime.arrays import Integers
from coref_lib.speech.attribution import Attribution
from coref_lib.speech.quotation_features import LONGEST_PAUSE, pause_before, turns_of
from coref_lib.speech.scene import NAME, PERSON_NOUN, SELF, THING, Scene
from coref_lib.speech.speaker_features import people_in

_OFTEN, _MOSTLY, _SURE = 3, 0.6, 0.7
_SPOKEN = 0.7  # the share of a name's uses in quotations, if it is not the narrator's for them
_A_SCENE = 150  # words
_WE, _THE = FINE_TYPES.index("we"), number_of("the")
Pairs = Iterator[tuple[int, int]]  # entities, of which the first joins the second


def _merged(entities: Integers, pairs: Iterable[tuple[int, int]]) -> Integers:
    into = np.arange(len(entities))
    for joining, kept in pairs:
        if into[joining] != into[kept]:
            into[into == into[joining]] = into[kept]
    return into[entities]


def with_whole_speakers(scene: Scene, clusters: Integers) -> Integers:
    """Before attribution. `clusters` are those of the mentions' names."""
    scene = scene._replace(entities=_merged(scene.entities, _by_name(scene, clusters)))
    return _merged(scene.entities, [*_by_description(scene), *_by_answering(scene, clusters)])


def _by_name(scene: Scene, clusters: Integers) -> Pairs:
    """A name that is tagged is one person's, however rare it is."""
    tagged = {clusters[tag]: scene.entities[tag] for tag in scene.tags[scene.tags != NONE]}
    for mention in np.flatnonzero((clusters != NONE) & np.isin(clusters, [*tagged])):
        yield scene.entities[mention], tagged[clusters[mention]]


def _by_description(scene: Scene) -> Pairs:
    """Those who are tagged as "the stranger" are one, as are the Rabbit and the White Rabbit."""
    people, text, tags = people_in(scene), scene.text, scene.tags[scene.tags != NONE]
    by_noun = defaultdict[tuple[int, bool], Counter[int]](Counter)
    for tag in tags[np.isin(scene.kinds[tags], (THING, PERSON_NOUN, NAME))]:
        start = text.places["start"][head := scene.heads[tag]]
        form, has_a_capital = text.words["form"][head], text.words["initial"][head] > 0
        is_bare = head - start <= 1 + has_a_capital and text.places["end"][head] == head + 1
        if is_bare and text.words["determiner"][start] == _THE:
            by_noun[form, has_a_capital][scene.entities[tag]] += 1
    for own in by_noun.values():
        (usual, count), *others = own.most_common()
        for other, _ in others if count >= _OFTEN else ():
            if people.kinds[other] < NAME or people.sizes[other] < people.sizes[usual]:
                yield other, usual


def _by_answering(scene: Scene, clusters: Integers) -> Pairs:
    """A name is that of whoever answers to it, unless the two converse. Less will do for one that
    only the characters use, such as Lizzy."""
    people, (turns, tags) = people_in(scene), turns_of(scene)
    firsts = np.flatnonzero(np.diff(turns, prepend=-1))
    speakers = scene.entities[tags[firsts]]
    speakers[(tags[firsts] == NONE) | (people.kinds[speakers] < NAME)] = NONE
    answers, callers = defaultdict[int, Counter[int]](Counter), Counter[tuple[int, int]]()
    calls = np.flatnonzero(scene.are_calls & (clusters != NONE))
    made = zip(scene.entities[calls], turns[scene.quoted_in[calls]], strict=True)
    for called, turn in dict.fromkeys(made):
        callers[called, speakers[turn]] += 1
        near = (other for other in (turn - 1, turn + 1) if 0 <= other < len(firsts))
        pauses = ((t, pause_before(scene.quotations, firsts[max(t, turn)])) for t in near)
        others = {speakers[other] for other, pause in pauses if pause < LONGEST_PAUSE}
        answers[called].update(sorted(others - {NONE, speakers[turn]}))
    talks = Counter(map(frozenset, pairwise(speakers)))
    for called, own in answers.items():
        (other, count), (_, second), *_ = *own.most_common(2), (NONE, 0), (NONE, 0)
        against = own[called] + callers[called, other] + talks[frozenset((called, other))]
        genders = people.genders[called], people.genders[other]
        if count < 2 or other == called:
            continue
        is_spoken = (
            scene.quoted_in[(scene.entities == called) & (clusters != NONE)] != NONE
        ).mean() >= _SPOKEN
        is_clear = count >= max(_OFTEN, 1.5 * second, 2 * against) and {*genders} != {MALE, FEMALE}
        is_plain = is_clear and count >= max(2 * _OFTEN, _SPOKEN * own.total())
        if is_plain or (is_spoken and (is_clear or people.kinds[other] == SELF)):
            yield called, other


def with_tags_moved(scene: Scene, said: Attribution, ruled: Ruled) -> Integers:
    """A "he said" or "said her mother" goes to its speaker. Most of an entity's take it along."""
    people, entities = people_in(scene), scene.entities.copy()
    are_sure = (scene.tags != NONE) & (said.speakers != NONE) & (said.chances >= _SURE)
    are_sure &= (scene.kinds[scene.tags] < NAME) & (entities[scene.tags] != entities[said.speakers])
    tags, speakers = scene.tags[are_sure], entities[said.speakers[are_sure]]
    entities[tags] = speakers
    ruled.note(tags, Rule.SPEAKER, said.chances[are_sure])
    moves = Counter(zip(scene.entities[tags], speakers, strict=True))
    most = (pair for pair, count in moves.items() if 2 * count > people.tagged[pair[0]])
    return _merged(entities, ((a, b) for a, b in most if people.kinds[a] < NAME <= people.kinds[b]))


def with_we_by_scene(heads: Integers, families: Integers, entities: Integers) -> Integers:
    """A we that is never spelt out is not known to be the we of some pages before."""
    is_only_we = np.bincount(entities, families == _WE) > _MOSTLY * np.bincount(entities)
    own = np.flatnonzero(is_only_we[entities])
    own = own[np.argsort(entities[own], kind="stable")]
    begins = (np.diff(entities[own], prepend=-1) != 0) | (np.diff(heads[own], prepend=0) > _A_SCENE)
    entities = entities.copy()
    entities[own] = NONE
    entities[own] = np.setdiff1d(np.arange(len(entities)), entities)[begins.cumsum() - 1]
    return entities
