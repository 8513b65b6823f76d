"""All that can be made of one resolved document, each part once and only if it is wanted."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.entities.chunking.chunks import chunks_of
from coref_lib.entities.chunking.names import Names
from coref_lib.entities.entities import Entities
from coref_lib.entities.results import Chunk, Edit
from coref_lib.entities.rewriting.edits import Rewriting, edited
from coref_lib.entities.summaries import Summary, summaries_of
from coref_schemas.settings import Options


@dataclass(frozen=True)
class Resolution:
    record: Record
    options: Options = field(default_factory=Options)
    # Where a corpus is linked, from the ids of summaries to their bearers'. Empty until then.
    bearers: Mapping[str, str] | None = None

    @cached_property
    def entities(self) -> Entities:
        return Entities(self.record.document, self.record.coreference)

    @cached_property
    def _rewriting(self) -> Rewriting:
        return Rewriting(self.entities, self.options)

    @property
    def edits(self) -> list[Edit]:
        return list(self._rewriting.edits.values())

    @cached_property
    def resolved_text(self) -> str:
        return edited(self.entities.offsets.text, self.edits)

    @cached_property
    def names(self) -> Names:
        return Names(self.entities, self._rewriting)

    @cached_property
    def chunks(self) -> list[Chunk]:
        return list(chunks_of(self.entities, self.names, self.options))

    @cached_property
    def summaries(self) -> list[Summary | None]:
        return summaries_of(self.entities)

    @property
    def has_ids(self) -> bool:
        return self.bearers is not None or self.options.names is not None

    @cached_property
    def corpus_ids(self) -> list[str | None]:
        """For each entity."""
        if self.bearers is None:
            return [it and it.id for it in self.entities.known]
        return [it and (it.known or self.bearers.get(it.id, it.id)) for it in self.summaries]


def describe(
    batch: Batch[Record], options: Options, is_of_a_corpus: bool = False
) -> Batch[Resolution]:
    bearers: Mapping[str, str] | None = {} if is_of_a_corpus else None
    return batch.holding([Resolution(record, options, bearers) for record in batch.items])
