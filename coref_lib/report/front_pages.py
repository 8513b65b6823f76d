"""The report's overview, and its list of errors."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import NamedTuple

from coref_lib.analysis.findings import CAUSES, KINDS
from coref_lib.analysis.summary import ReportSummary
from coref_lib.report.document_pages import Page
from coref_lib.report.pages import assets, templates
from coref_lib.report.system_labels import labels_of
from coref_schemas.stored import Json

_PRIORITIES = 6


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
        errors = [error for page in pages for error in page.errors]
        data = {"pages": fields["pages"], "errors": errors, "labels": fields["labels"]}
        yield (
            "errors.html",
            templates().get_template("errors.html").render(fields, data=data).encode(),
        )
