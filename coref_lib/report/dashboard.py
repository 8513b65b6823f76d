"""The nightly dashboard: one page without scripts, with its trends as SVG."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from coref_lib.nightly.figures import Figure
from coref_lib.nightly.outcome import Run
from coref_lib.report.pages import templates
from coref_schemas.stored import Json


class Point(NamedTuple):
    run: Run
    figure: Figure


def _trend(points: Sequence[Point], runs: Sequence[Run], width: int, height: int) -> Json:
    """Runs are evenly spaced. The line breaks where the runs cannot be compared."""
    lowest = 5 * math.floor(20 * min(min(f.low or 0, f.value or 0) for _, f in points))
    highest = 5 * math.ceil(20 * max(max(f.high or 0, f.value or 0) for _, f in points))
    lowest = min(lowest, highest - 5)
    step = (width - 44) / max(len(runs) - 1, 1)
    x_of = {run.id: round(34 + step * number, 1) for number, run in enumerate(runs)}

    def y_of(fraction: float | None) -> float:
        return round(8 + (height - 30) * (highest - 100 * (fraction or 0)) / (highest - lowest), 1)

    stretches: list[list[Json]] = []
    basis = None
    for run, figure in points:
        if (own := (run.fingerprints.data[figure.set], run.fingerprints.metrics)) != basis:
            stretches.append([])
        place = {name: y_of(getattr(figure, name)) for name in ("value", "low", "high")}
        stretches[-1].append(place | {"x": x_of[run.id], "run": run, "figure": figure})
        basis = own
    ticks = [(tick, y_of(tick / 100)) for tick in (lowest, (lowest + highest) / 2, highest)]
    return {"width": width, "height": height, "stretches": stretches, "ticks": ticks}


def dashboard_page(runs: Sequence[Run]) -> str:
    """`runs` go from the oldest to the latest."""
    points = defaultdict(list)
    for run in runs:
        for figure in run.conll():
            if figure.value is not None:
                points[figure.set, figure.slice].append(Point(run, figure))
    trends = {
        (set, slice): _trend(found, runs, *((300, 120) if slice else (900, 220)))
        for (set, slice), found in points.items()
    }
    template = templates().get_template("dashboard.html")
    return template.render(run=runs[-1], runs=runs, trends=trends, root="")
