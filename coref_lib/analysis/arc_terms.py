"""An arc's score, taken apart into features that people can read."""

from collections.abc import Iterator
from typing import NamedTuple

from coref_lib.documents.document import Document
from coref_lib.features import arcs, contrasts, extended, extended_arcs, pairs, traits
from coref_lib.features.encoding import feature_names, mention_values
from coref_lib.features.layout import Features
from coref_lib.features.slots import weigh
from coref_lib.mentions import heads_first, vocabulary
from coref_lib.mentions.mention import ExtractedMention
from coref_lib.models.sparse import SparseModel

_MEANINGS: dict[str, tuple[str | None, ...]] = {
    **contrasts.MEANINGS,
    "source": heads_first.SOURCES,
    "noun_class": vocabulary.CLASSES,
    "number": traits.NUMBERS,
    "function": ("other", "subject", "object", "owner"),
}


class Term(NamedTuple):
    value: str
    weight: float  # with those of its conjunctions with the mention types


def _template_labels(
    document: Document, features: Features, feature_set: str, anaphor: int, antecedent: int
) -> Iterator[tuple[str, str]]:
    """Each template's name and value in words."""
    spelled, found = (
        vocabulary.spellings(document),
        contrasts.contrasts(features, anaphor, antecedent),
    )

    def name_and_value(term: str) -> tuple[str, str]:
        role, dot, name = term.rpartition(".")
        if dot:
            value = int(features.extension.traits[anaphor if role == "a" else antecedent][name])
            name = f"{'anaphor' if role == 'a' else 'antecedent'}'s {name}"
        else:
            value = found >> contrasts.BITS * contrasts.NAMES.index(name) & 15
        meanings = _MEANINGS.get(term.rpartition(".")[2])
        return name, str(meanings[value] or "unknown") if meanings else spelled.get(
            value, str(value)
        )

    for template in extended.template_arrays(feature_set).names:
        names, values = zip(*map(name_and_value, template.split()), strict=True)
        yield " + ".join(names), " + ".join(values)


def arc_terms(
    document: Document,
    mentions: list[ExtractedMention],
    features: Features,
    model: SparseModel,
    anaphor: int,
    antecedent: int,
) -> dict[str, Term]:
    """The weights sum to the arc's score."""
    names, weights = feature_names(model.settings), model.weights
    a, b = features.rows[anaphor], features.rows[antecedent]
    own, other = (
        [value or "none" for value in mention_values(document, mentions[mention], model.settings)]
        for mention in (anaphor, antecedent)
    )
    # In the order of `pair_keys`.
    labels = [
        (f"{name} of both", f"{x} + {y}") for name, x, y in zip(names, own, other, strict=True)
    ]
    if model.settings.is_extended:
        labels += _template_labels(document, features, model.settings.features, anaphor, antecedent)
    else:
        bits = pairs.relations(features, anaphor, antecedent)
        labels.append(("sentence distance", str(a["sentence"] - b["sentence"])))
        labels.append(("word distance", str(a["start"] - b["end"] + 1)))
        labels += ((name, "yes") for bit, name in enumerate(pairs.NAMES) if bits >> bit & 1)
    buffer = arcs.key_buffer(features)
    keys = buffer[: arcs.pair_keys(features, anaphor, antecedent, buffer)].tolist()
    extension = features.extension
    for template in range(len(extension.masks), len(extension.rates)):
        mention = antecedent if template < extension.shared else anaphor
        keys.append(extended_arcs.own_key(extension, mention, template))
    alone = range(len(names) + extension.shared, len(names) + len(extension.rates))
    for number, name in enumerate(names):
        labels += [(f"{name} of anaphor", own[number]), (f"{name} of antecedent", other[number])]
        keys.append(arcs.own_key(features, anaphor, number, arcs.OF_ANAPHOR))
        keys.append(arcs.own_key(features, antecedent, number, arcs.OF_ANTECEDENT))
    terms = {
        name.replace("_", " "): Term(
            value, weigh(weights, key, a["type"], b["type"] * (n not in alone))
        )
        for n, ((name, value), key) in enumerate(zip(labels, keys, strict=True))
    }
    for number, name in enumerate(model.settings.pair_features):
        key, value = arcs.plugged_feature(features.tables, number, anaphor, antecedent)
        terms[name] = Term("yes", value * weigh(weights, key, a["type"], b["type"]))
    return terms
