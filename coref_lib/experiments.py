"""Comparing many trainings: the grid of `tune` (§8.1.4.3), and the variants of `survey`."""

import json
from collections.abc import Collection, Sequence
from fnmatch import fnmatch
from importlib.resources import files
from itertools import product
from statistics import mean, stdev
from typing import Any, NamedTuple

import yaml

from coref_lib.approaches import approach_for
from coref_lib.formats.config import changed
from coref_lib.metrics.counts import CONLL_METRICS, Counts, Statistics
from coref_lib.metrics.resampling import p_values
from coref_lib.metrics.table import LABELS, aligned, percent
from coref_lib.runtime import plugins
from coref_lib.runtime.errors import InputError
from coref_schemas.model_settings import ModelSettings
from coref_schemas.settings import Settings
from coref_schemas.stored import Json, StoredTrial

_LEGEND = """F1 on dev after the last epoch{gold}, and seconds of training and scoring.
Thesis: its CoNLL F1 on CoNLL-2012 dev.
* differs from the row above, and † from the baseline, at p < 0.05."""
_NO_MARKS = "  "


class GridPoint(NamedTuple):
    point: Json
    settings: ModelSettings  # with the best number of epochs
    f1: list[float]  # for each seed

    @classmethod
    def at_best_epoch(
        cls, point: Json, settings: ModelSettings, curves: list[list[float]]
    ) -> "GridPoint":
        """From each seed's dev F1 after each epoch."""
        by_epoch = list(zip(*curves, strict=True))
        best = max(range(settings.epochs), key=lambda epoch: mean(by_epoch[epoch]))
        return cls(point, settings.model_copy(update={"epochs": best + 1}), [*by_epoch[best]])

    def config(self) -> str:
        named = self.settings.model_dump(include={"approach", "features", "epochs"})
        return yaml.safe_dump(self.settings.model_dump(mode="json", exclude_defaults=True) | named)

    def row(self) -> list[str]:
        values = [v if isinstance(v, str) else json.dumps(v) for v in self.point.values()]
        spread = percent(stdev(self.f1)) if self.f1[1:] else "–"
        f1 = percent(mean(self.f1)) + self.settings.gold_label
        return [*values, str(self.settings.epochs), f1, spread]


def grid_of(settings: Settings, allowed: Collection[str]) -> list[tuple[Json, ModelSettings]]:
    """Every point is checked before any is trained."""
    grid = settings.tune.grid
    if fixed := {"seed", "epochs"} & grid.keys():
        raise InputError(f"tune.grid: {min(fixed)} is searched anyway; set tune.seeds and epochs")
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    models = [changed(settings.of_model(), point, "tune.grid") for point in points]
    for model in models:
        plugins.require_allowed(model.plugin_names(), allowed)
        approach_for(model)
    return list(zip(points, models, strict=True))


def grid_table(points: list[GridPoint]) -> str:
    heading = [*points[0].point, "Best epoch", "Dev CoNLL F1", "Std. dev."]
    return aligned([heading, *(point.row() for point in points)])


class Variant(NamedTuple):
    name: str
    settings: ModelSettings
    baseline: str | None = None
    thesis: float | None = None  # its CoNLL F1 there


def _bundled(name: str) -> Any:
    return yaml.safe_load((files("coref_configs") / f"{name}.yaml").read_text(encoding="utf-8"))


def choose_variants(base: ModelSettings, only: Sequence[str]) -> list[Variant]:
    """Each is checked before any is trained."""
    listed, variants = _bundled("survey"), []
    for pattern in only:
        if not any(fnmatch(name, pattern) for name in listed):
            raise InputError(f"--only {pattern} matches none of {', '.join(listed)}")
    for name, about in listed.items():
        if not only or any(fnmatch(name, pattern) for pattern in only):
            approach_for(settings := changed(base, _bundled(f"approaches/{name}"), name))
            variants.append(Variant(name, settings, **about))
    return variants


def _documents(trial: StoredTrial) -> list[Statistics]:
    return [
        Statistics({name: Counts(*terms) for name, terms in counts.items()}, 1)
        for counts in trial.documents
    ]


def table_row(variant: Variant, done: dict[str, StoredTrial]) -> list[str]:
    """The variant is the last of those done."""
    *earlier, name = done
    documents = _documents(done[name])
    others = {"*": earlier[-1] if earlier else None, "†": variant.baseline}
    p = {
        mark: p_values(documents, _documents(done[other]), 10_000, variant.settings.seed)
        for mark, other in others.items()
        if other in earlier
    }
    total = sum(documents, Statistics())
    f1 = {metric: total[metric].score().f1 for metric in CONLL_METRICS} | {
        "conll": total.conll_f1()
    }
    cells = [
        percent(f1[m]) + "".join(k for k in p if p[k][m] < 0.05).ljust(len(_NO_MARKS)) for m in f1
    ]
    thesis = "–" if variant.thesis is None else f"{variant.thesis:.2f}"
    baseline = variant.baseline if variant.baseline in earlier else None
    return [name, *cells, f"{done[name].seconds:.0f}", thesis, baseline or "–"]


def survey_table(rows: list[list[str]], settings: ModelSettings) -> str:
    metrics = (LABELS[metric] + _NO_MARKS for metric in (*CONLL_METRICS, "conll"))
    heading = ["Variant", *metrics, "Seconds", "Thesis", "Baseline"]
    return f"{aligned([heading, *rows])}\n\n{_LEGEND.format(gold=settings.gold_label)}"
