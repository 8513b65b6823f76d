"""The nightly dashboard: one page, with its trends as SVG."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from coref_lib.nightly.figures import Figure
from coref_lib.nightly.gates import BASELINE, TONIGHT
from coref_lib.nightly.outcome import Run
from coref_lib.report.pages import assets, templates
from coref_lib.report.trends import trend_of

_HEIGHT_OF_A_SET, _HEIGHT_OF_A_SLICE = 220, 120


def dashboard_assets() -> Iterator[tuple[str, bytes]]:
    return (it for it in assets() if it[0] in ("assets/report.css", "assets/dashboard.js"))


def dashboard_page(runs: Sequence[Run]) -> str:
    """`runs` go from the oldest to the latest. Figures are those of the last that finished."""
    figures = defaultdict[tuple[str, str], dict[str, Figure]](dict)
    for run in runs:
        for figure in run.conll():
            if figure.value is not None:
                figures[figure.set, figure.slice][run.id] = figure
    trends = {
        (set, slice): trend_of(found, runs, _HEIGHT_OF_A_SLICE if slice else _HEIGHT_OF_A_SET)
        for (set, slice), found in figures.items()
    }
    finished = next((run for run in reversed(runs) if not run.error), None)
    shown = {(figure.set, figure.slice): figure for figure in finished.conll()} if finished else {}
    slices = defaultdict[str, set[str]](set)
    for name, slice in (*shown, *trends):
        slices[name].add(slice)
    fields = {"runs": runs, "run": finished, "figures": shown, "trends": trends, "slices": slices}
    template = templates().get_template("dashboard.html")
    return template.render(fields, root="", BASELINE=BASELINE, TONIGHT=TONIGHT)
