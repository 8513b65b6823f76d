"""`coref tune`: the grid search and choice of epoch of §8.1.4.3."""

import json
from itertools import product
from statistics import mean, stdev
from typing import Any, NamedTuple

import yaml

from coref_lib.approaches import approach_for
from coref_lib.metrics.table import aligned, percent
from coref_lib.runtime import plugins
from coref_lib.runtime.errors import InputError
from coref_schemas.settings import ModelSettings, Settings

from ..io.files import storage
from ..io.files.values import write_json
from ..io.inputs.config import changed
from ..io.work.progress import say
from ..runners.runner import Runner
from .train import train
from .trials import Trials


class GridPoint(NamedTuple):
    point: dict[str, Any]
    settings: ModelSettings  # with the best number of epochs
    f1: list[float]  # for each seed

    def row(self) -> list[str]:
        values = [v if isinstance(v, str) else json.dumps(v) for v in self.point.values()]
        spread = percent(stdev(self.f1)) if self.f1[1:] else "–"
        f1 = percent(mean(self.f1)) + self.settings.gold_label
        return [*values, str(self.settings.epochs), f1, spread]


def _grid(settings: Settings) -> list[tuple[dict[str, Any], ModelSettings]]:
    """Every point is checked before any is trained."""
    grid = settings.tune.grid
    if fixed := {"seed", "epochs"} & grid.keys():
        raise InputError(f"tune.grid: {min(fixed)} is searched anyway; set tune.seeds and epochs")
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    models = [changed(settings.of_model(), point, "tune.grid") for point in points]
    for model in models:
        plugins.require_allowed(model.plugin_names())
        approach_for(model)
    return list(zip(points, models, strict=True))


def tune(runner: Runner, out: str, settings: Settings, overwrite: bool = False) -> tuple[str, int]:
    grid, outcomes = _grid(settings), []
    trials = Trials(runner, out, settings, overwrite)
    for number, (point, model) in enumerate(grid, 1):
        say(f"{number} of {len(grid)}: {point}")
        curves = [
            trials.run(model.model_copy(update={"seed": s})).dev_f1 for s in settings.tune.seeds
        ]
        by_epoch = list(zip(*curves, strict=True))
        best = max(range(model.epochs), key=lambda epoch: mean(by_epoch[epoch]))
        outcomes.append(
            GridPoint(point, model.model_copy(update={"epochs": best + 1}), [*by_epoch[best]])
        )
    outcomes.sort(key=lambda outcome: -mean(outcome.f1))
    winner = outcomes[0].settings
    rows = [{"point": o.point, "epochs": o.settings.epochs, "dev_conll_f1": o.f1} for o in outcomes]
    write_json(rows, storage.join(out, "results.json"))
    chosen = winner.model_dump(mode="json", exclude_defaults=True)
    chosen |= {"approach": winner.approach, "features": winner.features, "epochs": winner.epochs}
    config = yaml.safe_dump(chosen)
    storage.write(storage.join(out, "best.yaml"), config.encode())
    heading = [*settings.tune.grid, "Best epoch", "Dev CoNLL F1", "Std. dev."]
    text = f"{aligned([heading, *(o.row() for o in outcomes)])}\n\nbest.yaml:\n{config}"
    model_path = storage.join(out, "model.coref")
    storage.remove(model_path)  # it belongs to an earlier winner
    if settings.tune.final:
        both = {"train": tuple(trials.prepared.values()), "dev": ()}
        train(runner, model_path, settings.model_copy(update=dict(winner) | both))
        text += f"\nTrained on train and dev together: {model_path}"
    return text.rstrip(), trials.rejected
