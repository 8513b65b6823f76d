"""`coref run`: every stage, from one config file."""

from collections import Counter

from coref_lib.analysis.spanning_trees import by_distance, precision_edges, recall_edges
from coref_lib.approaches import approach_for
from coref_lib.errors import InputError
from coref_lib.metrics.table import Detail, score_summary, score_table
from pipelines.evaluation import Pairs, evaluate
from pipelines.inputs import find_inputs
from pipelines.jobs.predict import predict
from pipelines.jobs.prepare import prepare
from pipelines.jobs.score import score
from pipelines.jobs.train import train
from pipelines.outputs import publish_folder, write_json
from pipelines.progress import say
from pipelines.runners.runner import Runner
from pipelines.tally import Tally
from schemas.settings import Settings


def _count_errors(task: int, pairs: Pairs) -> Counter[str]:
    counts: Counter[str] = Counter()
    for key, (response,) in pairs:
        chains = key.coreference.chains, response.coreference.chains
        counts["recall_errors"] += sum(e.is_error for e in recall_edges(*chains, by_distance))
        counts["precision_errors"] += sum(e.is_error for e in precision_edges(*chains, by_distance))
    return counts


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
        say(f"Resolving and scoring {judged}")
        predict(runner, prepared[judged], predictions, model, settings)
        (result,) = score(runner, corpora[judged], [predictions], settings)
        summary = score_summary(result, Detail())
        key, response = find_inputs(corpora[judged]), find_inputs([predictions])
        errors = evaluate(runner, key, [response], _count_errors, Counter)
        write_json(summary | dict(errors), staged / "scores.json")
        staged.manifest |= tally.summary() | {"settings": settings.model_dump(mode="json")}
    counts = (
        f"{errors['recall_errors']} recall errors, {errors['precision_errors']} precision errors"
    )
    return f"{score_table(summary)}\n\n{counts}", tally
