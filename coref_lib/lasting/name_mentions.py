"""Finding the mention that each name is, among a model's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_lib.mentions.columns import NONE, Text
from coref_lib.mentions.mention import FINE_TYPES
from coref_lib.runtime.arrays import Integers, Mask
from coref_lib.runtime.compiled import kernel, kernel_inner

_HE, _SHE, _IT = map(FINE_TYPES.index, ("he", "she", "it"))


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
