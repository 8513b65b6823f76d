"""The report's pages. Users' text is escaped by the templates, and never becomes part of a path."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

import jinja2

from coref_lib.analysis.extraction import CATEGORIES, CAUSES, KINDS, Error, Output
from coref_lib.document import Chains, Document
from coref_lib.metrics.table import LABELS, percent

_TEXT_SHOWN = 120
_BRACKETS = {"-LRB-": "(", "-RRB-": ")"}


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


def page_path(number: int) -> str:
    return f"pages/{number}.html"


def assets() -> Iterator[tuple[str, bytes]]:
    for asset in (files("coref_lib.report") / "assets").iterdir():
        yield f"assets/{asset.name}", asset.read_bytes()


def overview_page(summary: Mapping[str, Any]) -> str:
    page_of = {page["name"]: page["path"] for page in summary["pages"]}
    return templates().get_template("index.html").render(summary, page_of=page_of, root="")


def error_list_page(summary: Mapping[str, Any], errors: Sequence[dict[str, Any]]) -> str:
    """`errors` are those of the documents that have pages."""
    data = {"pages": summary["pages"], "errors": errors}
    return templates().get_template("errors.html").render(summary, data=data, root="")


def listed(error: Error, page: int, number: int) -> dict[str, Any]:
    """What the list of errors needs of one."""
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
    outputs: Sequence[Output],
    errors: Sequence[Sequence[dict[str, Any]]],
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
        "words": [_BRACKETS.get(word, word) for word in document.words],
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
