"""A document's chains as a reader wants them: with offsets, names, types and confidences."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from coref_lib.documents.document import Coreference, Document, KnownName, Span, Speech
from coref_lib.documents.offsets import OffsetMap
from coref_lib.entities.confidence import Certainty, certainty_of
from coref_lib.entities.entity_types import types_of
from coref_lib.entities.headings import Heading, headings_of
from coref_lib.entities.naming import Members, Naming, naming_of, speakers_naming
from coref_lib.entities.results import Entity, Mention, Quotation


class Entities:
    """Each part is worked out when it is first wanted, so CoNLL output pays for none."""

    def __init__(self, document: Document, coreference: Coreference) -> None:
        self.document, self.coreference = document, coreference

    @cached_property
    def offsets(self) -> OffsetMap:
        return OffsetMap(self.document)

    @cached_property
    def headings(self) -> list[Heading]:
        return headings_of(self.offsets)

    @cached_property
    def members(self) -> Members:
        return Members(self.document, self.coreference)

    @cached_property
    def namings(self) -> list[Naming]:
        return [
            (speakers_naming if entity in self.speakers else naming_of)(self.members, own)
            for entity, own in enumerate(self.members.of_entity)
        ]

    @cached_property
    def names(self) -> list[str]:
        return [
            row.name if row else self.speakers.get(entity) or self.offsets.reading(*name[:2])
            for entity, (row, (_, name)) in enumerate(zip(self.known, self.namings, strict=True))
        ]

    @property
    def known(self) -> list[KnownName | None]:
        """Each one's row in the user's table of names."""
        return self.members.known

    @cached_property
    def _entity_of(self) -> dict[Span, int]:
        return dict(zip(self.members.spans, self.members.entities.tolist(), strict=True))

    @cached_property
    def speakers(self) -> dict[int, str]:
        """The labels of the entities that speak in a transcript."""
        labels = self.coreference.speakers.items()
        return {self._entity_of[span]: label for span, label in labels if span in self._entity_of}

    @cached_property
    def quotations(self) -> list[Quotation] | None:
        """None if they were not looked for."""
        speeches = self.coreference.speeches
        return None if speeches is None else list(map(self._quotation, speeches))

    def _quotation(self, speech: Speech) -> Quotation:
        start, end, mention, confidence = speech
        entity = name = None
        if mention and (entity := self._entity_of.get(mention)) is not None:
            name = self.names[entity]
        elif mention:
            name = self.offsets.reading(mention.start, mention.end)
        return Quotation(*self.offsets.slice(start, end), entity, name, confidence)

    @cached_property
    def types(self) -> list[str]:
        labels = self.coreference.types.items()
        known = {self._entity_of[span]: type for span, type in labels if span in self._entity_of}
        if self.members.parts_of_speech is not None:
            return [known.get(entity, "abstract") for entity in range(len(self.namings))]
        firsts = (self.document.words[name.start].rstrip(".") for _, name in self.namings)
        titled = (entity for entity, first in enumerate(firsts) if first in ("Mr", "Mrs", "Ms"))
        known |= dict.fromkeys([*self.speakers, *titled], "person")
        known |= {entity: row.type for entity, row in enumerate(self.known) if row and row.type}
        voted = enumerate(types_of(self.members, self.namings))
        return [known.get(entity, type) for entity, type in voted]

    @cached_property
    def bounds(self) -> list[list[int]]:
        """Each member's start and end in the text."""
        starts, ends = np.array([span[:2] for span in self.members.spans], int).reshape(-1, 2).T
        return np.array([self.offsets.starts[starts], self.offsets.ends[ends - 1]]).T.tolist()

    @cached_property
    def certainty(self) -> Certainty | None:
        scored = self.coreference.antecedent_scores
        return certainty_of(self.members, self.namings, scored) if scored and self.namings else None

    @cached_property
    def confidences(self) -> Sequence[float | None]:
        return self.certainty.of_name if self.certainty else [None] * len(self.members.spans)

    @cached_property
    def results(self) -> list[Entity]:
        text, columns = self.offsets.text, (self.bounds, self.members.kinds, self.confidences)
        mentions = [
            Mention(start, end, text[start:end], kind, confidence)
            for (start, end), kind, confidence in zip(*columns, strict=True)
        ]
        described = self.members.of_entity, self.namings, self.names, self.types, self.known
        return [
            Entity(name, mentions[chief], (*mentions[own.start : own.stop],), type, row and row.id)
            for own, (chief, _), name, type, row in zip(*described, strict=True)
        ]
