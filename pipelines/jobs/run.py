"""`coref run`: every stage, from one config file."""

from coref_lib.approaches import approach_for
from coref_lib.errors import InputError
from coref_lib.metrics.table import score_table
from pipelines.analysis import System
from pipelines.inputs import find_inputs
from pipelines.jobs.analyze import analyze, error_counts
from pipelines.jobs.predict import Outputs, predict
from pipelines.jobs.prepare import prepare
from pipelines.jobs.train import train
from pipelines.outputs import publish_folder, write_json
from pipelines.progress import say
from pipelines.runners.runner import Runner
from pipelines.tally import Tally
from schemas.settings import Settings


def run(runner: Runner, out: str, settings: Settings, overwrite: bool = False) -> tuple[str, Tally]:
    """What to show the user, and the rejections of all stages."""
    if not settings.train or not (settings.dev or settings.test):
        raise InputError("the config must set 'train', and 'dev' or 'test'")
    approach_for(settings.of_model())
    corpora = {name: getattr(settings, name) for name in ("train", "dev", "test")}
    for paths in corpora.values():
        find_inputs(paths)
    judged, tally = "test" if settings.test else "dev", Tally()
    with publish_folder(out, "run", overwrite) as staged:
        prepared = {name: (staged / f"prepared/{name}",) for name in corpora if corpora[name]}
        for name, (folder,) in prepared.items():
            say(f"Preparing {name}")
            tally.rejections += prepare(runner, corpora[name], folder, settings).rejections
        say("Training")
        model, predictions = staged / "model.coref", staged / "predictions"
        train(runner, model, settings.model_copy(update=prepared))
        say(f"Resolving, scoring and analysing {judged}")
        predict(runner, prepared[judged], Outputs(predictions), model, settings)
        system = System(settings.approach, predictions, model=model)
        summary = analyze(runner, corpora[judged], [system], staged / "report", settings)
        scores = summary["systems"][0]["scores"]
        write_json(scores, staged / "scores.json")
        staged.manifest |= tally.summary() | {"settings": settings.model_dump(mode="json")}
    return f"{score_table(scores)}\n\n{error_counts(summary)}", tally
