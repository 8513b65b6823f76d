"""All that a word, a tag or a relation says by itself, as numbers that the kernels read."""

import struct
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from coref_lib.documents.document import Document
from coref_lib.documents.treebank_notation import unbroken
from coref_lib.mentions import lexicon
from coref_lib.mentions.attributes import FINE_TYPES
from coref_lib.mentions.dependencies import INSIDE_A_PHRASE, OF_THE_CLAUSE
from coref_lib.mentions.tags import PUNCTUATION
from coref_lib.mentions.word_classes import classes_of
from coref_lib.runtime.memo import Memo

CLASSES = (None, "male", "female", "person", "numeric", "object")
NO_CLASS, MALE, FEMALE, PERSON, NUMERIC, OBJECT = range(6)
LOWER, CAPITALISED, UPPER, YEAR, NUMBER, SYMBOL = range(6)
DETERMINERS = {
    "the": "the",
    "a": "a an",
    "this": "this that these those",
    "another": "another other others such",
    "each": "each every any no either neither",
    "some": "some many several few most more much",
    "all": "all both",
}
_DETERMINER = {word: kind for kind, words in DETERMINERS.items() for word in words.split()}
REPORTING_VERBS = frozenset(
    """say says said saying tell tells told ask asks asked add adds added reply replied answer
    answered write writes wrote explain explains explained state states stated note notes noted
    cry cried shout shouted whisper whispered mutter muttered call called continue continued
    thought think thinks according exclaimed declared observed remarked claimed announced""".split()
)


def number_of(value: str) -> int:
    """A string's hash as a signed 32-bit number. The empty string is 0."""
    return xxhash.xxh32_intdigest(value.encode()) - (1 << 31) if value else 0


def spell(letters: str) -> int:
    """A hash that a kernel can also build letter by letter, to compare initials with a word."""
    number = 0
    for letter in letters[:40]:
        number = (number * 131 + ord(letter)) & 0x7FFFFFFF
    return number


class Table(Memo[bytes]):
    """Describes each string once. Joining remembered bytes is the quickest way to an array."""

    def __init__(self, describe: Callable[[str], dict[str, int]]) -> None:
        super().__init__(lambda value: self._pack(*describe(value).values()))
        self._describe = describe

    @cached_property
    def dtype(self) -> np.dtype:
        return np.dtype([(name, np.int32) for name in self._describe("")])

    @cached_property
    def _pack(self) -> Callable[..., bytes]:
        return struct.Struct(f"{self.dtype.itemsize // 4}i").pack

    def rows(self, values: Iterable[str]) -> NDArray[Any]:
        return np.frombuffer(bytearray().join(map(self.__getitem__, values)), self.dtype)


def shape_of(word: str) -> int:
    if word[:1].isdecimal():
        return YEAR if len(word) in (4, 5) and word[:4].isdecimal() and word < "21" else NUMBER
    if word[:1].isupper():
        return UPPER if len(word) > 1 and word.isupper() else CAPITALISED
    return LOWER if word[:1].isalpha() else SYMBOL


def _describe_word(word: str, by_class: bool = False) -> dict[str, int]:
    form = word.lower().replace("’", "'")
    known = form.isalpha() or form.endswith(".")
    singular = lexicon.singular_of(form) if known else form
    if by_class:
        (field, parent, sense), grandparent = classes_of(word), 0
    else:
        name, sense, parent, grandparent = lexicon.senses_of(singular if known else "")
        field = number_of(name)
    return {
        "form": number_of(form),
        "singular": number_of(singular),
        "stem": number_of(form[:5]),
        "letters": spell(form.replace(".", "")),
        "initial": ord(form[0]) if word[:1].isupper() and form != "the" else 0,
        "shape": shape_of(word),
        "pronoun": FINE_TYPES.index(lexicon.PRONOUNS.get(form, "other")),
        "is_reflexive": form.endswith(("self", "selves")),
        "determiner": number_of(_DETERMINER.get(form, "")),
        "is_plural_determiner": form in ("these", "those", "both"),
        "noun_class": CLASSES.index(lexicon.noun_class(singular, False) if known else None),
        "name_gender": CLASSES.index(lexicon.gender_of_name(form) if known else None),
        "field": field,
        "sense": sense,
        "parent": parent,
        "grandparent": grandparent,
        "is_be": form in lexicon.BE or form in ("become", "became"),
        "reports": form in REPORTING_VERBS,
    }


def _describe_tag(tag: str) -> dict[str, int]:
    return {
        "name": number_of(tag),
        "is_noun": tag.startswith("NN"),
        "is_proper": tag.startswith("NNP"),
        "is_plural": tag in ("NNS", "NNPS"),
        "is_pronoun": tag.startswith("PRP"),
        "is_verb": tag.startswith("VB"),
        "is_number": tag in ("CD", "$"),
        "is_adjective": tag.startswith("JJ"),
        "is_determiner": tag == "DT",
        "is_conjunction": tag == "CC",
        "is_preposition": tag in ("IN", "TO"),
        "is_possessive": tag == "POS",
        "is_punctuation": tag in PUNCTUATION,
        "bracket": (tag == "-LRB-") - (tag == "-RRB-"),
        "quote": (tag == "``") - (tag == "''"),
    }


def _describe_relation(relation: str) -> dict[str, int]:
    plain = relation.partition(":")[0]
    return {
        "name": number_of(relation if relation in ("nmod:poss", "acl:relcl") else plain),
        "is_inside_a_phrase": plain in INSIDE_A_PHRASE,
        "is_of_the_clause": plain in OF_THE_CLAUSE,
        "is_subject": plain in ("nsubj", "expl"),
        "is_object": plain in ("obj", "iobj"),
        "is_owner": relation == "nmod:poss",
        "is_conjunct": plain == "conj",
        "is_apposition": plain == "appos",
        "is_copula": plain == "cop",
        "is_case": plain == "case",
        "is_auxiliary": plain in ("aux", "cop"),
        "is_aside": relation == "dep:aside",
        "is_clause": plain in ("ccomp", "xcomp", "csubj", "advcl"),
    }


WORDS, TAGS, RELATIONS = Table(_describe_word), Table(_describe_tag), Table(_describe_relation)
# Here a word's `field`, `parent` and `sense` are its three classes, and not from WordNet.
WORDS_BY_CLASS = Table(lambda word: _describe_word(unbroken(word), by_class=True))


def spellings(document: Document) -> dict[int, str]:
    """The strings behind the numbers that may describe a document's mentions."""
    forms = {word.replace("’", "'") for word in document.lowered}
    singulars = set(map(lexicon.singular_of, forms))
    labels = {*(document.tags or ()), *(document.relations or ()), *DETERMINERS}
    labels |= {label.partition(":")[0] for label in labels} | {"owned", "bare", "counted"}
    labels |= {name[0] for name in document.names or ()}
    return {number_of(string): string for string in forms | singulars | labels if string}
