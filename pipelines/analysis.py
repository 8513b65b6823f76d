"""What a worker does for `coref analyze`: errors and totals, then the pages of some documents."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from coref_lib.analysis.extraction import Error, Findings, Output, find_errors, links_fit
from coref_lib.analysis.totals import Totals
from coref_lib.document import Record
from coref_lib.errors import InputError
from coref_lib.metrics.documents import score_document
from coref_lib.metrics.result import NO_VALUE
from coref_lib.parsing.annotation import annotate
from coref_lib.report import pages
from pipelines import storage
from pipelines.evaluation import Pairs
from pipelines.tables import write_table
from pipelines.tally import Tally
from schemas.records import ERRORS
from schemas.settings import Settings

if TYPE_CHECKING:
    from coref_lib.analysis.model_view import ModelView


class System(NamedTuple):
    name: str
    response: str
    antecedents: str | None = None
    model: str | None = None


@dataclass
class Analysis:
    systems: list[Totals] = field(default_factory=list)
    remarks: Counter[tuple[str, str]] = field(default_factory=Counter)  # documents, by system

    def __iadd__(self, other: "Analysis") -> "Analysis":
        self.systems += [Totals() for _ in other.systems[len(self.systems) :]]
        for own, added in zip_longest(self.systems, other.systems, fillvalue=Totals()):
            own += added
        self.remarks.update(other.remarks)
        return self


@dataclass(frozen=True)
class Analyser:
    systems: tuple[System, ...]
    settings: Settings
    folder: str  # a new one for each job

    def _view(self, system: System, key: Record, response: Record) -> "ModelView | None":
        if system.model is None:
            return None
        from coref_lib.analysis.model_view import ModelView
        from pipelines.models import model_of_job

        # The model saw the response's syntax, which need not be the key's.
        source = response if response.document.syntax else key
        try:
            model = model_of_job(system.model, self.folder, response.coreference.gold_mentions)
            (document,) = annotate([source.document], self.settings.parser)
            if isinstance(document, InputError):
                raise document
            return ModelView(model, document, key.coreference.chains)
        except InputError as error:
            raise InputError(f"--model: {error.cause}", source.source.path) from None

    def examine(
        self, key: Record, responses: list[Record]
    ) -> tuple[list["ModelView | None"], list[Output], list[Findings]]:
        views = [self._view(s, key, r) for s, r in zip(self.systems, responses, strict=True)]
        outputs = [
            view.output(system.name, r.coreference) if view else Output(system.name, r.coreference)
            for system, view, r in zip(self.systems, views, responses, strict=True)
        ]
        parsed = (r.document for r in (key, *responses) if r.document.syntax)
        syntax = next((d for d in parsed if len(d.words) == len(key.document.words)), key.document)
        document = key.document.with_syntax_of(syntax)
        trees = self.settings.recall_tree, self.settings.precision_tree
        return views, outputs, find_errors(document, key.coreference.chains, outputs, *trees)

    def count(self, task: int, pairs: Pairs) -> Analysis:
        analysis, errors = Analysis([Totals() for _ in self.systems]), []
        rules = self.settings.singletons, self.settings.match
        for key, responses in pairs:
            views, outputs, found = self.examine(key, responses)
            if not any(record.document.syntax for record in (key, *responses)):
                analysis.remarks["", "no syntax"] += 1
            for n, totals in enumerate(analysis.systems):
                response, view = responses[n].coreference, views[n]
                result = score_document(key.document, key.coreference, response, *rules)
                totals.add_document(key.document.id, result, found[n])
                errors += found[n].errors
                if view and not view.made(response):
                    analysis.remarks[outputs[n].system, "other model"] += 1
                if response.links is not None and not links_fit(outputs[n]):
                    analysis.remarks[outputs[n].system, "other links"] += 1
        for totals in analysis.systems:
            totals.trim()
        write_table(
            _errors_table(errors), storage.join(self.folder, f"errors/part-{task:06d}.parquet")
        )
        return analysis

    def write_page(self, pairs: Pairs, numbers: dict[str, int], slices: list[str]) -> Tally:
        """Its products are each page's number, description and listed errors."""
        tally = Tally()
        for key, responses in pairs:
            document, page = key.document, numbers[key.document.id]
            listed: list[dict[str, Any]] = []
            if responses:
                views, outputs, found = self.examine(key, responses)
                chains = key.coreference.chains
                # A model cannot explain a response that it did not make.
                views = [
                    v if v and v.made(o.coreference) else None
                    for v, o in zip(views, outputs, strict=True)
                ]
                shown = [
                    [
                        error._asdict() | {"number": n, "explanation": _why(view, error, key)}
                        for n, error in enumerate(findings.errors)
                    ]
                    for view, findings in zip(views, found, strict=True)
                ]
                listed = [pages.listed(e, page, n) for f in found for n, e in enumerate(f.errors)]
                html = pages.document_page(document, chains, outputs, shown)
            else:
                alone = Output(self.systems[0].name, key.coreference)
                html = pages.document_page(document, None, [alone], [[]])
            storage.write(storage.join(self.folder, pages.page_path(page)), html.encode())
            values = {by: document.metadata.get(by, NO_VALUE) for by in slices}
            described = {"name": document.id, "path": pages.page_path(page), "slices": values}
            tally.products.append((page, described, listed))
        return tally


def _why(view: "ModelView | None", error: Error, key: Record) -> dict[str, Any] | None:
    explanation = view and view.explain(error, key.coreference.chains)
    return explanation._asdict() if explanation else None


def _errors_table(errors: list[Error]) -> pa.Table:
    if not errors:
        return ERRORS.empty_table()
    return pa.Table.from_arrays(list(zip(*errors, strict=True)), schema=ERRORS)
