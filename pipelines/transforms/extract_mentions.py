"""From parsed documents to their mentions and features."""

from collections.abc import Iterator

import apache_beam as beam

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.features.preparation import Prepared
from coref_lib.runtime import plugins
from coref_schemas.settings import ModelSettings

from ..io.outputs.prepared import stored_or_extracted
from .dead_letters import ErrorHandler
from .stage import Stage


class ExtractMentions(Stage):
    def __init__(
        self, settings: ModelSettings, errors: ErrorHandler, list_mentions: bool = False
    ) -> None:
        super().__init__(_ExtractMentionsFn(settings, list_mentions), errors)


class _ExtractMentionsFn(beam.DoFn):
    def __init__(self, settings: ModelSettings, list_mentions: bool) -> None:
        self._settings, self._list_mentions = settings, list_mentions

    def setup(self) -> None:
        plugins.load_all(self._settings.plugin_names())

    def process(self, batch: Batch[Record]) -> Iterator[Batch[Prepared]]:
        yield stored_or_extracted(batch, self._settings, self._list_mentions)
