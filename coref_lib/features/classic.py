"""The mention features of §7.2.1 as numbers for the kernels. A released set never changes."""

from collections import defaultdict
from functools import cache, lru_cache
from itertools import chain, count

import numpy as np
import xxhash
from numpy.typing import NDArray

from coref_lib.documents.document import Document
from coref_lib.features import layout
from coref_lib.features.layout import ROW, TYPES, Features, Likeness
from coref_lib.features.pair_tables import pair_tables
from coref_lib.mentions.attributes import FINE_TYPES, ExtractedMention
from coref_lib.mentions.constituents import head_of
from coref_lib.mentions.head_words import numbered
from coref_lib.runtime import plugins
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.kernels import kernel
from coref_schemas.model_settings import ModelSettings

CLASSIC_VERSION = 1
_CLASSIC = (
    *("head", "first", "last", "preceding", "following", "length"),
    *("name_type", "gender", "number", "semantic_class", "fine_type"),
    *("relation", "governor", "ancestry"),
)
_TYPE_NUMBER = {name: number for number, name in enumerate(FINE_TYPES)}
_NAME_CLASS = {
    "PERSON": layout.PERSON,
    "ORG": layout.ORGANISATION,
    "GPE": layout.PLACE,
    "LOC": layout.PLACE,
    "": layout.UNTYPED,
}
_AGREEMENT = (
    ("male", "female", "neuter", "plural"),
    ("singular", "plural"),
    ("person", "object", "numeric"),
)
_FUNCTION_TAGS = frozenset(["DT", "IN", "TO", "POS"])


def _classic_values(document: Document, mention: ExtractedMention) -> tuple[str, ...]:
    """The value of each feature in _CLASSIC."""
    assert document.heads is not None and document.relations is not None
    words, sentence_of = document.lowered, document.sentence_of
    start, end, head = mention[:3]
    opens_sentence = start == 0 or sentence_of[start - 1] != sentence_of[start]
    closes_sentence = end == len(words) or sentence_of[end] != sentence_of[end - 1]
    governor = document.heads[head]
    return (
        " ".join(words[mention.head_start : mention.head_end]),
        words[start],
        words[end - 1],
        "" if opens_sentence else words[start - 1],
        "" if closes_sentence else words[end],
        str(end - start),
        mention.name_type,
        mention.gender,
        mention.number,
        mention.semantic_class,
        mention.fine_type,
        document.relations[head],
        "" if governor < 0 else words[governor],
        _ancestry(document, head),
    )


def _ancestry(document: Document, word: int) -> str:
    """The tags of a word's parent and grandparent, with the direction of each step."""
    assert document.heads is not None and document.tags is not None
    steps = ""
    for _ in range(2):
        governor = document.heads[word]
        if governor < 0:
            return steps + "^"
        steps += ("<" if governor < word else ">") + document.tags[governor]
        word = governor
    return steps


@lru_cache(maxsize=1 << 18)
def hash_value(value: str) -> int:
    return xxhash.xxh32_intdigest(value.encode())


@cache
def _agreement_bits(*values: str) -> int:
    return sum(
        group if value == "unknown" else (group & -group) << known.index(value)
        for value, known, group in zip(values, _AGREEMENT, layout.AGREEMENT_GROUPS, strict=True)
    )


def mention_values(
    document: Document, mention: ExtractedMention, settings: ModelSettings
) -> tuple[str, ...]:
    """The value of each feature in `feature_names`."""
    values = () if settings.is_extended else _classic_values(document, mention)
    for name in settings.mention_features:
        values += (str(plugins.call(name, document, mention)),)
    return values


def feature_names(settings: ModelSettings) -> tuple[str, ...]:
    return (() if settings.is_extended else _CLASSIC) + settings.mention_features


def with_values(
    features: Features,
    document: Document,
    mentions: list[ExtractedMention],
    settings: ModelSettings,
) -> Features:
    """With the values of the mention features, and the tables of the user's pair features."""
    strings = chain.from_iterable(mention_values(document, m, settings) for m in mentions)
    values = np.fromiter(map(hash_value, strings), np.uint32)
    return features._replace(
        values=values.reshape(len(mentions), len(feature_names(settings))),
        tables=pair_tables(settings.pair_features, document, mentions),
    )


def encode(
    document: Document, mentions: list[ExtractedMention], settings: ModelSettings
) -> Features:
    assert document.tags is not None
    numbers: dict[str, int] = defaultdict(count().__next__)
    words = np.fromiter(map(numbers.__getitem__, document.lowered), np.int32)
    can_modify = np.array([tag not in _FUNCTION_TAGS for tag in document.tags], np.bool_)
    rows = np.array([_row(document, mention, numbers) for mention in mentions], ROW)
    _add_word_bits(rows, words, can_modify)
    bare = Features(rows, np.zeros((0, 0), np.uint32), words, can_modify)
    return with_likeness(with_values(bare, document, mentions, settings))


def _row(document: Document, mention: ExtractedMention, numbers: dict[str, int]) -> tuple[int, ...]:
    start, end, head_word, head_start, head_end = mention[:5]
    head = " ".join(document.lowered[head_start:head_end])
    if document.tags and document.heads and document.tags[head_word] == "CC":
        head_word = head_of(mention.span, document.heads, document.tags)  # as treebanks have it
    name_class, letters, initials = layout.NO_ALIAS, -1, -2
    if mention.kind == "name":
        name_class = _NAME_CLASS.get(mention.name_type, layout.NO_ALIAS)
        letters = numbers[head.replace(".", "")]
        capitals = [w[0] for w in document.words[start:end] if w[:1].isupper() and w != "The"]
        if len(capitals) > 1:
            initials = numbers["".join(capitals).lower()]
    return (
        start,
        end,
        head_word,
        head_start,
        head_end,
        document.sentence_of[start],
        _TYPE_NUMBER[mention.fine_type],
        name_class,
        numbers[" ".join(document.lowered[start:end])],
        numbers[head],
        numbers[document.speakers[start]] if document.speakers else 0,
        _agreement_bits(mention.gender, mention.number, mention.semantic_class),
        letters,
        initials,
        *(0, 0, 0),
    )


def _add_word_bits(rows: NDArray, words: NDArray[np.int32], can_modify: NDArray[np.bool_]) -> None:
    """A 64-bit sketch of each set of words, which rules out most containments in one step."""
    bits = np.uint64(1) << (words & 63).astype(np.uint64)

    def sketch(bits: NDArray[np.uint64], start: str, end: str) -> NDArray[np.uint64]:
        bounds = np.column_stack([rows[start], rows[end]]).ravel()
        joined = np.bitwise_or.reduceat(np.append(bits, np.uint64(0)), bounds)[::2]
        return np.where(rows[start] < rows[end], joined, np.uint64(0))

    rows["word_bits"] = sketch(bits, "start", "end")
    rows["head_bits"] = sketch(bits, "head_start", "head_end")
    bits *= can_modify
    rows["modifier_bits"] = sketch(bits, "start", "head_start") | sketch(bits, "head_end", "end")


def with_likeness(features: Features) -> Features:
    """It pays under the classic features, where an anaphor is compared with all before it."""
    if len(features.extension.masks):
        return features
    types = features.rows["type"].astype(np.int64)
    return features._replace(likeness=Likeness(*_groups(features.values, types)))


@kernel
def _groups(
    values: NDArray[np.uint32], types: Integers
) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    mentions, count = values.shape
    groups = np.empty((count, mentions), np.uint32)
    firsts = np.full((count, mentions), mentions, np.uint32)
    for feature in range(count):
        known = 0
        for mention, first in enumerate(numbered(values[:, feature] * TYPES + types)):
            if first == mention:
                groups[feature, mention], firsts[feature, known] = known, mention
                known += 1
            else:
                groups[feature, mention] = groups[feature, first]
    return groups, firsts
