"""How two mentions stand to each other, as small numbers in one word of 64 bits."""

from typing import Any

import numpy as np

from coref_lib.features.classic_pairs import agree, are_aliases, head_within, occurs
from coref_lib.features.layout import FIRST_PRONOUN, Features
from coref_lib.features.mention_features import DEICTIC, HE, IT, NAME, SHE, THEY, binned
from coref_lib.runtime.kernels import kernel_inner

NAMES = (
    *("sentences", "nearness", "mentions", "match", "overlap", "mismatch", "agree", "rank"),
    *("binding", "speakers", "quotes", "kinship", "same_governor", "repeats", "turns"),
)
BITS = 4
# What the values of some of them mean, as an explanation puts it.
MEANINGS = {
    "match": (
        *("unlike words", "same words", "same words up to the head", "same head word"),
        *("one name ends the other", "same head word but for its number"),
        *("one name is a form of the other", "one head is part of the other"),
        *("heads that begin alike", "anaphor's head is in the antecedent"),
        *("antecedent's head is in the anaphor", "one is the other's acronym"),
        *("one is a word of the other's name", "same last word in different names"),
        *("same pronoun in another voice", "same pronoun in the same voice"),
    ),
    "binding": (
        *("in different sentences", "in apposition", "one inside the other"),
        *("subject and predicate", "both depend on one word", "side by side"),
        "anaphor is within the phrase or clause that holds the antecedent",
        "antecedent is within the phrase or clause that holds the anaphor",
        "in separate parts of one sentence",
    ),
    "speakers": (
        *("no speakers known", "same turn", "same speaker", "same speaker to another hearer"),
        *("different speakers", "anaphor is said to the antecedent's speaker"),
        *("antecedent was said to the anaphor's speaker", "their speakers address each other"),
    ),
    "quotes": (
        *("neither is quoted", "in one quotation", "antecedent says the anaphor"),
        *("anaphor says the antecedent", "in two quotations", "quoted from two speakers"),
        *("quoted from one speaker", "only the anaphor is quoted", "only the antecedent is quoted"),
        "antecedent is named like the anaphor's speaker",
        "anaphor is named like the antecedent's speaker",
    ),
    "turns": (
        *("same turn", "one turn back", "two turns back"),
        *("an odd number of turns back", "an even number of turns back"),
    ),
    "kinship": (
        *("no relation between two nouns", "heads are synonyms", "anaphor is the more general"),
        *("anaphor is the more specific", "heads are kinds of one thing"),
        *("heads are from one field", "heads are unrelated"),
    ),
}
Row = Any


@kernel_inner
def _match(features: Features, a: Row, b: Row, x: Row, y: Row) -> int:
    """The closest likeness of their words."""
    if a.type == b.type and a.type in DEICTIC:
        return 14 + (x.core == y.core)
    if a.string == b.string:
        return 1
    if a.type >= FIRST_PRONOUN or b.type >= FIRST_PRONOUN:
        return 0
    if x.core == y.core:
        return 2
    if a.head == b.head:
        return 3
    if x.lemma == y.lemma:
        if x.head != y.head:
            return 5
        is_within = head_within(features, a, b) or head_within(features, b, a)
        return 4 if is_within else 13  # "Curie" and "Marie Curie", or "Pierre Curie" and she
    if a.letters == b.initials or a.initials == b.letters or a.letters == b.letters >= 0:
        return 11
    if a.type == NAME and b.type == NAME and are_aliases(features, a, b):
        return 6 if min(a.head_end - a.head_start, b.head_end - b.head_start) > 1 else 12
    if a.head_bits & b.head_bits and (head_within(features, a, b) or head_within(features, b, a)):
        return 7
    if x.stem == y.stem:
        return 8
    if a.head_bits & b.word_bits == a.head_bits and occurs(features, x.head, b.start, b.end):
        return 9
    if b.head_bits & a.word_bits == b.head_bits and occurs(features, y.head, a.start, a.end):
        return 10
    return 0


@kernel_inner
def _covered(own: int, other: int) -> int:
    """Whether there are no modifiers, or else none, some or all of them recur."""
    return 0 if own == 0 else 1 + (own & other != 0) + (own & other == own)


@kernel_inner
def _differ(own: int, other: int) -> int:
    return 0 if own == other else 3 if own and other else 1 if own else 2


@kernel_inner
def _rank(a: Row, x: Row, y: Row) -> int:
    """How many mentions from the antecedent on would suit this pronoun."""
    if a.type == HE:
        return x.for_he - y.for_he
    if a.type == SHE:
        return x.for_she - y.for_she
    return x.for_they - y.for_they if a.type == THEY else (x.for_it - y.for_it) * (a.type == IT)


@kernel_inner
def _binding(a: Row, b: Row, x: Row, y: Row) -> int:
    if a.sentence != b.sentence:
        return 0
    if a.end <= b.end or a.start == b.start:
        return 1 if x.is_apposition and x.governor_at == b.head_word else 2
    if x.subject_at == b.head_word:
        return 3
    if x.governor_at == y.governor_at:
        return 4
    if a.start - b.end <= 1:
        return 5
    if y.domain_start <= a.start < y.domain_end:
        return 6
    return 7 if x.domain_start <= b.start else 8


@kernel_inner
def _speakers(a: Row, b: Row, x: Row, y: Row) -> int:
    if a.speaker == b.speaker:
        return 0 if a.speaker == 0 else 1 if x.turn == y.turn else 2 + (x.addressee != y.addressee)
    return 4 + (x.addressee == b.speaker) + 2 * (y.addressee == a.speaker)


@kernel_inner
def _quotes(a: Row, b: Row, x: Row, y: Row) -> int:
    if x.quote == y.quote:
        return x.in_quote
    if x.quoted_at == b.head_word or y.quoted_at == a.head_word:
        return 2 + y.in_quote
    if x.in_quote and y.in_quote:
        return 4 if not (x.quoted and y.quoted) else 5 + (x.quoted == y.quoted)
    return 7 + y.in_quote + 2 * (x.quoted == y.head or y.quoted == x.head)


@kernel_inner
def _turns(between: int) -> int:
    """Two speakers alternate, so of further turns it matters whether they are odd or even."""
    return between if between < 3 else 4 - between % 2


@kernel_inner
def _kinship(x: Row, y: Row) -> int:
    """Of their heads in WordNet."""
    if not (x.sense and y.sense) or x.lemma == y.lemma:
        return 0
    if x.sense == y.sense:
        return 1
    if x.sense == y.parent or x.sense == y.grandparent:
        return 2
    if y.sense == x.parent or y.sense == x.grandparent:
        return 3
    return 4 if x.parent == y.parent else 5 if x.field == y.field else 6


@kernel_inner
def pair_features(features: Features, anaphor: int, antecedent: int) -> int:
    """Four bits for each of NAMES, the first lowest."""
    a, b = features.rows[anaphor], features.rows[antecedent]
    x, y = features.extension.attributes[anaphor], features.extension.attributes[antecedent]
    sentences = abs(a.sentence - b.sentence)
    return np.int64(
        binned(sentences)
        | (min(sentences, 2) + (sentences > 5)) << 4
        | binned(anaphor - antecedent - 1) << 8
        | _match(features, a, b, x, y) << 12
        | (_covered(a.modifier_bits, b.word_bits) * 4 + _covered(b.modifier_bits, a.word_bits))
        << 16
        | (_differ(x.numbers, y.numbers) * 4 + _differ(x.names, y.names)) << 20
        | (agree(features, anaphor, antecedent) + 2 * (x.number == y.number)) << 24
        | binned(_rank(a, x, y)) << 28
        | _binding(a, b, x, y) << 32
        | _speakers(a, b, x, y) << 36
        | _quotes(a, b, x, y) << 40
        | _kinship(x, y) << 44
        | (x.governor == y.governor != 0) * (1 + (x.role == y.role)) << 48
        | (min(x.occurrence - y.occurrence, 4) if x.lemma == y.lemma else 0) << 52
        | _turns(abs(x.turn - y.turn)) << 56
    )  # type: ignore[return-value]
