"""All that can be made of one resolved document, each part once and only if it is wanted."""

from dataclasses import dataclass
from functools import cached_property

from coref_lib.documents.document import Record
from coref_lib.entities.cast import Cast
from coref_lib.entities.chunks import chunks_of
from coref_lib.entities.entity import Chunk, Edit
from coref_lib.entities.rewriting.edits import Rewriting, edited, edits_by_member


@dataclass(frozen=True)
class Resolution:
    record: Record
    rewriting: Rewriting = Rewriting()  # noqa: RUF009

    @cached_property
    def cast(self) -> Cast:
        return Cast(self.record.document, self.record.coreference)

    @cached_property
    def _edits(self) -> dict[int, Edit]:
        return edits_by_member(self.cast, self.rewriting)

    @property
    def edits(self) -> list[Edit]:
        return list(self._edits.values())

    @cached_property
    def resolved_text(self) -> str:
        return edited(self.cast.placed.text, self._edits.values())

    @cached_property
    def chunks(self) -> list[Chunk]:
        return chunks_of(self.cast, self._edits, self.rewriting.chunk_words)
