"""The mention-entity pass (§6.4): a link holds only if the two entities so far can be one."""

from typing import NamedTuple

import numpy as np

from coref_lib.approaches.approach import Arcs
from coref_lib.documents.antecedent_scores import Rulings, TopCandidates
from coref_lib.documents.rules import Rule, Ruled
from coref_lib.mentions.attributes import FINE_TYPES
from coref_lib.mentions.columns import NONE
from coref_lib.mentions.vocabulary import FEMALE, MALE
from coref_lib.runtime.arrays import Floats, Integers, Mask
from coref_lib.runtime.kernels import argmax, kernel, kernel_inner

_I, _YOU, _HE, _SHE, _IT, _WE, _THEY = map(FINE_TYPES.index, "i you he she it we they".split())
UNLABELLED = -2  # as the speaker of a line that has none
_ESTABLISHED = 12  # uses of a name; one link is too little to join two of those
_NEAR = 12  # mentions
_FIXED = 0.99  # the strength of a link that follows from a name
_NO_RULE, _LEFT = Rule.NONE.value, Rule.LEFT.value


class Voiced(NamedTuple):
    """With an entry for each mention."""

    families: Integers  # of pronouns
    voices: Integers  # for an I or a you, the quotation that holds it; else NONE
    are_narrators: Mask  # the I of a story
    said_by: Integers  # in a transcript's own words, the speaker as a name cluster; else NONE


class Known(NamedTuple):
    """Of each mention; and, at its first mention, of each entity so far."""

    clusters: Integers
    genders: Integers
    are_people: Mask
    speakers: Integers  # the bit of the speaker who it is, if any
    addressers: Integers  # the bits of those who call it you
    pronouns: Integers  # the bits of the families of its pronouns
    refused: Integers  # those that the user's table rules out
    stated: Integers  # and those that it gives
    are_known: Mask  # in that table
    firsts: Integers  # leads to the first mention


@kernel_inner
def _first(firsts: Integers, mention: int) -> int:
    while firsts[mention] != mention:
        firsts[mention] = firsts[firsts[mention]]
        mention = firsts[mention]
    return mention


@kernel_inner
def _merge(known: Known, one: int, other: int) -> None:
    a, b = _first(known.firsts, one), _first(known.firsts, other)
    kept, joining = min(a, b), max(a, b)
    named, nameless = (joining, kept) if known.clusters[kept] == NONE else (kept, joining)
    known.genders[kept] = known.genders[named] or known.genders[nameless]
    known.firsts[joining], known.clusters[kept] = kept, known.clusters[named]
    known.are_people[kept] |= known.are_people[joining]
    known.speakers[kept] |= known.speakers[joining]
    known.addressers[kept] |= known.addressers[joining]
    known.pronouns[kept] |= known.pronouns[joining]
    known.refused[kept] |= known.refused[joining]
    known.stated[kept] |= known.stated[joining]


@kernel_inner
def _can_link(known: Known, voiced: Voiced, anaphor: int, antecedent: int) -> bool:
    """Who a quoted I or you is will be decided later, so the narration cannot lean on one."""
    if voiced.voices[antecedent] != NONE and voiced.voices[anaphor] == NONE:
        return False
    a, b = _first(known.firsts, anaphor), _first(known.firsts, antecedent)
    if voiced.are_narrators[antecedent] or a == b:
        return a == b
    if known.clusters[a] != NONE and known.clusters[b] != NONE:
        return known.clusters[a] == known.clusters[b]
    family, speaker = voiced.families[anaphor], voiced.said_by[anaphor]
    if known.addressers[a] & known.speakers[b] or known.addressers[b] & known.speakers[a]:
        return False
    if known.pronouns[a] & known.refused[b] or known.pronouns[b] & known.refused[a]:
        return False
    is_he_or_she = known.pronouns[b] & (1 << _HE | 1 << _SHE) != 0
    is_absent = is_he_or_she and not known.speakers[b]
    if family == _YOU and speaker >= 0 and is_absent:
        return False
    if family == _I and speaker == UNLABELLED and known.speakers[b]:
        return False
    if family == _I == voiced.families[antecedent] and speaker != voiced.said_by[antecedent]:
        return False
    is_one_person = known.are_people[b] and is_he_or_she
    if is_one_person and family in (_IT, _WE, _THEY) and not known.stated[b] & 1 << family:
        return False
    return known.genders[a] * known.genders[b] != MALE * FEMALE


@kernel_inner
def _may_rename(known: Known, own: Integers, uses: Integers, anaphor: int, antecedent: int) -> bool:
    """No rule knows every name of a thing, so the model may introduce one as another."""
    if own[antecedent] == NONE or min(uses[own[anaphor]], uses[own[antecedent]]) >= _ESTABLISHED:
        return False
    if known.are_known[anaphor] or known.are_known[antecedent]:
        return False
    return not (known.are_people[anaphor] and known.are_people[_first(known.firsts, antecedent)])


def easy_first(families: Integers, scores: Floats) -> Integers:
    """The order in which to try links, so that of two that cannot both hold, the weaker gives way.

    Pronouns without gender go last, in text order, as their tests depend on who is a he or a she.
    """
    come_last = (families[:, None] == (_I, _YOU, _IT, _WE, _THEY)).any(1)
    return np.argsort(np.where(come_last, np.inf, -scores), kind="stable")


@kernel_inner
def _join_by_stated_pronouns(known: Known, voiced: Voiced, top: Integers, scores: Floats) -> None:
    """The model cannot know that Robert is a she, so an unlinked pronoun looks again."""
    for mention, family in enumerate(voiced.families):
        if family == _IT or _first(known.firsts, mention) != mention:
            continue
        for rank, other in enumerate(top[mention]):
            is_near = scores[mention, rank] > -np.inf and 0 < mention - other <= _NEAR
            entity = _first(known.firsts, other)
            is_stated = known.are_people[entity] and known.stated[entity] & 1 << family != 0
            if is_near and is_stated and _can_link(known, voiced, mention, other):
                _merge(known, mention, other)
                break


@kernel
def join(
    known: Known,
    voiced: Voiced,
    own: Integers,
    anaphors: Integers,
    antecedents: Integers,
    top: Integers,
    scores: Floats,
) -> Integers:
    """For each mention, the first of its entity. A link that is refused gives way to the next best.

    Mentions with the same name cluster in `own` are one entity from the start.
    """
    first_of = np.full(own[argmax(own)] + 2, NONE)
    uses = np.zeros_like(first_of)
    for mention, family in enumerate(voiced.families):
        if not known.are_known[mention]:  # a department may be called IT
            known.pronouns[mention] = 1 << family
        if family in (_HE, _SHE):
            known.genders[mention] = MALE if family == _HE else FEMALE
        if own[mention] != NONE or voiced.are_narrators[mention]:  # the narrator's slot is NONE
            uses[own[mention]] += 1
            if first_of[own[mention]] == NONE:
                first_of[own[mention]] = mention
            _merge(known, first_of[own[mention]], mention)
    for arc, anaphor in enumerate(anaphors):
        best = antecedents[arc]
        if best == NONE or voiced.are_narrators[anaphor]:
            continue
        is_new = own[anaphor] != NONE and first_of[own[anaphor]] == anaphor
        if is_new and _may_rename(known, own, uses, anaphor, best):
            _merge(known, anaphor, best)
            continue
        for rank in range(-1, top.shape[1]):
            if rank >= 0 and scores[anaphor, rank] <= 0:
                break
            other = best if rank < 0 else top[anaphor, rank]
            if _can_link(known, voiced, anaphor, other):
                _merge(known, anaphor, other)
                break
    _join_by_stated_pronouns(known, voiced, top, scores)
    for mention in range(len(own)):
        known.firsts[mention] = _first(known.firsts, mention)
    return known.firsts


def relinked(
    entities: Integers,
    arcs: Arcs,
    top: TopCandidates,
    ruled: Ruled,
    are_fixed: Mask,
    left_out: Mask,
) -> tuple[Arcs, Rulings]:
    """An arc that the model did not make has no score."""
    own, scores = np.full(len(entities), NONE), np.full(len(entities), np.nan)
    own[arcs.anaphors], scores[arcs.anaphors] = arcs.antecedents, arcs.scores
    ruled = ruled._replace(rules=ruled.rules.copy())
    ruled_to = _relink(entities, own, scores, *top, ruled.rules, are_fixed, left_out)
    strengths, rows = np.where(are_fixed, _FIXED, ruled.chances()), ruled.rules.nonzero()[0]
    grounds = Ruled(ruled.rules[rows], ruled.factors[rows])
    rulings = Rulings(rows, ruled_to[rows], strengths[rows], grounds)
    return Arcs(np.arange(len(own)), own, scores), rulings


@kernel
def _relink(
    entities: Integers,
    antecedents: Integers,
    scores: Floats,
    top: Integers,
    top_scores: Floats,
    rules: Integers,
    are_fixed: Mask,
    left_out: Mask,
) -> Integers:
    """A ruling goes to the entity's first name, so that confidence does not decay along a book."""
    count = len(entities)
    latest, first_fixed, ruled_to = np.full(count, NONE), np.full(count, NONE), np.full(count, NONE)
    for mention, entity in enumerate(entities):
        own, before = antecedents[mention], latest[entity]
        if left_out[mention]:
            antecedents[mention], scores[mention] = NONE, np.nan
            continue
        if own != NONE and left_out[own] and entities[own] == entity:  # a part of a name
            antecedents[mention], top[mention, 0] = before, max(before, 0)
        elif (entities[own] != entity) if own != NONE else before != NONE:
            antecedents[mention], scores[mention] = before, np.nan
            for rank in range(top.shape[1] - 1, -1, -1):
                candidate, score = top[mention, rank], top_scores[mention, rank]
                if score > 0 and entities[candidate] == entity and not left_out[candidate]:
                    antecedents[mention], scores[mention] = candidate, score
            if np.isnan(scores[mention]) and rules[mention] == _NO_RULE:
                rules[mention] = _LEFT
        if rules[mention] != _NO_RULE:
            ruled_to[mention] = before if first_fixed[entity] == NONE else first_fixed[entity]
        if are_fixed[mention] and first_fixed[entity] == NONE:
            first_fixed[entity] = mention
        latest[entity] = mention
    return ruled_to
