"""`coref run`: every stage, from one config file. A rerun reuses the stages that are finished."""

from collections.abc import Callable

from coref_lib.analysis.summary import ReportSummary, System
from coref_lib.approaches import approach_for
from coref_lib.documents.batches import Tally
from coref_lib.features.records import feature_settings
from coref_lib.formats.known_names import read_names
from coref_lib.metrics.table import score_table
from coref_lib.runtime.errors import InputError
from coref_lib.runtime.stored_files import fingerprint
from coref_lib.syntax.parser import find_parser, installed_name, parser_to_use
from coref_schemas import CHECKPOINT_VERSION
from coref_schemas.model_settings import ModelSettings
from coref_schemas.settings import Options, Settings
from coref_schemas.stored import Json, RunState, StageOfRun

from ..io.files import storage
from ..io.files.json_values import MANIFEST, read_manifest, read_value, write_json
from ..io.inputs.finding import columns_of
from ..io.outputs import folders
from ..io.outputs.destinations import Destinations
from ..io.work.progress import say
from ..runners.runner import Runner
from .analyze import analyze
from .label import labelling_for
from .predict import predict
from .prepare import prepare
from .train import starting_point, train

_STATE = "stages.json"
_OF_REPORT = {"singletons", "match", "recall_tree", "precision_tree", "pages"}
_OF_ENCODER = {"encoder", "fine_tuning"}
_OF_READING = {"parser", "id_column", "text_column"}
_OF_RESULTS = Options.model_fields.keys() - {
    *_OF_READING,
    *_OF_ENCODER,
    *ModelSettings.model_fields,
}
_OF_RESULTS -= {"markup", "device", "replace_pronouns", "chunk_words", "chunk_overlap"}
# The releases since which these are made alike. Raise one when they change.
_STAGES_SINCE, _EDITS_SINCE = "0.1.0", "0.2.0"


class _Stages:
    """Remembers what each output in a folder was begun from, and whether it was finished."""

    def __init__(self, folder: str, overwrite: bool, reuse: bool) -> None:
        self._folder, self._overwrite, self._reuse = folder, overwrite, reuse
        self._parser: str | None = None
        self._state = RunState(version=CHECKPOINT_VERSION, stages={})
        if not (is_begun := storage.is_file(path := self / _STATE)):
            folders.check_folder(folder, overwrite=False)
        storage.remove_files([file.path for file in storage.strays_in(folder)])
        if not is_begun:
            return
        try:
            self._state = read_value(path, RunState)
            if self._state.version > CHECKPOINT_VERSION:
                raise ValueError(self._state.version)
        except ValueError:
            raise InputError("this file is damaged, or from a newer coref-beam", path) from None

    def __truediv__(self, name: str) -> str:
        return storage.join(self._folder, name)

    def choose_parser(self, given: str | None) -> str | None:
        used = [stage.parser for stage in self._state.stages.values() if not self._overwrite]
        chosen = parser_to_use(given, used)
        self._parser = installed_name(find_parser(chosen, storage.read_if_file))
        return chosen

    def make(
        self, name: str, source: object, label: str, job: Callable[[str, bool], object]
    ) -> str:
        """Returns a fingerprint for later stages. The job takes its path, and whether to resume."""
        wanted, stage = fingerprint([_STAGES_SINCE, source]), self._state.stages.get(name)
        is_same = bool(
            self._reuse
            and stage
            and stage.source == wanted
            and stage.parser in (None, self._parser)
        )
        exists = storage.is_file(self / name) or read_manifest(self / name)
        if exists and stage and stage.finished and is_same:
            say(f"{label}: reusing {name}")
        elif exists and stage and stage.finished and not self._overwrite:
            cause = "this was made from other data or settings; pass --overwrite to replace it"
            raise InputError(cause, self / name)
        else:
            say(label)
            storage.remove(self / MANIFEST)
            stage = self._state.stages[name] = StageOfRun(source=wanted, finished=False)
            write_json(self._state, self / _STATE)
            job(self / name, is_same)
            if (manifest := read_manifest(self / name)) and manifest.parsers:
                stage.parser = self._parser
            stage.finished = True
            write_json(self._state, self / _STATE)
        return wanted + (stage.parser or "")

    def finish(self, tally: Tally, settings: Json) -> None:
        ours, manifest = (*self._state.stages, _STATE, "scores.json"), folders.new_manifest("run")
        folders.account_for(manifest, tally)
        manifest.settings, files = settings, folders.files_in(self._folder)
        manifest.files = {name: size for name, size in files.items() if name.startswith(ours)}
        write_json(manifest, self / MANIFEST)


def run(runner: Runner, out: str, settings: Settings, overwrite: bool = False) -> tuple[str, int]:
    """What to show the user, and how many documents were rejected."""
    if not settings.train or not (settings.dev or settings.test):
        raise InputError("the config must set 'train', and 'dev' or 'test'")
    start, settings = starting_point(runner, settings)
    approach_for(of_model := settings.of_model())
    corpora = {
        name: paths for name in ("train", "dev", "test") if (paths := getattr(settings, name))
    }
    found = {name: runner.find_inputs(corpora[name], columns_of(settings)) for name in corpora}
    # A plug-in's code may have changed without its name.
    reuse = not (overwrite and settings.plugin_names())
    stages = _Stages(storage.absolute(runner.reachable(out)), overwrite, reuse)
    markup = settings.model_dump(include={"markup"}, exclude_defaults=True)
    reading = feature_settings(of_model), settings.model_dump(include=_OF_READING) | markup
    settings = settings.model_copy(update={"parser": stages.choose_parser(settings.parser)})
    judged, tally, made = "test" if settings.test else "dev", Tally(), {}
    for name in corpora:
        made[name] = stages.make(
            f"prepared/{name}",
            [found[name].fingerprint, reading],
            f"Preparing {name}",
            lambda path, _, name=name: prepare(runner, corpora[name], path, settings, True),  # type: ignore[misc]
        )
        if manifest := read_manifest(stages / f"prepared/{name}"):
            tally += folders.tally_of(manifest)

    def changed(names: set[str]) -> list[Json]:
        """Nothing where they are as by default, so that stages from before them still hold."""
        return list(filter(None, [settings.model_dump(include=names, exclude_defaults=True)]))

    prepared = {name: (stages / f"prepared/{name}",) for name in corpora}
    model = stages / "model.coref"
    of_encoder = [settings.model_dump(include=_OF_ENCODER)] if settings.encoder else []
    of_teacher = [labelling_for(runner, settings, model).name] if settings.teacher else []
    trained = stages.make(
        "model.coref",
        [
            made["train"],
            made.get("dev"),
            of_model.model_dump(mode="json"),
            *of_encoder,
            *of_teacher,
            *changed({"calibration_folds", "default_min_confidence", "language"}),
            *([start.fingerprint] if start else []),
        ],
        "Training",
        lambda path, resume: train(
            runner, path, settings.model_copy(update=prepared), True, resume
        ),
    )
    predicted = stages.make(
        "predictions",
        [
            trained,
            made[judged],
            settings.replace_pronouns and _EDITS_SINCE,
            *changed(_OF_RESULTS),
            *(read_names(settings.names, storage.read_if_file, settings.encoding) or ()),
        ],
        f"Resolving {judged}",
        lambda path, resume: predict(
            runner, prepared[judged], Destinations(path), model, settings, True, resume
        ),
    )
    system = System(settings.approach, stages / "predictions", model=model)
    stages.make(
        "report",
        [predicted, settings.model_dump(include=_OF_REPORT)],
        f"Scoring and analysing {judged}",
        lambda path, _: analyze(runner, corpora[judged], [system], path, settings, overwrite=True),
    )
    summary = read_value(stages / "report/summary.json", ReportSummary)
    write_json(scores := summary.systems[0]["scores"], stages / "scores.json")
    stages.finish(tally, settings.model_dump(mode="json", exclude={"beam"}))
    return f"{score_table(scores)}\n\n{summary.error_counts()}", tally.rejected
