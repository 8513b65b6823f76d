"""The yes/no pairwise features of §7.2.2, as one set of bits for a pair of mentions."""

from typing import Any

from coref_lib.features.layout import AGREEMENT_GROUPS, NO_ALIAS, PERSON, UNTYPED, Features
from coref_lib.runtime.kernels import kernel_inner

NAMES = (
    *("string_match", "head_match", "alias", "tokens_contained", "head_contained"),
    *("modifiers_contained", "embedded", "same_speaker"),
)
COUNT = len(NAMES)

Row = Any  # one element of Features.rows


@kernel_inner
def occurs(features: Features, form: int, start: int, end: int) -> bool:
    for word in range(start, end):  # noqa: SIM110 (Numba has no generator expressions)
        if features.words[word] == form:
            return True
    return False


@kernel_inner
def _all_occur(features: Features, start: int, end: int, other_start: int, other_end: int) -> bool:
    for word in range(start, end):
        if not occurs(features, features.words[word], other_start, other_end):
            return False
    return True


@kernel_inner
def _words_within(features: Features, a: Row, b: Row) -> bool:
    possible = a.word_bits & b.word_bits == a.word_bits
    return possible and _all_occur(features, a.start, a.end, b.start, b.end)


@kernel_inner
def head_within(features: Features, a: Row, b: Row) -> bool:
    possible = a.head_bits & b.head_bits == a.head_bits
    return possible and _all_occur(features, a.head_start, a.head_end, b.head_start, b.head_end)


@kernel_inner
def _modifiers_within(features: Features, a: Row, b: Row) -> bool:
    if a.modifier_bits & b.word_bits != a.modifier_bits:
        return False
    for word in range(a.start, a.end):
        modifies = features.can_modify[word] and not a.head_start <= word < a.head_end
        if modifies and not occurs(features, features.words[word], b.start, b.end):
            return False
    return True


@kernel_inner
def are_aliases(features: Features, a: Row, b: Row) -> bool:
    if a.name_class == NO_ALIAS or a.name_class != b.name_class or a.head == b.head:
        return False
    words = features.words
    if a.name_class != PERSON and (
        a.letters == b.letters or a.letters == b.initials or a.initials == b.letters
    ):
        return True
    shorter = min(a.head_end - a.head_start, b.head_end - b.head_start)
    same_last_word = words[a.head_end - 1] == words[b.head_end - 1]
    if same_last_word and (a.name_class == PERSON or (a.name_class == UNTYPED and shorter == 1)):
        return True
    for offset in range(shorter):
        if words[a.head_start + offset] != words[b.head_start + offset]:
            return False
    return True


@kernel_inner
def agree(features: Features, anaphor: int, antecedent: int) -> bool:
    """In gender, number and semantic class, as far as each is known."""
    shared = features.rows[anaphor].agreement & features.rows[antecedent].agreement
    gender, number, semantic_class = AGREEMENT_GROUPS
    return shared & gender != 0 and shared & number != 0 and shared & semantic_class != 0


@kernel_inner
def relations(features: Features, anaphor: int, antecedent: int) -> int:
    """Bit k is set where NAMES[k] holds."""
    a, b = features.rows[anaphor], features.rows[antecedent]
    found = (
        (a.string == b.string)
        | (a.head == b.head) << 1
        | (a.end <= b.end or a.start == b.start) << 6
        | (a.speaker == b.speaker) << 7
    )
    if a.name_class != NO_ALIAS:
        found |= are_aliases(features, a, b) << 2
    if a.word_bits & b.word_bits:
        found |= (_words_within(features, a, b) or _words_within(features, b, a)) << 3
        found |= (head_within(features, a, b) or head_within(features, b, a)) << 4
        found |= _modifiers_within(features, a, b) << 5
    elif not a.modifier_bits:
        found |= 1 << 5
    return found
