"""The stage from parsed documents to their mentions and features."""

from typing import NamedTuple

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Chains, Document, Record
from coref_lib.documents.language import count_foreign
from coref_lib.features import extended
from coref_lib.features.encoding import encode, with_values
from coref_lib.features.layout import Features
from coref_lib.mentions.columns import Text
from coref_lib.mentions.extraction import classic_mentions, gold_spans, with_dependencies
from coref_lib.mentions.mention import ExtractedMention
from coref_lib.mentions.morphology import about_bare_words
from coref_schemas.settings import ModelSettings


class Evidence(NamedTuple):
    """All that a model may know of a document."""

    document: Document  # with dependencies, wherever the mentions are listed
    mentions: list[ExtractedMention]  # kernels need no list, so it is empty unless it is wanted
    features: Features
    text: Text | None = None  # if the features were made from one, which saves making it again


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
    def prepared(record: Record) -> Prepared:
        gold = record.coreference.chains
        return Prepared(record, prepare(record.document, settings, gold, list_mentions))

    notice = count_foreign if settings.needs_english else about_bare_words
    return batch.noting(notice(record.document for record in batch.items)).map(prepared)
