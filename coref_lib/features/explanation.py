"""An arc's score, taken apart into features that people can read."""

from typing import NamedTuple

from coref_lib.document import Document
from coref_lib.features import arcs, pairs
from coref_lib.features.encoding import feature_names, mention_values
from coref_lib.features.layout import Features
from coref_lib.features.slots import weigh
from coref_lib.learning.model import Model
from coref_lib.mentions.mention import Mention


class Term(NamedTuple):
    value: str
    weight: float  # with those of its conjunctions with the mention types


def arc_terms(
    document: Document,
    mentions: list[Mention],
    features: Features,
    model: Model,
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
    bits = pairs.relations(features, anaphor, antecedent)
    # In the order of `pair_keys`.
    labels = [
        *((f"{name} of both", f"{x} + {y}") for name, x, y in zip(names, own, other, strict=True)),
        ("sentence distance", str(a["sentence"] - b["sentence"])),
        ("word distance", str(a["start"] - b["end"] + 1)),
        *((name, "yes") for bit, name in enumerate(pairs.NAMES) if bits >> bit & 1),
    ]
    buffer = arcs.key_buffer(features)
    keys = buffer[: arcs.pair_keys(features, anaphor, antecedent, buffer)].tolist()
    for number, name in enumerate(names):
        labels += [(f"{name} of anaphor", own[number]), (f"{name} of antecedent", other[number])]
        keys.append(arcs.own_key(features, anaphor, number, arcs.OF_ANAPHOR))
        keys.append(arcs.own_key(features, antecedent, number, arcs.OF_ANTECEDENT))
    terms = {
        name.replace("_", " "): Term(value, weigh(weights, key, a["type"], b["type"]))
        for (name, value), key in zip(labels, keys, strict=True)
    }
    for number, name in enumerate(model.settings.pair_features):
        key, value = arcs.plugged_feature(features.tables, number, anaphor, antecedent)
        terms[name] = Term("yes", value * weigh(weights, key, a["type"], b["type"]))
    return terms
