"""`coref tune`: a trial for each point of a grid and each seed."""

from statistics import mean

from coref_lib.experiments.grid import GridPoint, grid_of, grid_table
from coref_schemas.settings import Settings

from ..io.files import storage
from ..io.files.values import write_json
from ..io.work.progress import say
from ..runners.runner import Runner
from .train import train
from .trials import Trials


def tune(runner: Runner, out: str, settings: Settings, overwrite: bool = False) -> tuple[str, int]:
    grid, outcomes = grid_of(settings, runner.plugins), []
    trials = Trials(runner, out, settings, overwrite)
    for number, (point, model) in enumerate(grid, 1):
        say(f"{number} of {len(grid)}: {point}")
        seeded = (model.model_copy(update={"seed": seed}) for seed in settings.tune.seeds)
        outcomes.append(
            GridPoint.at_best_epoch(point, model, [trials.run(m).dev_f1 for m in seeded])
        )
    outcomes.sort(key=lambda outcome: -mean(outcome.f1))
    winner, config = outcomes[0].settings, outcomes[0].config()
    rows = [{"point": o.point, "epochs": o.settings.epochs, "dev_conll_f1": o.f1} for o in outcomes]
    model_path = storage.join(out, "model.coref")
    storage.remove(model_path)  # it belongs to an earlier winner
    write_json(rows, storage.join(out, "results.json"))
    storage.write(storage.join(out, "best.yaml"), config.encode())
    text = f"{grid_table(outcomes)}\n\nbest.yaml:\n{config}"
    if settings.tune.final:
        both = {"train": tuple(trials.prepared.values()), "dev": ()}
        train(runner, model_path, settings.model_copy(update=dict(winner) | both))
        text += f"\nTrained on train and dev together: {model_path}"
    return text.rstrip(), trials.rejected
