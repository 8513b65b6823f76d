"""The nightly dashboard: one page, with its trends as SVG."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from coref_lib.nightly.figures import Figure
from coref_lib.nightly.gates import BASELINE, TONIGHT
from coref_lib.nightly.outcome import Run
from coref_lib.report.pages import assets, templates

_ABOVE, _BELOW = 8, 22  # room for the labels
_HEIGHT_OF_A_SET, _HEIGHT_OF_A_SLICE = 220, 120


class Point(NamedTuple):
    x: float
    y: float
    low: float
    high: float
    run: Run
    figure: Figure


class Trend(NamedTuple):
    height: int
    ticks: list[tuple[float, float]]  # each a percentage, and its y
    stretches: list[list[Point]]  # of successive runs that can be compared
    breaks: list[float]  # the x at which the data or the metric settings changed
    gaps: list[tuple[float, Run]]  # since the first figure, the runs that have none


def trend_of(figures: Mapping[str, Figure], runs: Sequence[Run], height: int) -> Trend:
    """`figures` are by the ids of the runs that have one. Runs are evenly spaced."""
    lowest = 5 * math.floor(20 * min(min(f.low or 0, f.value or 0) for f in figures.values()))
    highest = 5 * math.ceil(20 * max(max(f.high or 0, f.value or 0) for f in figures.values()))
    lowest, highest = (min(lowest, highest - 5), highest) if highest else (0, 5)
    step, pixels = 100 / max(len(runs) - 1, 1), (height - _ABOVE - _BELOW) / (highest - lowest)

    def y_of(fraction: float | None) -> float:
        return round(_ABOVE + pixels * (highest - 100 * (fraction or 0)), 1)

    ticks = [(tick, y_of(tick / 100)) for tick in (lowest, (lowest + highest) / 2, highest)]
    trend, basis, is_joined = Trend(height, ticks, [], [], []), None, False
    for number, run in enumerate(runs):
        x, figure = round(step * number, 2), figures.get(run.id)
        if figure is None:
            trend.gaps.extend([(x, run)] if basis else [])
            is_joined = False
            continue
        before, basis = basis, (run.fingerprints.data[figure.set], run.fingerprints.metrics)
        if before not in (None, basis):
            trend.breaks.append(round(x - step / 2, 2))
        if before != basis or not is_joined:
            trend.stretches.append([])
        heights = map(y_of, (figure.value, figure.low, figure.high))
        trend.stretches[-1].append(Point._make((x, *heights, run, figure)))
        is_joined = True
    return trend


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
