"""What all pages are made with. The templates escape users' text, which never becomes a path."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files

import jinja2

from coref_lib.analysis.changes import CHANGES
from coref_lib.analysis.findings import CATEGORIES, CAUSES, KINDS, errors_where
from coref_lib.documents.escapes import as_shown
from coref_lib.metrics.resampling import FEWEST_TO_TEST, SIGNIFICANCE
from coref_lib.metrics.table import LABELS, p_value, percent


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
        "CHANGES": CHANGES,
        "FEWEST_TO_TEST": FEWEST_TO_TEST,
        "LABELS": LABELS,
        "SIGNIFICANCE": SIGNIFICANCE,
        "errors_where": errors_where,
    }
    environment.filters |= {
        "percent": percent,
        "points": lambda fraction: f"{round(100 * fraction, 2) + 0:+.2f}",
        "p_value": p_value,
        "shown": as_shown,
        "thousands": "{:,}".format,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment


def assets() -> Iterator[tuple[str, bytes]]:
    for asset in (files("coref_lib.report") / "assets").iterdir():
        yield f"assets/{asset.name}", asset.read_bytes()
