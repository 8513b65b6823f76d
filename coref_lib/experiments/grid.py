"""The grid search and choice of epoch of §8.1.4.3."""

import json
from collections.abc import Collection
from itertools import product
from statistics import mean, stdev
from typing import NamedTuple

import yaml

from coref_lib.approaches import approach_for
from coref_lib.formats.config_files import changed
from coref_lib.metrics.table import aligned, percent
from coref_lib.runtime import plugins
from coref_lib.runtime.errors import InputError
from coref_schemas.settings import ModelSettings, Settings
from coref_schemas.stored import Json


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
