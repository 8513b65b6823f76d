"""`coref tune` and `coref survey`: many trainings on records that are prepared once."""

import time
from collections.abc import Sequence
from statistics import mean

import xxhash

from coref_lib.approaches import approach_for
from coref_lib.documents.batches import Batch, Step, Tally
from coref_lib.experiments import (
    GridPoint,
    choose_variants,
    grid_of,
    grid_table,
    survey_table,
    table_row,
)
from coref_lib.runtime.errors import InputError
from coref_lib.runtime.stored_files import fingerprint
from coref_lib.syntax.parser import find_parser, installed_name, parser_to_use
from coref_schemas import TRIALS_VERSION
from coref_schemas.model_settings import ModelSettings
from coref_schemas.settings import ENGLISH, Settings
from coref_schemas.stored import StoredTrial, TrialsState

from ..flows import Flow
from ..io.files import decoding, storage
from ..io.files.json_values import Value, read_manifest, read_value, write_json
from ..io.inputs.finding import Split
from ..io.outputs.folders import check_folder, tally_of
from ..io.outputs.publishing import is_unfinished
from ..io.work.checkpoints import Checkpoints
from ..io.work.progress import say
from ..io.work.training_tasks import ModelTask
from ..runners.runner import Runner
from .epochs import Corpus, fit, store_corpus
from .prepare import prepare
from .train import train

_STATE = "trials.json"
# Examples do not depend on these settings, apart from the approach's costs.
_NOT_OF_EXAMPLES = {*"approach parts hash_bits epochs shards seed update_rule step_size".split()}


def _hash(corpora: list[list[Split]]) -> Batch[list[str]]:
    digests = [xxhash.xxh3_64() for _ in corpora]
    for digest, splits in zip(digests, corpora, strict=True):
        files = {piece.path: piece.encoding for split in splits for piece in split.pieces}
        for path, encoding in files.items():
            for block in decoding.blocks(path, encoding=encoding):
                digest.update(block)
    return Batch("", [[digest.hexdigest() for digest in digests]])


def _contents(runner: Runner, settings: Settings) -> list[str]:
    """A hash of each corpus's text."""
    corpora = [runner.find_inputs(paths) for paths in (settings.train, settings.dev)]
    task, steps = [inputs.splits for inputs in corpora], [Step("Hash", _hash)]
    return runner.run(Flow([task], steps, runner.ledger("Hashing", 0), 0, list[str], list))


class Trials:
    def __init__(self, runner: Runner, folder: str, settings: Settings, overwrite: bool) -> None:
        if not (settings.train and settings.dev):
            raise InputError("the config must set 'train' and 'dev'")
        if settings.from_model:
            raise InputError("every trial is trained from scratch; leave out 'from_model'")
        if settings.model_language != ENGLISH and settings.needs_english:
            raise InputError("this command trains only sparse models, which are for English")
        if settings.encoder or settings.teacher:
            which = "encoder" if settings.encoder else "teacher"
            raise InputError(f"this command trains only sparse models; leave out '{which}'")
        self._runner, self._folder, self._settings = runner, runner.reachable(folder), settings
        self._corpora: dict[str, list[Corpus]] = {}
        state = TrialsState(version=TRIALS_VERSION, data=_contents(runner, settings))
        self._claim(state, overwrite)
        self.prepared = {
            name: storage.join(self._folder, "prepared", name) for name in ("train", "dev")
        }
        tally = self._prepare("train") + self._prepare("dev")
        self.rejected = tally.rejected
        if tally.parsers:
            state.parser = installed_name(find_parser(self._settings.parser, storage.read_if_file))
            write_json(state, storage.join(self._folder, _STATE))

    def _claim(self, state: TrialsState, overwrite: bool) -> None:
        if not storage.is_file(path := storage.join(self._folder, _STATE)):
            check_folder(self._folder, overwrite=False)
        elif overwrite:
            for name in ("prepared", "trials"):
                storage.remove(storage.join(self._folder, name))
        else:
            before = _read(path, TrialsState)
            if (before.version, before.data) != (state.version, state.data):
                raise InputError("its trials are for other data; pass --overwrite", self._folder)
            parser = parser_to_use(self._settings.parser, [before.parser])
            self._settings = self._settings.model_copy(update={"parser": parser})
            if before.parser and before.parser != installed_name(
                find_parser(parser, storage.read_if_file)
            ):
                raise InputError(f"its trials used {before.parser}; pass --overwrite", self._folder)
        storage.remove_files([file.path for file in storage.strays_in(self._folder)])
        write_json(state, path)

    def _prepare(self, name: str) -> Tally:
        manifest = read_manifest(folder := self.prepared[name])
        if manifest is not None and not is_unfinished(folder):
            return tally_of(manifest)
        storage.remove(folder)  # what an interrupted run left
        return prepare(self._runner, getattr(self._settings, name), folder, self._settings)

    def _corpora_for(self, model: ModelSettings) -> list[Corpus]:
        relevant = model.model_dump(mode="json", exclude=_NOT_OF_EXAMPLES)
        key = fingerprint([relevant, approach_for(model).costs])
        if key not in self._corpora:
            settings = self._settings.model_copy(update=dict(model))
            inputs = (self._runner.find_inputs([folder]) for folder in self.prepared.values())
            self._corpora[key] = [store_corpus(self._runner, each, settings) for each in inputs]
        return self._corpora[key]

    def run(self, model: ModelSettings) -> StoredTrial:
        name = fingerprint(model.model_dump(mode="json"))
        if not storage.is_file(path := storage.join(self._folder, "trials", f"{name}.json")):
            write_json(self._train(model), path)
        return _read(path, StoredTrial)

    def _train(self, model: ModelSettings) -> StoredTrial:
        train, dev = self._corpora_for(model)
        task = ModelTask(train.with_shard_count(model))
        checkpoints = Checkpoints(self._runner.scratch("trial"), task)
        began = time.monotonic()
        fitted = fit(self._runner, train, dev, checkpoints, lambda line: None)
        self.rejected += fitted.rejected
        seconds, scores = time.monotonic() - began, checkpoints.scores(model.epochs).documents
        storage.remove(checkpoints.folder)
        documents = [{name: list(terms) for name, terms in counts.items()} for counts in scores]
        described = model.model_dump(mode="json")
        return StoredTrial(
            settings=described, dev_f1=fitted.on_dev, seconds=seconds, documents=documents
        )


def _read(path: str, kind: type[Value]) -> Value:
    try:
        return read_value(path, kind)
    except ValueError:
        raise InputError("this file is damaged; pass --overwrite to start again", path) from None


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


def survey(
    runner: Runner, out: str, settings: Settings, only: Sequence[str] = (), overwrite: bool = False
) -> tuple[str, int]:
    variants, rows, done = choose_variants(settings.of_model(), only), [], {}
    trials = Trials(runner, out, settings, overwrite)
    for variant in variants:
        done[variant.name] = trials.run(variant.settings)
        rows.append(row := table_row(variant, done))
        say(f"{len(done)} of {len(variants)}: {variant.name}, {row[4].strip()} in {row[5]} s")
    text = survey_table(rows, settings)
    storage.write(storage.join(out, "survey.txt"), f"{text}\n".encode())
    return text, trials.rejected
