"""The report of `analyze`: a page for each document, the overview, and the list of errors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, NamedTuple

import xxhash

from coref_lib.analysis.analyser import Examined
from coref_lib.analysis.errors import (
    CAUSES,
    KINDS,
    Error,
    SystemOutput,
    changes_between,
    error_ids,
    scores_of_links,
)
from coref_lib.analysis.shown_text import as_shown
from coref_lib.analysis.summary import PageEntry, ReportSummary
from coref_lib.documents.document import Chains, Document, Record
from coref_lib.metrics.result import NO_VALUE
from coref_lib.report.pages import assets, labels_of, templates
from coref_schemas.stored import Json

if TYPE_CHECKING:  # without a model, an analysis loads no kernels
    from coref_lib.analysis.explanations import Explanation
    from coref_lib.analysis.weight_table import Weights, WeightTable

_Changes = dict[Error, list[tuple[str, str, str]]]
_TEXT_SHOWN = 120
_LISTED = "system", "kind", "category", "cause", "also_in"
_PRIORITIES = 6


class Page(NamedTuple):
    """What the rest of the report needs to know of a document's page."""

    name: str
    metadata: dict[str, str]
    errors: list[Json]  # as the list of errors shows them

    def entry(self, slices: Sequence[str]) -> PageEntry:
        values = {by: self.metadata.get(by, NO_VALUE) for by in slices}
        return PageEntry(self.name, page_path(self.name), values)


def page_path(document: str) -> str:
    """By the name alone, so that links last when other documents come and go."""
    return f"pages/{xxhash.xxh3_64_hexdigest(document.encode())}.html"


def page_of_entities(record: Record, system: str, dashboard: str) -> tuple[Page, str]:
    """With its HTML, for one system without a key."""
    document, alone = record.document, _system(SystemOutput(system, record.coreference), [])
    return Page(document.id, document.metadata, []), _rendered(document, None, [alone], dashboard)


def page_of_errors(examined: Examined, dashboard: str) -> tuple[Page, str]:
    """With its HTML."""
    document, chains = examined.paired.record.document, examined.paired.record.coreference.chains
    page, systems, changes = Page(document.id, document.metadata, []), [], _changes(examined)
    for place, (output, findings) in enumerate(
        zip(examined.outputs, examined.findings, strict=True)
    ):
        listed = list(_listed(findings.errors, output, changes))
        page.errors.extend(listed)
        reasons, remark = _reasons(examined, place)
        features: dict[str, int] = {}
        errors = [
            row | _located(error) | {"explanation": why and _explained(why, features)}
            for row, error, why in zip(listed, findings.errors, reasons, strict=True)
        ]
        systems.append(_system(output, errors) | {"remark": remark, "features": [*features]})
    return page, _rendered(document, chains, systems, dashboard)


def _changes(examined: Examined) -> _Changes:
    """For each error that counts towards a change: the later system, the change, `other_error`."""
    found, (first, *later) = defaultdict(list), examined.findings
    for output, findings in zip(examined.outputs[1:], later, strict=True):
        for change in changes_between(first.errors, findings.errors):
            for error in dict.fromkeys(change.counted):
                found[error].append((output.system, change.name, change.other_error(error)))
    return found


def _listed(errors: list[Error], output: SystemOutput, changes: _Changes) -> Iterator[Json]:
    links = {(*a[:2], *b[:2]) for a, b in scores_of_links(output.coreference)}
    for id, error in zip(error_ids(errors), errors, strict=True):
        edge = error.anaphor_start, error.anaphor_end, error.antecedent_start, error.antecedent_end
        yield {name: getattr(error, name) for name in _LISTED} | {
            "id": id,
            "anaphor": as_shown(error.anaphor_text)[:_TEXT_SHOWN],
            "antecedent": as_shown(error.antecedent_text)[:_TEXT_SHOWN],
            "anaphor_head": as_shown(error.anaphor_head),
            "antecedent_head": as_shown(error.antecedent_head),
            "distance": error.sentence_distance,
            "guessed": error.kind == "precision" and edge not in links,
            "changes": changes.get(error, []),
        }


def _located(error: Error) -> Json:
    anaphor = error.anaphor_start, error.anaphor_end
    return {
        "spans": {"anaphor": anaphor, "antecedent": (error.antecedent_start, error.antecedent_end)},
        "types": {"anaphor": error.anaphor_type, "antecedent": error.antecedent_type},
        "score": error.score,
    }


def _reasons(examined: Examined, system: int) -> tuple[Sequence["Explanation | None"], str]:
    """An explanation for each error, or else why there is none."""
    view, errors = examined.views[system], examined.findings[system].errors
    key, response = examined.paired.record, examined.outputs[system].coreference
    if view is None:
        return [None] * len(errors), "The model is not known, so its reasons cannot be shown."
    if not view.made(response):
        return [None] * len(
            errors
        ), "The model given does not make this response, so it cannot explain it."
    from coref_lib.analysis.explanations import Explainer  # which loads the kernels

    explainer = Explainer(view, key.document, key.coreference.chains, response)
    return list(map(explainer.explain, errors)), ""


def _explained(why: "Explanation", features: dict[str, int]) -> Json:
    """Features' words recur, so a page has each once. `features` numbers them."""
    candidates = [
        [letter, span and span[:2], chance and round(chance, 4), *marks]
        for letter, span, chance, *marks in why.candidates
    ]
    return {
        "verdict": why.verdict,
        "candidates": candidates,
        "chosen": why.chosen and why.candidates.index(why.chosen),
        "right": why.right and why.candidates.index(why.right),
        "weights": why.weights and _weights(why.weights, features),
    }


def _weights(table: "WeightTable", features: dict[str, int]) -> Json:
    def line(words: str, weights: "Weights") -> list[float | None]:
        return [features.setdefault(words, len(features)), *(w and round(w, 1) for w in weights)]

    return {
        "topics": [
            [line(*topic[:2]), *(line(*row) for row in topic.rows)] for topic in table.topics
        ],
        "score": line("score", table.totals),
    }


def _spans(chains: Chains) -> list[list[tuple[int, int]]]:
    return [sorted({span[:2] for span in chain}) for chain in chains]


def _system(output: SystemOutput, errors: list[Json]) -> Json:
    return {
        "name": output.system,
        "chains": _spans(output.coreference.chains),
        "links": sorted((a[:2], b[:2]) for a, b in scores_of_links(output.coreference)),
        "errors": errors,
    }


def _rendered(document: Document, key: Chains | None, systems: list[Json], dashboard: str) -> str:
    starts, labels = document.sentence_starts, labels_of([system["name"] for system in systems])
    speakers = document.speakers
    data = {
        "words": list(map(as_shown, document.words)),
        "sentences": starts,
        "speakers": [as_shown(speakers[start] or "") for start in starts] if speakers else [],
        "key": None if key is None else _spans(key),
        "systems": systems,
        "labels": labels,
    }
    fields = {"name": document.id, "has_key": key is not None, "labels": labels, "data": data}
    return templates().get_template("document.html").render(fields, root="../", dashboard=dashboard)


class Priority(NamedTuple):
    conll_f1: float  # if these errors were mended
    errors: int
    filters: dict[str, str]


def _priorities(system: Json) -> list[Priority]:
    found = []
    for kind in KINDS:
        for name, f1 in system["conll_f1_if_mended"][kind].items():
            if name in CAUSES[kind]:
                errors, field = system[kind]["causes"][name], "cause"
            else:
                errors, field = system[kind]["categories"][name]["errors"], "category"
            if errors:
                found.append(Priority(f1, errors, {"kind": kind, field: name}))
    return sorted(found, key=lambda priority: -priority.conll_f1)[:_PRIORITIES]


def front_pages(
    summary: ReportSummary, pages: Sequence[Page], dashboard: str
) -> Iterator[tuple[str, bytes]]:
    """The path and content of all but the documents' pages."""
    names = [system["name"] for system in summary.systems]
    fields = asdict(summary) | {"root": "", "dashboard": dashboard, "labels": labels_of(names)}
    of_overview = {
        "page_of": {page.name: page.path for page in summary.pages},
        "priorities": list(map(_priorities, summary.systems)),
    }
    yield from assets()
    yield "index.html", templates().get_template("index.html").render(fields | of_overview).encode()
    if summary.has_key:
        errors = [error | {"page": n} for n, page in enumerate(pages) for error in page.errors]
        data = {"pages": fields["pages"], "errors": errors, "labels": fields["labels"]}
        yield (
            "errors.html",
            templates().get_template("errors.html").render(fields, data=data).encode(),
        )
