"""The report's pages. Users' text is escaped by the templates, and never becomes part of a path."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cache
from importlib.resources import files
from typing import NamedTuple
from urllib.parse import urlencode

import jinja2

from coref_lib.analysis.analyser import Analyser
from coref_lib.analysis.findings import CATEGORIES, CAUSES, KINDS, Error, SystemOutput
from coref_lib.analysis.summary import PageEntry, ReportSummary
from coref_lib.documents.document import Chains, Document
from coref_lib.documents.escapes import BRACKETS
from coref_lib.metrics.pairing import Paired
from coref_lib.metrics.result import NO_VALUE
from coref_lib.metrics.table import LABELS, percent
from coref_schemas.stored import Json

_TEXT_SHOWN = 120


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("coref_lib.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "KINDS": KINDS,
        "CATEGORIES": CATEGORIES,
        "CAUSES": CAUSES,
        "LABELS": LABELS,
    }
    environment.globals["errors_where"] = lambda **filters: f"errors.html#{urlencode(filters)}"
    environment.filters |= {"percent": percent, "thousands": "{:,}".format}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment


class Page(NamedTuple):
    """What the rest of the report needs to know of a document's page."""

    number: int
    entry: PageEntry
    errors: list[Json]  # as the list of errors shows them


def assets() -> Iterator[tuple[str, bytes]]:
    for asset in (files("coref_lib.report") / "assets").iterdir():
        yield f"assets/{asset.name}", asset.read_bytes()


def front_pages(summary: ReportSummary, pages: Sequence[Page]) -> Iterator[tuple[str, bytes]]:
    """The path and content of all but the documents' pages."""
    fields, page_of = asdict(summary), {page.name: page.path for page in summary.pages}
    yield from assets()
    overview = templates().get_template("index.html").render(fields, page_of=page_of, root="")
    yield "index.html", overview.encode()
    if summary.has_key:
        data = {"pages": fields["pages"], "errors": [e for page in pages for e in page.errors]}
        listing = templates().get_template("errors.html").render(fields, data=data, root="")
        yield "errors.html", listing.encode()


def make_page(
    paired: Paired, analyser: Analyser, number: int, slices: Sequence[str]
) -> tuple[Page, str]:
    """With its HTML. Without responses, it shows the one system's entities alone."""
    document, chains = paired.record.document, paired.record.coreference.chains
    values = {by: document.metadata.get(by, NO_VALUE) for by in slices}
    entry = PageEntry(document.id, f"pages/{number}.html", values)
    if not paired.responses:
        alone = SystemOutput(next(iter(analyser.systems)), paired.record.coreference)
        return Page(number, entry, []), document_page(document, None, [alone], [[]])
    examined, shown, listed = analyser.examine(paired), [], []
    for output, findings, view in zip(
        examined.outputs, examined.findings, examined.views, strict=True
    ):
        # A model cannot explain a response that it did not make.
        maker = view if view and view.made(output.coreference) else None
        errors = []
        for n, error in enumerate(findings.errors):
            why = maker.explain(error, chains) if maker else None
            errors.append(error._asdict() | {"number": n, "explanation": why and why._asdict()})
            listed.append(_listed(error, number, n))
        shown.append(errors)
    return Page(number, entry, listed), document_page(document, chains, examined.outputs, shown)


def _listed(error: Error, page: int, number: int) -> Json:
    fields = "system", "kind", "category", "cause", "also_in", "anaphor_head", "antecedent_head"
    return {name: getattr(error, name) for name in fields} | {
        "anaphor": error.anaphor_text[:_TEXT_SHOWN],
        "antecedent": error.antecedent_text[:_TEXT_SHOWN],
        "distance": error.sentence_distance,
        "page": page,
        "number": number,
    }


def document_page(
    document: Document,
    key: Chains | None,
    outputs: Sequence[SystemOutput],
    errors: Sequence[Sequence[Json]],
) -> str:
    def spans(chains: Chains) -> list[list[tuple[int, int]]]:
        return [sorted({span[:2] for span in chain}) for chain in chains]

    systems = [
        {
            "name": output.system,
            "chains": spans(output.coreference.chains),
            "links": [
                (a[:2], b[:2]) for a, b, _ in output.coreference.links or () if b is not None
            ],
            "errors": found,
        }
        for output, found in zip(outputs, errors, strict=True)
    ]
    data = {
        "words": [BRACKETS.get(word, word) for word in document.words],
        "sentences": document.sentence_starts,
        "speakers": [document.speakers[s] for s in document.sentence_starts]
        if document.speakers
        else [],
        "key": None if key is None else spans(key),
        "systems": systems,
    }
    template = templates().get_template("document.html")
    return template.render(
        name=document.id, has_key=key is not None, systems=systems, data=data, root="../"
    )
