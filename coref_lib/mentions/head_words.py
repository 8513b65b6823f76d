"""The extended mention rules: one candidate for each word that may head a mention.

A candidate has a usual span, from which its features come. A model chooses the span that it
writes among the candidate's boundaries, so two spans with one head never both appear.
"""

import numpy as np

from coref_lib.mentions.attributes import FINE_TYPES
from coref_lib.mentions.columns import NONE, Text
from coref_lib.mentions.vocabulary import YEAR, number_of
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.kernels import bincount, kernel, kernel_inner

PHRASE, COORDINATION, INSIDE, VERB, PART = range(5)
_IT, _THIS = FINE_TYPES.index("it"), number_of("this")


@kernel
def numbered(values: Integers) -> Integers:
    """For each value, the first place at which it occurs."""
    size = 4 << int(np.log2(len(values) + 1))
    table, firsts = np.full(size, NONE), np.empty(len(values), np.int64)
    for place, value in enumerate(values):
        slot = (value * 40503 >> 8) & (size - 1)
        while table[slot] != NONE and values[table[slot]] != value:
            slot = (slot + 1) & (size - 1)
        if table[slot] == NONE:
            table[slot] = place
        firsts[place] = table[slot]
    return firsts


@kernel_inner
def joins(text: Text, child: int) -> bool:
    return text.relations[child].is_conjunct or text.tags[child].is_conjunction


@kernel_inner
def trimmed_end(text: Text, head: int, start: int, end: int) -> int:
    """Without punctuation at the end, but with a bracket or quote that closes one inside."""
    while end - 1 > head and text.tags[end - 1].is_punctuation:
        end -= 1
    brackets = quotes = 0
    for word in range(start, end):
        brackets, quotes = brackets + text.tags[word].bracket, quotes + text.tags[word].quote
    while end < len(text.tags) and text.places[end].sentence == text.places[head].sentence:
        tag = text.tags[end]
        if not (brackets > 0 > tag.bracket or quotes > 0 > tag.quote):
            break
        brackets, quotes, end = brackets + tag.bracket, quotes + tag.quote, end + 1
    return end


@kernel_inner
def proper_run(text: Text, head: int) -> tuple[int, int]:
    """The proper nouns on either side of a word, with it."""
    start, end, sentence = head, head + 1, text.places[head].sentence
    tags, places = text.tags, text.places
    while start > 0 and tags[start - 1].is_proper and places[start - 1].sentence == sentence:
        start -= 1
    while end < len(tags) and tags[end].is_proper and places[end].sentence == sentence:
        end += 1
    return start, end


@kernel_inner
def child_that(text: Text, head: int, is_copula: bool) -> int:
    """The word's copula, or else its subject."""
    child = text.places[head].first_child
    while child != NONE:
        if text.relations[child].is_copula if is_copula else text.relations[child].is_subject:
            break
        child = text.places[child].next_sibling
    return child


@kernel_inner
def _is_nominal_conjunct(text: Text, word: int) -> bool:
    tag = text.tags[word]
    is_clause = child_that(text, word, True) != NONE or child_that(text, word, False) != NONE
    return text.relations[word].is_conjunct and (tag.is_noun or tag.is_pronoun) and not is_clause


@kernel_inner
def _usual_span(text: Text, head: int, source: int) -> tuple[int, int]:
    start, end = head, head + 1
    if source == VERB or (source == PHRASE and text.tags[head].is_pronoun):
        return start, end
    copula, child = child_that(text, head, True), text.places[head].first_child
    while child != NONE:
        if joins(text, child) and source != COORDINATION:
            if child > head:
                break
            start = head
        elif text.tags[child].is_possessive or (
            not text.relations[child].is_of_the_clause
            and (copula == NONE or (child > copula) == (head > copula))
            and (not text.relations[child].is_conjunct or _is_nominal_conjunct(text, child))
        ):
            start, end = min(start, text.places[child].start), max(end, text.places[child].end)
        child = text.places[child].next_sibling
    if source in (INSIDE, PART) and text.tags[head].is_proper:
        start = min(start, proper_run(text, head)[0])
    while start < head and text.tags[start].is_punctuation:
        start += 1
    return start, trimmed_end(text, head, start, end)


@kernel_inner
def _has_conjunct(text: Text, head: int) -> bool:
    child = text.places[head].first_child
    while child != NONE and not _is_nominal_conjunct(text, child):
        child = text.places[child].next_sibling
    return child != NONE


@kernel_inner
def _is_a_name_inside(text: Text, word: int, recurs: bool) -> bool:
    """A name or a year that modifies another noun, or a part of a name that recurs."""
    place = text.places[word]
    if text.words[word].shape == YEAR or not text.tags[word].is_proper:
        return text.words[word].shape == YEAR
    if place.governor == NONE or place.name_end == word + 1 > place.name_start + 1:
        return True
    ends_a_run = proper_run(text, word)[1] == word + 1 and place.governor > word
    in_another_name = place.name_type != text.places[place.governor].name_type
    return ends_a_run or (recurs and (in_another_name or place.governor > word))


@kernel
def _verbs_referred_to(text: Text) -> Integers:
    """Those shortly before "this", "that" or "it", and those whose stem returns in a noun."""
    count = len(text.words)
    stems, in_a_noun = numbered(text.words["stem"].astype(np.int64)), np.zeros(count, np.bool_)
    wanted, this_in, it_in = np.zeros(count, np.int64), count + 2, count + 2
    for word in range(count - 1, -1, -1):
        tag, relation, place = text.tags[word], text.relations[word], text.places[word]
        if tag.is_noun and text.words[place.start].determiner:
            in_a_noun[stems[word]] = True
        elif text.words[word].determiner == _THIS and tag.is_determiner:
            this_in = place.sentence
        elif text.words[word].pronoun == _IT:
            it_in = place.sentence
        elif tag.is_verb and not (relation.is_auxiliary or text.words[word].is_be):
            is_main = place.governor == NONE or relation.is_conjunct
            wanted[word] = (
                in_a_noun[stems[word]]
                or this_in - place.sentence <= 1
                or (is_main and it_in - place.sentence <= 1)
            )
    return wanted


@kernel
def find_heads(text: Text) -> Integers:
    """A row of start, end, head and source for each candidate, in no order."""
    count, found = 0, np.empty((2 * len(text.words), 4), np.int64)
    verbs, forms = _verbs_referred_to(text), numbered(text.words["form"].astype(np.int64))
    uses = bincount(forms)
    for word in range(len(text.words)):
        tag, relation, governor = text.tags[word], text.relations[word], text.places[word].governor
        is_nominal = tag.is_noun or tag.is_number or tag.is_determiner
        if tag.is_pronoun or (is_nominal and not relation.is_inside_a_phrase):
            source = PHRASE
        elif _is_a_name_inside(text, word, uses[forms[word]] > 1):
            start, end = proper_run(text, word)
            source = (
                PART if tag.is_proper and (end > word + 1 or start <= governor < word) else INSIDE
            )
        elif verbs[word]:
            source = VERB
        else:
            continue
        for kind in (source, COORDINATION):
            if kind == source or (source == PHRASE and _has_conjunct(text, word)):
                found[count, 0], found[count, 1] = _usual_span(text, word, kind)
                found[count, 2], found[count, 3] = word, kind
                count += 1
    return found[:count]
