"""The results of several systems on one key, as a value that adds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from coref_lib.documents.batches import first_messages
from coref_lib.metrics.document_score import score_document
from coref_lib.metrics.pairing import Paired
from coref_lib.metrics.result import Result, ScoredDocument
from coref_schemas.settings import Settings


def score_responses(paired: Paired, settings: Settings) -> list[Result]:
    key, rules = paired.record, (settings.singletons, settings.match)
    return [
        score_document(key.document, key.coreference, response.coreference, *rules)
        for response in paired.responses
    ]


@dataclass
class SystemResults:
    each: list[Result] = field(default_factory=list)

    def __iadd__(self, other: "SystemResults") -> "SystemResults":
        self.each += [Result() for _ in other.each[len(self.each) :]]
        for own, added in zip_longest(self.each, other.each, fillvalue=Result()):
            own += added
            if added.warnings:
                own.warnings = first_messages(own.warnings)
        return self

    def detach(self) -> list[list[ScoredDocument]]:
        """Take out each system's rows. The totals stay."""
        return [result._detach() for result in self.each]

    def attach(self, rows: list[list[ScoredDocument]]) -> None:
        for result, own in zip(self.each, rows, strict=True):
            result._rows += own

    def hints(self, names: Sequence[str]) -> Iterator[str]:
        """Why a score is zero."""
        for name, result in zip(names, self.each, strict=True):
            found, in_key, _, in_response = result._total["mentions"]
            if not (in_key and in_response):
                yield f"{name if in_key else 'the key'} has no mentions at all"
            elif not found:
                yield f"no mention of {name} is in the key; do their offsets count alike?"

    @property
    def warnings(self) -> list[str]:
        return first_messages(warning for result in self.each for warning in result.warnings)
