"""The step from parsed documents to their mentions and features."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any, NamedTuple

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Chains, Document, Record, Span
from coref_lib.documents.language import count_foreign
from coref_lib.features import extended
from coref_lib.features.classic import encode, with_values
from coref_lib.features.layout import NO_FEATURES, Features
from coref_lib.features.records import features_in, is_made_with, mentions_in_table
from coref_lib.mentions.attributes import ExtractedMention
from coref_lib.mentions.columns import Text
from coref_lib.mentions.extraction import classic_mentions, gold_spans, with_dependencies
from coref_lib.mentions.morphology import about_bare_words
from coref_lib.runtime import plugins
from coref_schemas.model_settings import ModelSettings


class Evidence(NamedTuple):
    """All that a model may know of a document."""

    document: Document  # with dependencies, wherever the mentions are listed
    mentions: Sequence[ExtractedMention] = ()  # kernels need no list, so only if it is wanted
    features: Features = NO_FEATURES
    text: Text | None = None  # if the features were made from one, which saves making it again
    gold_spans: Sequence[Span] = ()  # under the setting `gold_mentions`, where it has no features


class Prepared(NamedTuple):
    record: Record
    evidence: Evidence


def prepare(
    document: Document, settings: ModelSettings, gold: Chains, list_mentions: bool = True
) -> Evidence:
    """`gold` is looked at only under the setting `gold_mentions`, and then only for its spans."""
    if not settings.is_extended:
        document, mentions = classic_mentions(document, settings, gold)
        return Evidence(document, mentions, encode(document, mentions, settings))
    document = with_dependencies(document)
    given = gold_spans(gold) if settings.gold_mentions else None
    text = extended.text_for(document, settings.features)
    features = extended.encode(document, text, settings.features, given)
    in_english = text if settings.needs_english else None
    if not (list_mentions or settings.plugin_names()):
        return Evidence(document, [], features, in_english)
    mentions = extended.mentions_in(document, features)
    features = with_values(features, document, mentions, settings)
    return Evidence(document, mentions, features, in_english)


def extract_mentions(
    batch: Batch[Record], settings: ModelSettings, list_mentions: bool = False
) -> Batch[Prepared]:
    plugins.load_all(settings.plugin_names())
    if stored := _as_stored(batch, settings, list_mentions):
        return stored

    def prepared(record: Record) -> Prepared:
        gold = record.coreference.chains
        return Prepared(record, prepare(record.document, settings, gold, list_mentions))

    notice = count_foreign if settings.needs_english else about_bare_words
    return batch.noting(notice(record.document for record in batch.items)).map(prepared)


def _as_stored(
    batch: Batch[Record], settings: ModelSettings, list_mentions: bool
) -> Batch[Prepared] | None:
    """None unless these very settings made the tables. A plug-in may have changed since."""

    def current(kind: str) -> Any:
        table = batch.stored(kind) if batch.stored else None
        return table if table is not None and is_made_with(table, settings) else None

    has_plugins = settings.mention_features or settings.pair_features
    if has_plugins or (stored := current("features")) is None:
        return None
    features = list(features_in(stored, settings.features))
    documents = [record.document for record in batch.items]
    if not (list_mentions or settings.cost.function):
        evidence = map(Evidence, documents, repeat(()), features)
    elif (listed := current("mentions")) is not None:
        mentions = mentions_in_table(listed, (len(f.rows) for f in features))
        evidence = map(Evidence, map(with_dependencies, documents), mentions, features)
    else:
        return None
    return batch.holding(list(map(Prepared, batch.items, evidence)))


def without_features(batch: Batch[Record], gold_mentions: bool = False) -> Batch[Prepared]:
    def prepared(record: Record) -> Prepared:
        given = record.coreference.chains if gold_mentions else []
        return Prepared(record, words_alone(record.document, given))

    return batch.holding(list(map(prepared, batch.items)))


def words_alone(document: Document, given: Chains) -> Evidence:
    return Evidence(document, gold_spans=gold_spans(given))
