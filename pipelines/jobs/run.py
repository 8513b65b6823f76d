"""`coref run`: every stage, from one config file. A rerun reuses the stages that are finished."""

import json
from collections.abc import Callable
from typing import Any

from coref_lib.approaches import approach_for
from coref_lib.errors import InputError
from coref_lib.learning.model import feature_settings
from coref_lib.metrics.table import score_table
from pipelines import outputs, storage
from pipelines.analysis import System
from pipelines.inputs import columns_of
from pipelines.jobs.analyze import analyze, error_counts
from pipelines.jobs.predict import Outputs, predict
from pipelines.jobs.prepare import prepare
from pipelines.jobs.train import train
from pipelines.progress import say
from pipelines.runners.runner import Runner
from pipelines.tally import Tally
from pipelines.unfinished import fingerprint
from schemas import CHECKPOINT_VERSION, VERSION
from schemas.settings import Settings

_STATE = "stages.json"
_OF_REPORT = {"singletons", "match", "recall_tree", "precision_tree", "pages"}
_OF_READING = {"parser", "id_column", "text_column"}


class _Stages:
    """Remembers what each output in a folder was begun from, and whether it was finished."""

    def __init__(self, folder: str, overwrite: bool, reuse: bool) -> None:
        self._folder, self._overwrite, self._reuse = folder, overwrite, reuse
        self._stages: dict[str, dict[str, Any]] = {}
        if storage.is_file(path := self / _STATE):
            try:
                state = json.loads(storage.read(path))
                self._stages = dict(state["stages"])
                if state["version"] > CHECKPOINT_VERSION:
                    raise ValueError(state["version"])
            except (ValueError, LookupError, TypeError):
                raise InputError("this file is damaged, or from a later coref-beam", path) from None
        else:
            outputs.check_folder(folder, overwrite=False)

    def __truediv__(self, name: str) -> str:
        return storage.join(self._folder, name)

    def make(self, name: str, source: Any, label: str, job: Callable[[str, bool], object]) -> str:
        """Returns a fingerprint for later stages. The job takes its path, and whether to resume."""
        wanted, before = fingerprint([VERSION, source]), self._stages.get(name, {})
        is_same = self._reuse and before.get("from") == wanted
        exists = storage.is_file(self / name) or outputs.read_manifest(self / name)
        if exists and before.get("finished"):
            if is_same:
                say(f"{label}: reusing {name}")
                return wanted
            if not self._overwrite:
                cause = "this was made from other data or settings; pass --overwrite to replace it"
                raise InputError(cause, self / name)
        say(label)
        storage.remove(self / outputs.MANIFEST)
        self._note(name, {"from": wanted, "finished": False})
        job(self / name, is_same)
        self._note(name, {"from": wanted, "finished": True})
        return wanted

    def _note(self, name: str, stage: dict[str, Any]) -> None:
        self._stages[name] = stage
        outputs.write_json({"version": CHECKPOINT_VERSION, "stages": self._stages}, self / _STATE)

    def finish(self, about: dict[str, Any]) -> None:
        ours = (*self._stages, _STATE, "scores.json")
        files = {
            n: size for n, size in outputs.files_in(self._folder).items() if n.startswith(ours)
        }
        manifest = outputs.new_manifest("run") | about | {"files": files}
        outputs.write_json(manifest, self / outputs.MANIFEST)


def run(runner: Runner, out: str, settings: Settings, overwrite: bool = False) -> tuple[str, Tally]:
    """What to show the user, and the rejections of all stages."""
    if not settings.train or not (settings.dev or settings.test):
        raise InputError("the config must set 'train', and 'dev' or 'test'")
    approach_for(of_model := settings.of_model())
    corpora = {
        name: paths for name in ("train", "dev", "test") if (paths := getattr(settings, name))
    }
    found = {name: runner.find_inputs(corpora[name], columns_of(settings)) for name in corpora}
    # A plug-in's code may have changed without its name.
    reuse = not (overwrite and settings.plugin_names())
    stages = _Stages(storage.absolute(runner.reachable(out)), overwrite, reuse)
    judged, tally, made = "test" if settings.test else "dev", Tally(), {}
    for name in corpora:
        reading = feature_settings(of_model), settings.model_dump(include=_OF_READING)
        made[name] = stages.make(
            f"prepared/{name}",
            [found[name].fingerprint, reading],
            f"Preparing {name}",
            lambda path, _, name=name: prepare(runner, corpora[name], path, settings, True),  # type: ignore[misc]
        )
        manifest = outputs.read_manifest(stages / f"prepared/{name}")
        tally += Tally.of_summary(manifest or {})
    prepared = {name: (stages / f"prepared/{name}",) for name in corpora}
    model = stages / "model.coref"
    trained = stages.make(
        "model.coref",
        [made["train"], made.get("dev"), of_model.model_dump(mode="json")],
        "Training",
        lambda path, resume: train(
            runner, path, settings.model_copy(update=prepared), True, resume
        ),
    )
    predicted = stages.make(
        "predictions",
        [trained, made[judged], settings.replace_pronouns],
        f"Resolving {judged}",
        lambda path, resume: predict(
            runner, prepared[judged], Outputs(path), model, settings, True, resume
        ),
    )
    system = System(settings.approach, stages / "predictions", model=model)
    stages.make(
        "report",
        [predicted, settings.model_dump(include=_OF_REPORT)],
        f"Scoring and analysing {judged}",
        lambda path, _: analyze(runner, corpora[judged], [system], path, settings, overwrite=True),
    )
    summary = json.loads(storage.read(stages / "report/summary.json"))
    scores = summary["systems"][0]["scores"]
    outputs.write_json(scores, stages / "scores.json")
    stages.finish(
        tally.summary() | {"settings": settings.model_dump(mode="json", exclude={"beam"})}
    )
    return f"{score_table(scores)}\n\n{error_counts(summary)}", tally
