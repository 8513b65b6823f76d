"""Scoring from Python, over plain lists of spans. This module is public."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from coref_lib.documents.document import NODE_STEP, Coreference, Document, Span
from coref_lib.metrics.counts import Score
from coref_lib.metrics.document_score import score_document
from coref_lib.metrics.result import Result, compare
from coref_lib.runtime.errors import InputError

__all__ = ["InputError", "Result", "Score", "Scorer", "compare"]

Clusters = Iterable[Iterable[Sequence[int]]]


class Scorer:
    """Scores documents one at a time."""

    def __init__(
        self,
        *,
        singletons: Literal["keep", "drop"] = "keep",
        match: Literal["exact", "head"] = "exact",
    ) -> None:
        if singletons not in ("keep", "drop") or match not in ("exact", "head"):
            raise InputError("singletons is 'keep' or 'drop', and match is 'exact' or 'head'")
        self._singletons, self._match = singletons, match
        self._result = Result()
        self._names: set[str] = set()

    def add(
        self,
        key: Clusters,
        response: Clusters,
        *,
        name: str | None = None,
        metadata: Mapping[str, object] | None = None,
    ) -> None:
        """Score one document. Each side is a list of entities, and each entity a list of spans.

        A span is `(start, end)`. To match by head it is `(start, end, head)`, with `end` excluded.
        """
        name = str(len(self._names) + 1 if name is None else name)
        if name in self._names:
            raise InputError(f"a document named {name!r} was added before")
        fields = {field: str(value) for field, value in (metadata or {}).items()}
        document = Document(name, [], [], metadata=fields)
        sides = self._read(key), self._read(response)
        self._result += score_document(document, *sides, self._singletons, self._match)
        self._names.add(name)

    def result(self) -> Result:
        """Return a `Result` for the documents so far."""
        copy = Result()
        copy += self._result
        return copy

    def _read(self, clusters: Clusters) -> Coreference:
        coreference = Coreference([])
        if isinstance(clusters, Mapping) or not isinstance(clusters, Iterable):
            raise InputError(f"expected a list of clusters, found {type(clusters).__name__}")
        for cluster in clusters:
            coreference.chains.append([])
            for given in cluster:
                start, end, *head = self._integers(given)
                coreference.chains[-1].append(Span(start, end))
                if head:
                    coreference.heads[Span(start, end)] = head[0] * NODE_STEP
        return coreference

    def _integers(self, span: Sequence[int]) -> list[int]:
        try:
            numbers = list(map(operator.index, span))
        except TypeError:
            numbers = []
        if len(numbers) != 3 and (len(numbers) != 2 or self._match == "head"):
            wanted = "(start, end, head)" if self._match == "head" else "(start, end)"
            raise InputError(f"expected a list of clusters of spans {wanted}, found {span!r}")
        return numbers
