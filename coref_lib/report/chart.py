"""Stacked bar charts, with Matplotlib."""

from collections.abc import Mapping
from itertools import cycle
from pathlib import Path

from coref_lib.runtime.errors import InputError

_HATCHES = ("", "///", "...", "xx", "\\\\\\", "oo", "--")  # so that colour is not the only signal


def save_stacked_bars(
    bars: Mapping[tuple[str, str], Mapping[str, int]], path: Path, legend: str
) -> None:
    """`bars` maps a group and a series within it to the size of each part of one bar."""
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError("charts need Matplotlib: pip install '.[plot]' in a clone") from None

    groups = list(dict.fromkeys(group for group, _ in bars))
    several = len(bars) > len(groups)
    places = [row + 0.6 * groups.index(group) for row, (group, _) in enumerate(bars)]
    parts = dict.fromkeys(part for sizes in bars.values() for part in sizes)
    with rc_context({"text.parse_math": False, "svg.fonttype": "none"}):
        figure = Figure(figsize=(8, 1.2 + 0.3 * max(places, default=1)), layout="constrained")
        axes, lefts = figure.subplots(), [0] * len(bars)
        for part, hatch in zip(parts, cycle(_HATCHES)):
            widths = [sizes.get(part, 0) for sizes in bars.values()]
            axes.barh(places, widths, left=lefts, label=part, hatch=hatch, edgecolor="white")
            lefts = [left + width for left, width in zip(lefts, widths, strict=True)]
        axes.set_yticks(places, [f"{g} · {s}" if several else g for g, s in bars])
        axes.set_xlabel("errors")
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
        if parts:
            figure.legend(title=legend, loc="outside right upper", frameon=False)
        figure.savefig(path, dpi=150)
