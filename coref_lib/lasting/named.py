"""A model's mentions, each with the bearer of the name that it is."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.approaches.approach import Arcs
from coref_lib.approaches.linked_mentions import LinkedMentions
from coref_lib.documents.document import Document
from coref_lib.documents.doubts import Rivals
from coref_lib.lasting import name_mentions
from coref_lib.mentions.columns import NONE, Text
from coref_lib.names.bearers import Bearers, bearers_of
from coref_lib.runtime.arrays import Integers, Mask
from coref_lib.speech.quotations import quotations_at

# How often a bearer must be named for us to overrule a model that cut the name in two or missed it,
# and one that left a person's or a thing's name unlinked. Chosen on dev and LitBank's first 70.
_TO_MEND, _TO_LINK_A_PERSON, _TO_LINK_A_THING = 3, 5, 8


class Named(NamedTuple):
    linked: LinkedMentions  # with the names that the model missed
    bearers: Integers  # for each mention, or NONE
    are_tied: Mask  # to the others of their bearer; the rest only keep other names away
    are_parts: Mask  # of a person's name, and so no mentions
    about: Bearers


def with_names(
    document: Document,
    text: Text,
    linked: LinkedMentions,
    occurrences: NDArray[Any],
    quotations: NDArray[Any],
) -> Named:
    heads, antecedents = linked.heads, np.full(len(linked.heads), NONE)
    antecedents[linked.arcs.anaphors] = linked.arcs.antecedents
    names = name_mentions.names_at_heads(text, occurrences, heads)
    about = bearers_of(
        document.words,
        occurrences,
        quotations_at(quotations, occurrences["start"]) != NONE,
        name_mentions.pronouns_linked(text, len(occurrences), names, heads, antecedents),
        name_mentions.names_led_to(len(occurrences), names, antecedents),
        [speaker for speaker, _ in groupby(document.speakers or ())],
    )
    bearers, are_tied = np.full(len(heads), NONE), np.zeros(len(heads), np.bool_)
    if not len(occurrences):
        return Named(linked, bearers, are_tied, are_tied.copy(), about)

    borne_by, are_linked = about.of_occurrence, antecedents != NONE
    are_linked[antecedents[are_linked]] = True
    are_people, uses = about.are_people[borne_by], np.bincount(borne_by)[borne_by]
    uses += _TO_LINK_A_THING * about.are_declared[borne_by]
    can_mend, asked = are_people & (uses >= _TO_MEND), are_linked | (names != NONE)
    spans = linked.spans(asked)
    linked = linked._replace(spans=partial(_remembered, linked.spans, asked, spans))
    mentions, are_parts = name_mentions.mentions_of_names(
        text, occurrences, are_people, can_mend, names, heads, spans, are_linked
    )
    are_usual = uses >= np.where(are_people, _TO_LINK_A_PERSON, _TO_LINK_A_THING)
    found = mentions[are_found := mentions != NONE]
    bearers[found], are_tied[found] = borne_by[are_found], are_usual[are_found] | are_linked[found]
    bearers[are_parts], are_tied[are_parts] = borne_by[names[are_parts]], True
    named = Named(linked, bearers, are_tied, are_parts, about)
    if not (are_missed := can_mend & ~are_found).any():
        return named
    return _with_more(named, text, occurrences[are_missed], borne_by[are_missed])


def _remembered(
    choose: Callable[[Mask], Integers], asked: Mask, spans: Integers, wanted: Mask
) -> Integers:
    """Choosing spans takes time, and nearly all that are wanted in the end were asked for."""
    missing = wanted & ~asked
    return np.where(missing[:, None], choose(missing), spans) if missing.any() else spans


def _with_more(named: Named, text: Text, occurrences: NDArray[Any], bearers: Integers) -> Named:
    """With a mention for each of these names, in its place. One takes its 's, as in OntoNotes."""
    linked, ends = named.linked, occurrences["end"].astype(np.int64)
    assert linked.rivals is not None
    places = np.searchsorted(np.maximum.accumulate(linked.heads), ends - 1)
    own = np.arange(len(linked.heads))
    moved = np.append(own + np.searchsorted(places, own, "right"), NONE)
    owns = np.append(text.tags["is_possessive"], 0)[ends]
    bounds = np.column_stack([occurrences["start"], ends + owns])

    def grown(column: np.ndarray, value: Any) -> np.ndarray:
        return np.insert(column, places, value, axis=0)

    (anaphors, antecedents, scores), rivals = linked.arcs, linked.rivals
    more = LinkedMentions(
        grown(linked.heads, ends - 1),
        partial(_spans_with, linked.spans, moved[:-1], places, bounds),
        grown(linked.singletons, False),
        Arcs(moved[anaphors], moved[antecedents], scores),
        linked.compared,
        Rivals(grown(moved[rivals.antecedents], 0), grown(rivals.scores, -np.inf)),
    )
    marks = grown(named.are_tied, True), grown(named.are_parts, False)
    return Named(more, grown(named.bearers, bearers), *marks, named.about)


def _spans_with(
    choose: Callable[[Mask], Integers],
    own: Integers,
    places: Integers,
    more: Integers,
    wanted: Mask,
) -> Integers:
    return np.insert(choose(wanted[own]), places, more, axis=0)
