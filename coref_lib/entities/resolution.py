"""All that can be made of one resolved document, each part once and only if it is wanted."""

from dataclasses import dataclass, field
from functools import cached_property

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.entities.chunking.chunks import chunks_of
from coref_lib.entities.entities import Entities
from coref_lib.entities.results import Chunk, Edit
from coref_lib.entities.rewriting.edits import edited, edits_by_member
from coref_schemas.settings import Options


@dataclass(frozen=True)
class Resolution:
    record: Record
    options: Options = field(default_factory=Options)

    @cached_property
    def entities(self) -> Entities:
        return Entities(self.record.document, self.record.coreference)

    @cached_property
    def edits(self) -> list[Edit]:
        return list(edits_by_member(self.entities, self.options).values())

    @cached_property
    def resolved_text(self) -> str:
        return edited(self.entities.offsets.text, self.edits)

    @cached_property
    def chunks(self) -> list[Chunk]:
        return list(chunks_of(self.entities, self.options))


def describe(batch: Batch[Record], options: Options) -> Batch[Resolution]:
    return batch.holding([Resolution(record, options) for record in batch.items])
