"""An arc's score, taken apart into features that people can read."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from coref_lib.analysis import feature_wording
from coref_lib.features import arcs, classic_pairs, extended, pair_features
from coref_lib.features.classic import feature_names, mention_values
from coref_lib.features.preparation import Evidence
from coref_lib.features.weights import BIAS, weigh
from coref_lib.mentions import morphology, vocabulary
from coref_lib.models.sparse import SparseModel

_CLASSES = "field", "parent"  # of words; these have numbers and no names
_Labelled = tuple[str, tuple[str, str]]  # a feature's name, with its topic and its words


class Term(NamedTuple):
    topic: str
    words: str
    weight: float  # with those of its conjunctions with the mention types


class ArcTerms:
    def __init__(self, evidence: Evidence, model: SparseModel) -> None:
        self._document, self._mentions, self._features = evidence[:3]
        self._settings, self._weights = model.settings, model.weights

    def of(self, anaphor: int, antecedent: int) -> dict[str, Term]:
        """By the names of the features. The weights sum to the arc's score."""
        features, extension, weights = self._features, self._features.extension, self._weights
        names, a, b = feature_names(self._settings), *features.rows["type"][[anaphor, antecedent]]
        own, other = self._phrases(anaphor), self._phrases(antecedent)
        # In the order of `pair_keys`.
        labels = [
            (f"{name} of both", feature_wording.label({}, [x], [y]))
            for name, x, y in zip(names, own, other, strict=True)
        ]
        of_pair = self._templates if self._settings.is_extended else self._classic
        labels += of_pair(anaphor, antecedent)
        buffer = arcs.key_buffer(features)
        keys = buffer[: arcs.pair_keys(features, anaphor, antecedent, buffer)].tolist()
        for template in range(len(extension.masks), len(extension.rates)):
            mention = antecedent if template < extension.shared else anaphor
            keys.append(arcs.template_key(extension, mention, template))
        alone = range(len(names) + extension.shared, len(names) + len(extension.rates))
        for number, name in enumerate(names):
            labels.append((f"{name} of anaphor", feature_wording.label({}, [own[number]], [])))
            labels.append((f"{name} of antecedent", feature_wording.label({}, [], [other[number]])))
            keys.append(arcs.own_key(features, anaphor, number, arcs.OF_ANAPHOR))
            keys.append(arcs.own_key(features, antecedent, number, arcs.OF_ANTECEDENT))
        terms = {
            name: Term(*label, weigh(weights, key, a, b * (n not in alone)))
            for n, ((name, label), key) in enumerate(zip(labels, keys, strict=True))
        }
        for number, name in enumerate(self._settings.pair_features):
            key, value = arcs.plugged_feature(features.tables, number, anaphor, antecedent)
            terms[name] = Term("plug-ins", name, value * weigh(weights, key, a, b))
        if bias := float(weights[BIAS]):  # only a pair model has one
            terms["bias"] = Term(*feature_wording.ANY_LINK, bias)
        return terms

    @cached_property
    def _spellings(self) -> dict[int, str]:
        own = {} if self._settings.needs_english else morphology.spellings(self._document)
        return vocabulary.spellings(self._document) | own

    def _phrases(self, mention: int) -> list[str]:
        names = feature_names(self._settings)
        values = mention_values(self._document, self._mentions[mention], self._settings)
        return [
            feature_wording.mention_feature_in_words(*named, {})
            for named in zip(names, values, strict=True)
        ]

    def _classic(self, anaphor: int, antecedent: int) -> Iterator[_Labelled]:
        a, b = self._features.rows[anaphor], self._features.rows[antecedent]
        sentences, words = a["sentence"] - b["sentence"], a["start"] - b["end"] + 1
        yield "sentence distance", ("distance", f"distance in sentences: {sentences}")
        yield "word distance", ("distance", f"distance in words: {words}")
        bits = classic_pairs.relations(self._features, anaphor, antecedent)
        yield from (
            (n, (feature_wording.TOPIC_OF[n], feature_wording.RELATIONS[n]))
            for bit, n in enumerate(classic_pairs.NAMES)
            if bits >> bit & 1
        )

    def _templates(self, anaphor: int, antecedent: int) -> Iterator[_Labelled]:
        found = pair_features.pair_features(self._features, anaphor, antecedent)
        of_pair = {
            name: feature_wording.pair_feature_in_words(
                name, found >> pair_features.BITS * place & 15
            )
            for place, name in enumerate(pair_features.NAMES)
        }
        for template in extended.template_arrays(self._settings.features).names:
            own, other = (
                [self._mention_feature(mention, name) for name in extended.terms(template, prefix)]
                for mention, prefix in ((anaphor, "a."), (antecedent, "b."))
            )
            shared = {term: of_pair[term] for term in template.split() if term in of_pair}
            yield template, feature_wording.label(shared, own, other)

    def _mention_feature(self, mention: int, name: str) -> str:
        attributes = self._features.extension.attributes[mention]
        value = attributes["head"] if name in _CLASSES and attributes[name] else attributes[name]
        return feature_wording.mention_feature_in_words(name, int(value), self._spellings)
