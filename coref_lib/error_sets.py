"""Working with the errors that `coref analyze` wrote. This module is public."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import cycle
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from coref_lib.analysis.errors import CATEGORIES, CAUSES, KINDS, Error
from coref_lib.runtime.errors import InputError, how_to_install
from coref_lib.runtime.stored_files import require_version
from coref_schemas import RECORDS_VERSION
from coref_schemas.records import VERSION_KEY

__all__ = ["Error", "ErrorSet", "save_chart"]


_VALUES = {"kind": KINDS, "category": CATEGORIES, "cause": (*CAUSES["recall"], "false anaphor")}
_HATCHES = ("", "///", "...", "xx", "\\\\\\", "oo", "--")  # so that colour is not the only signal


def _require_field(name: str) -> None:
    if name not in Error._fields:
        raise InputError(f"an error has no field {name!r}; it has {', '.join(Error._fields)}")


class ErrorSet:
    """Some errors. `a & b` has those that two systems share, and `a - b` those only in `a`."""

    def __init__(self, errors: Iterable[Error] = ()) -> None:
        self._errors = list(errors)

    @classmethod
    def read(cls, folder: str | os.PathLike[str]) -> "ErrorSet":
        """Read the errors of a report that `coref analyze` wrote."""
        paths = sorted(Path(folder, "errors").glob("*.parquet"))
        if not paths:
            raise InputError(
                "this is not a folder that `coref analyze` wrote with a key", str(folder)
            )
        errors: list[Error] = []
        for path in paths:
            table = pq.read_table(path)
            version = int(table.schema.metadata[VERSION_KEY])
            require_version(version, RECORDS_VERSION, "this file of errors", str(path))
            errors += (Error(**r | {"also_in": tuple(r["also_in"])}) for r in table.to_pylist())
        return cls(errors)

    def __iter__(self) -> Iterator[Error]:
        return iter(self._errors)

    def __len__(self) -> int:
        return len(self._errors)

    def __repr__(self) -> str:
        return f"<ErrorSet of {len(self):,}>"

    def filter(self, test: Callable[[Error], bool] | None = None, /, **fields: Any) -> "ErrorSet":
        """The errors that pass the test, and whose fields have these values."""
        for name in fields:
            _require_field(name)
        for name, known in _VALUES.items():
            if name in fields and fields[name] not in known:
                raise InputError(f"there is no {name} {fields[name]!r}; choose from {known}")
        matching = (e for e in self if all(getattr(e, f) == value for f, value in fields.items()))
        return ErrorSet(filter(test, matching))

    def group_by(self, by: str | Callable[[Error], Any]) -> dict[Any, "ErrorSet"]:
        """An `ErrorSet` for each value of a field or a function, the largest first."""
        if isinstance(by, str):
            _require_field(by)
        groups: dict[Any, list[Error]] = {}
        for error in self:
            value = getattr(error, by) if isinstance(by, str) else by(error)
            groups.setdefault(value, []).append(error)
        return {v: ErrorSet(groups[v]) for v in sorted(groups, key=lambda v: -len(groups[v]))}

    def __and__(self, other: "ErrorSet") -> "ErrorSet":
        places = {error.identity for error in other}
        return self.filter(lambda error: error.identity in places)

    def __sub__(self, other: "ErrorSet") -> "ErrorSet":
        places = {error.identity for error in other}
        return self.filter(lambda error: error.identity not in places)


def save_chart(
    sets: Mapping[str, ErrorSet],
    path: str | os.PathLike[str],
    by: str = "category",
    stack: str = "cause",
) -> None:
    """Draw a bar chart of named sets, as .svg or .png. It needs the extra `plot`."""
    if Path(path).suffix not in (".svg", ".png"):
        raise InputError("a chart's name should end in .svg or .png", str(path))
    bars = {}
    for value in ErrorSet(error for errors in sets.values() for error in errors).group_by(by):
        for name, errors in sets.items():
            parts = errors.filter(**{by: value}).group_by(stack)
            bars[str(value), name] = {str(part): len(found) for part, found in parts.items()}
    _save_stacked_bars(bars, Path(path), legend=stack)


def _save_stacked_bars(
    bars: Mapping[tuple[str, str], Mapping[str, int]], path: Path, legend: str
) -> None:
    """`bars` maps a group and a series within it to the size of each part of one bar."""
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError(f"charts need Matplotlib; run: {how_to_install('plot')}") from None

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
