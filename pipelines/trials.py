"""Many trainings on records that are prepared once, each kept so that a rerun goes on from it."""

import json
import time
from typing import Any, NamedTuple

import xxhash

from coref_lib.approaches import approach_for
from coref_lib.errors import InputError
from coref_lib.metrics.counts import Counts, Statistics
from pipelines import decoding, outputs, storage
from pipelines.checkpoints import Checkpoints
from pipelines.inputs import find_inputs
from pipelines.jobs.prepare import prepare
from pipelines.jobs.train import fit, store_examples, with_shard_count
from pipelines.runners.runner import Runner
from pipelines.tally import Tally
from pipelines.unfinished import fingerprint
from schemas import TRIALS_VERSION
from schemas.settings import ModelSettings, Settings

_STATE = "trials.json"
# Examples do not depend on these settings, apart from the approach's costs.
_NOT_OF_EXAMPLES = {
    "approach",
    "parts",
    "hash_bits",
    "epochs",
    "shards",
    "seed",
    "update_rule",
    "step_size",
}


class Trial(NamedTuple):
    dev_f1: list[float]  # after each epoch
    seconds: float  # of training, with the scoring after each epoch
    documents: list[Statistics]  # on dev after the last epoch, by name


def _content_of(paths: tuple[str, ...]) -> str:
    digest = xxhash.xxh3_64()
    pieces = (piece for split in find_inputs(paths).splits for piece in split.pieces)
    for path in dict.fromkeys(piece.path for piece in pieces):
        for block in decoding.blocks(path):
            digest.update(block)
    return digest.hexdigest()


class Trials:
    def __init__(self, runner: Runner, folder: str, settings: Settings, overwrite: bool) -> None:
        if not (settings.train and settings.dev):
            raise InputError("the config must set 'train' and 'dev'")
        self._runner, self._folder, self._settings = runner, runner.reachable(folder), settings
        self._examples: dict[str, tuple[Tally, Tally]] = {}
        self._claim([_content_of(settings.train), _content_of(settings.dev)], overwrite)
        self.tally = Tally()
        self.prepared = {name: self._prepare(name) for name in ("train", "dev")}

    def _claim(self, data: list[str], overwrite: bool) -> None:
        path, state = storage.join(self._folder, _STATE), {"version": TRIALS_VERSION, "data": data}
        if not storage.is_file(path):
            outputs.check_folder(self._folder, overwrite=False)
        elif overwrite:
            for name in ("prepared", "trials"):
                storage.remove(storage.join(self._folder, name))
        elif _read_json(path) != state:
            raise InputError("its trials are for other data; pass --overwrite", self._folder)
        outputs.write_json(state, path)

    def _prepare(self, name: str) -> str:
        folder = storage.join(self._folder, "prepared", name)
        if (manifest := outputs.read_manifest(folder)) is not None:
            self.tally.rejections += Tally.of_summary(manifest).rejections
        else:
            storage.remove(folder)  # what an interrupted run left
            paths = getattr(self._settings, name)
            self.tally.rejections += prepare(self._runner, paths, folder, self._settings).rejections
        return folder

    def _examples_for(self, model: ModelSettings) -> tuple[Tally, Tally]:
        relevant = model.model_dump(mode="json", exclude=_NOT_OF_EXAMPLES)
        key = fingerprint([relevant, approach_for(model).costs])
        if key not in self._examples:
            settings = self._settings.model_copy(update=dict(model))
            train, dev = (
                store_examples(self._runner, self._runner.find_inputs([folder]), settings)
                for folder in self.prepared.values()
            )
            self._examples[key] = train, dev
        return self._examples[key]

    def run(self, model: ModelSettings) -> Trial:
        described = model.model_dump(mode="json")
        path = storage.join(self._folder, "trials", f"{fingerprint(described)}.json")
        if not storage.is_file(path):
            outputs.write_json({"settings": described} | self._train(model), path)
        stored = _read_json(path)
        documents = [
            Statistics({name: Counts(*terms) for name, terms in counts.items()}, 1)
            for counts in stored["documents"]
        ]
        return Trial(stored["dev_f1"], stored["seconds"], documents)

    def _train(self, model: ModelSettings) -> dict[str, Any]:
        train, dev = self._examples_for(model)
        checkpoints = Checkpoints(self._runner.scratch("trial"), with_shard_count(model, train))
        began = time.monotonic()
        dev_f1 = fit(self._runner, train, dev, checkpoints, lambda line: None).dev_f1
        seconds, documents = time.monotonic() - began, checkpoints.scores(model.epochs)["documents"]
        storage.remove(checkpoints.folder)
        return {"dev_f1": dev_f1, "seconds": seconds, "documents": documents}


def _read_json(path: str) -> Any:
    try:
        return json.loads(storage.read(path))
    except ValueError:
        raise InputError("this file is damaged; pass --overwrite to start again", path) from None
