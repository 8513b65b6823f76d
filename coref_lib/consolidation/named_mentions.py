"""A model's mentions, each with the cluster of the name that it is."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.approaches.approach import Arcs, LinkedMentions
from coref_lib.documents.antecedent_scores import TopCandidates
from coref_lib.documents.document import Document
from coref_lib.mentions.attributes import FINE_TYPES
from coref_lib.mentions.columns import NONE, Text
from coref_lib.names.clusters import NameClusters, Occurrences, cluster_names
from coref_lib.names.gazetteer import Gazetteer
from coref_lib.names.surroundings import Candidates
from coref_lib.runtime.arrays import Integers, Mask
from coref_lib.runtime.kernels import kernel, kernel_inner
from coref_lib.speech.quotations import quotations_at

# How often a name must be used for us to overrule a model that cut the name in two or missed it,
# and one that left a person's or a thing's name unlinked. Chosen on dev and LitBank's first 70.
_TO_MEND, _TO_LINK_A_PERSON, _TO_LINK_A_THING = 3, 5, 8
_HE, _SHE, _IT = map(FINE_TYPES.index, ("he", "she", "it"))


class Named(NamedTuple):
    linked: LinkedMentions  # with the names that the model missed
    clusters: Integers  # for each mention, or NONE
    are_tied: Mask  # to the others of their cluster; the rest only keep other names away
    are_parts: Mask  # of a person's name, and so no mentions
    about: NameClusters
    occurrences: NDArray[Any]


def with_names(
    document: Document,
    text: Text,
    linked: LinkedMentions,
    occurrences: NDArray[Any],
    quotations: NDArray[Any],
    candidates: Sequence[Candidates],
    gazetteer: Gazetteer | None,
) -> Named:
    heads, antecedents = linked.heads, np.full(len(linked.heads), NONE)
    antecedents[linked.arcs.anaphors] = linked.arcs.antecedents
    names = names_at_heads(text, occurrences, heads)
    described = Occurrences(
        occurrences,
        quotations_at(quotations, occurrences["start"]) != NONE,
        pronouns_linked(text, len(occurrences), names, heads, antecedents),
        names_led_to(len(occurrences), names, antecedents),
        candidates,
    )
    turns = [speaker for speaker, _ in groupby(document.speakers or ())]
    about = cluster_names(document.words, described, turns, gazetteer)
    clusters, are_tied = np.full(len(heads), NONE), np.zeros(len(heads), np.bool_)
    if not len(occurrences):
        return Named(linked, clusters, are_tied, are_tied.copy(), about, occurrences)

    own_clusters, are_linked = about.of_occurrence, antecedents != NONE
    are_linked[antecedents[are_linked]] = True
    are_people, uses = about.are_people[own_clusters], np.bincount(own_clusters)[own_clusters]
    uses += _TO_LINK_A_THING * about.are_declared[own_clusters]
    are_known = about.are_known[own_clusters]
    can_mend, asked = are_known | (are_people & (uses >= _TO_MEND)), are_linked | (names != NONE)
    spans = linked.spans(asked)
    linked = linked._replace(spans=partial(_remembered, linked.spans, asked, spans))
    if are_known.any():  # the cluster that no name has keeps "Ann and Bob" from both
        lists = _lists(text, occurrences, are_known, names, heads, spans)
        names[lists], clusters[lists] = NONE, len(about.known) - 1
    mentions, are_parts = mentions_of_names(
        text, occurrences, are_people | are_known, can_mend, names, heads, spans, are_linked
    )
    are_usual = uses >= np.where(are_people, _TO_LINK_A_PERSON, _TO_LINK_A_THING)
    found = mentions[are_found := mentions != NONE]
    clusters[found] = own_clusters[are_found]
    are_tied[found] = are_usual[are_found] | are_linked[found]
    clusters[are_parts], are_tied[are_parts] = own_clusters[names[are_parts]], True
    named = Named(linked, clusters, are_tied, are_parts, about, occurrences)
    if not (are_missed := can_mend & ~are_found).any():
        return named
    return _with_more(named, text, occurrences[are_missed], own_clusters[are_missed])


def _lists(
    text: Text,
    occurrences: NDArray[Any],
    are_known: Mask,
    names: Integers,
    heads: Integers,
    spans: Integers,
) -> Mask:
    """The mentions that are headed by an "and", or by a known name beside one."""
    are_joints = text.tags["is_conjunction"] != 0
    found = are_joints[heads] & (names == NONE)
    for mention in np.flatnonzero(are_known[names] & (names != NONE)):
        name, (start, end) = occurrences[names[mention]], spans[mention]
        after = are_joints[name["end"] : end][:1]
        found[mention] = are_joints[start : name["start"]].any() or after.any()
    return found


def _remembered(
    choose: Callable[[Mask], Integers], asked: Mask, spans: Integers, wanted: Mask
) -> Integers:
    """Choosing spans takes time, and nearly all that are wanted in the end were asked for."""
    missing = wanted & ~asked
    return np.where(missing[:, None], choose(missing), spans) if missing.any() else spans


def _with_more(named: Named, text: Text, occurrences: NDArray[Any], clusters: Integers) -> Named:
    """With a mention for each of these names, in its place. One takes its 's, as in OntoNotes."""
    linked, ends = named.linked, occurrences["end"].astype(np.int64)
    assert linked.top is not None
    places = np.searchsorted(np.maximum.accumulate(linked.heads), ends - 1)
    own = np.arange(len(linked.heads))
    moved = np.append(own + np.searchsorted(places, own, "right"), NONE)
    owns = np.append(text.tags["is_possessive"], 0)[ends]
    bounds = np.column_stack([occurrences["start"], ends + owns])

    def grown(column: np.ndarray, value: Any) -> np.ndarray:
        return np.insert(column, places, value, axis=0)

    (anaphors, antecedents, scores), top = linked.arcs, linked.top
    more = LinkedMentions(
        grown(linked.heads, ends - 1),
        partial(_spans_with, linked.spans, moved[:-1], places, bounds),
        grown(linked.singletons, False),
        Arcs(moved[anaphors], moved[antecedents], scores),
        linked.compared,
        TopCandidates(grown(moved[top.antecedents], 0), grown(top.scores, -np.inf)),
        None if linked.types is None else grown(linked.types, 0),
    )
    marks = grown(named.are_tied, True), grown(named.are_parts, False)
    return Named(more, grown(named.clusters, clusters), *marks, named.about, named.occurrences)


def _spans_with(
    choose: Callable[[Mask], Integers],
    own: Integers,
    places: Integers,
    more: Integers,
    wanted: Mask,
) -> Integers:
    return np.insert(choose(wanted[own]), places, more, axis=0)


@kernel
def names_at_heads(text: Text, occurrences: NDArray[Any], heads: Integers) -> Integers:
    """For each mention, the name that holds its head, or that is set beside it: "her son Tom"."""
    name_at = np.full(len(text.words), NONE)
    for number, it in enumerate(occurrences):
        name_at[it.start : it.end] = number
    for number, it in enumerate(occurrences):
        for word in range(it.start, it.end):
            above = text.places[word].governor
            if text.relations[word].is_apposition and above != NONE and name_at[above] == NONE:
                name_at[above] = number
    return name_at[heads]


@kernel
def pronouns_linked(
    text: Text, count: int, names: Integers, heads: Integers, antecedents: Integers
) -> Integers:
    """For each name, how often he, she and it are linked to it."""
    found = np.zeros((count, 3), np.int64)
    for mention, antecedent in enumerate(antecedents):
        family = text.words[heads[mention]].pronoun
        if antecedent != NONE and names[antecedent] != NONE and _HE <= family <= _IT:
            found[names[antecedent], family - _HE] += 1
    return found


@kernel
def names_led_to(count: int, names: Integers, antecedents: Integers) -> Integers:
    """For each name, the one that the model's links lead back to."""
    found, reached = np.full(count, NONE), names.copy()
    for mention, antecedent in enumerate(antecedents):
        if antecedent != NONE and names[mention] == NONE:
            reached[mention] = reached[antecedent]
        elif antecedent != NONE:
            found[names[mention]] = reached[antecedent]
    return found


@kernel_inner
def _lists_others(text: Text, head: int, start: int, end: int) -> bool:
    for word in range(start, end):
        if text.relations[word].is_conjunct and text.places[word].governor == head:
            return True
    return start < end and text.tags[start].is_conjunction


@kernel_inner
def _is_just_the_name(text: Text, name: Any, start: int, end: int) -> bool:
    """With an article, an 's or quotation marks, or with a remark after a comma or bracket."""
    opens_so = start >= name.start - 1 - name.defines
    return opens_so and (end <= name.end + 1 or text.tags[name.end].is_punctuation != 0)


@kernel
def mentions_of_names(
    text: Text,
    occurrences: NDArray[Any],
    are_people: Mask,
    can_mend: Mask,
    names: Integers,
    heads: Integers,
    spans: Integers,
    are_linked: Mask,
) -> tuple[Integers, Mask]:
    """For each name its mention, or NONE; and the mentions that only repeat it or a part of it."""
    found, are_parts = np.full(len(occurrences), NONE), np.zeros(len(heads), np.bool_)
    merits = np.full(len(occurrences), -np.inf)
    for mention, name in enumerate(names):
        if name == NONE:
            continue
        it, start, end = occurrences[name], spans[mention, 0], spans[mention, 1]
        is_own = it.start <= heads[mention] < it.end
        if start > it.start or end < it.end:
            are_parts[mention] = is_own and can_mend[name]
        elif not _lists_others(text, heads[mention], it.end, end):
            are_parts[mention] = can_mend[name] and start == it.start and end <= it.end + 1
            merit = 2 * are_linked[mention] + is_own + 1 / (1 + end - start)
            if merit > merits[name] and (
                are_people[name] or _is_just_the_name(text, it, start, end)
            ):
                found[name], merits[name] = mention, merit
    for mention in found:
        if mention != NONE:
            are_parts[mention] = False
    return found, are_parts
