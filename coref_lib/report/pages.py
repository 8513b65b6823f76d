"""What all pages are made with. The templates escape users' text, which never becomes a path."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import takewhile

import jinja2

from coref_lib.analysis.errors import CATEGORIES, CAUSES, CHANGES, KINDS, errors_where
from coref_lib.analysis.shown_text import as_shown
from coref_lib.metrics.resampling import FEWEST_TO_TEST, SIGNIFICANCE
from coref_lib.metrics.table import LABELS, p_value, percent

_HALF = 10  # of the longest label
_ALIKE = 6  # the characters with which two like names both begin
_WORD = re.compile(r"[^\W_]+|.", re.DOTALL)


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


def _shared_start(names: Sequence[Sequence[str]]) -> int:
    columns = zip(*names, strict=False) if names[1:] else ()
    return len(list(takewhile(lambda words: len({*words}) == 1, columns)))


def _shortened(name: str, alike: Sequence[str]) -> str:
    """It loses the words that it shares with all that are like it, and then its middle."""
    words, *others = map(_WORD.findall, (name, *alike))
    before = _shared_start([words, *others])
    after = _shared_start([each[before:][::-1] for each in (words, *others)])
    own = "".join(words[before : len(words) - after])
    label = "…" * bool(before) + own + "…" * bool(after) if own else name
    return f"{label[:_HALF]}…{label[-_HALF:]}" if len(label) > 2 * _HALF + 1 else label


def labels_of(names: Sequence[str]) -> dict[str, str]:
    labels = {name: name for name in names}
    for name in (name for name in names if len(name) > 2 * _HALF):
        alike = [other for other in names if other != name and other[:_ALIKE] == name[:_ALIKE]]
        labels[name] = _shortened(name, alike)
    if len({*labels.values()}) < len(names):
        return {name: f"{number}: {labels[name]}" for number, name in enumerate(names, 1)}
    return labels
