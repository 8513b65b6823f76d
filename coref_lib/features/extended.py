"""From a parsed document to the arrays of the extended, lean or universal features."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.document import Document, Span
from coref_lib.features import mention_features, pair_features, templates
from coref_lib.features.layout import MENTION_FEATURES, Extension, Features
from coref_lib.features.mention_features import take_paragraphs_as_turns
from coref_lib.mentions import vocabulary
from coref_lib.mentions.attributes import FINE_TYPES, ExtractedMention
from coref_lib.mentions.boundaries import BOUNDARY, find_boundaries
from coref_lib.mentions.columns import Text, text_of
from coref_lib.mentions.constituents import head_of
from coref_lib.mentions.head_words import PHRASE, VERB, find_heads
from coref_lib.mentions.morphology import universal_text
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.kernels import kernel

_WIDEST = 5  # features in a template
_KINDS = {
    "name": "name",
    "demonstrative": "demonstrative",
    "definite": "noun",
    "indefinite": "noun",
}
_GENDER_AND_CLASS = (
    *(("unknown", "unknown"), ("male", "person"), ("female", "person"), ("unknown", "person")),
    *(("neuter", "numeric"), ("neuter", "object")),
)


class TemplateArrays(NamedTuple):
    """The templates as arrays. Those of pairs come first, then the antecedent's, the anaphor's."""

    names: tuple[str, ...]
    columns: Integers  # the features of each column of values, the anaphor's parts first
    masks: Integers  # of pair features, for each template of pairs
    rates: NDArray[np.float32]
    shared: int  # the templates that look at the antecedent


def feature_columns(parts: Sequence[Sequence[str]], dtype: np.dtype) -> Integers:
    names = list(dtype.names or ())
    rows = [[names.index(name) for name in part] + [-1] * (_WIDEST - len(part)) for part in parts]
    return np.array(rows, np.int64)


def terms(template: str, prefix: str) -> list[str]:
    return [term[2:] for term in template.split() if term.startswith(prefix)]


def _mask(template: str) -> int:
    places = [pair_features.NAMES.index(term) for term in template.split() if "." not in term]
    return sum(15 << pair_features.BITS * place for place in places)


@cache
def template_arrays(features: str) -> TemplateArrays:
    def kind(template: str) -> int:
        own, other = terms(template, "a."), terms(template, "b.")
        return 0 if _mask(template) or (own and other) else 1 if other else 2

    groups, of_group = templates.GROUPS[features], templates.RATES[features]
    rates = {name: of_group.get(group, 1.0) for group in groups for name in groups[group]}
    names = sorted(rates, key=kind)
    parts = [terms(name, prefix) for prefix in ("a.", "b.") for name in names]
    return TemplateArrays(
        tuple(names),
        feature_columns(parts, MENTION_FEATURES),
        np.array([_mask(name) for name in names if kind(name) == 0], np.int64),
        np.array([rates[name] for name in names], np.float32),
        sum(kind(name) < 2 for name in names),
    )


@cache
def boundary_columns() -> Integers:
    return feature_columns([["side", *name.split()] for name in templates.BOUNDARY], BOUNDARY)


@kernel
def conjoin(table: NDArray[np.int32], columns: Integers) -> NDArray[np.uint32]:
    """For each row of the table, a digest of each set of its columns."""
    values = np.empty((len(table), len(columns)), np.uint32)
    for row in range(len(table)):
        for template in range(len(columns)):
            digest = 0
            for place in range(_WIDEST):
                if columns[template, place] < 0:
                    break
                digest = (digest + table[row, columns[template, place]] + 1) * 0x9E3779B1
            values[row, template] = digest ^ digest >> 32
    return values


def as_table(records: NDArray[Any]) -> NDArray[np.int32]:
    return records.view(np.int32).reshape(len(records), records.itemsize // 4)


def extension_of(described: NDArray[Any], boundaries: NDArray[Any], features: str) -> Extension:
    _, columns, masks, rates, shared = template_arrays(features)
    values = conjoin(as_table(described), columns)
    return Extension(described, boundaries, values, masks, rates, shared)


def text_for(document: Document, features: str) -> Text:
    if features == "universal":
        return universal_text(document)
    return text_of(document, vocabulary.WORDS_BY_CLASS if features == "lean" else vocabulary.WORDS)


def encode(document: Document, text: Text, features: str, given: list[Span] | None) -> Features:
    """Of the candidates that the rules find, or of given spans."""
    if given is None:
        candidates = find_heads(text)
        candidates = candidates[np.lexsort(candidates.T[::-1])]
        boundaries = find_boundaries(text, candidates)
    else:
        rows = [(*s[:2], head_of(s, document.heads or [], document.tags), PHRASE) for s in given]
        candidates, boundaries = np.array(rows, np.int64).reshape(-1, 4), np.zeros(0, BOUNDARY)
        candidates[text.tags["is_verb"][candidates[:, 2]] > 0, 3] = VERB
    mention_rows, described = mention_features.describe(text, candidates)
    if features != "extended" and document.raw_text and not document.speakers:
        take_paragraphs_as_turns(document, mention_rows, described)
    tags = text.tags
    can_modify = (tags["is_determiner"] | tags["is_preposition"] | tags["is_possessive"]) == 0
    no_values = np.zeros((len(described), 0), np.uint32)
    words = text.words["form"].copy()
    extension = extension_of(described, boundaries, features)
    return Features(mention_rows, no_values, words, can_modify, extension=extension)


def mentions_in(document: Document, features: Features) -> list[ExtractedMention]:
    """The candidates as plug-ins and mention records see them, with their usual spans."""
    labels = {vocabulary.number_of(name[0]): name[0] for name in document.names or ()}
    places = features.rows[["start", "end", "head_word", "head_start", "head_end", "type"]]
    known = features.extension.attributes[["source", "name_type", "noun_class", "number"]]
    mentions = []
    for (*place, type), (source, name_type, noun_class, number) in zip(
        places.tolist(), known.tolist(), strict=True
    ):
        fine_type, (gender, semantic_class) = FINE_TYPES[type], _GENDER_AND_CLASS[noun_class]
        kind = "verb" if source == VERB else _KINDS.get(fine_type, "pronoun")
        gender = "plural" if number == mention_features.PLURAL else gender
        agreement = (
            labels.get(name_type, ""),
            gender,
            mention_features.NUMBERS[number],
            semantic_class,
        )
        mentions.append(ExtractedMention._make((*place, kind, fine_type, *agreement)))
    return mentions
