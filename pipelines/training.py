"""Training, evaluating and saving from Python. This module is public."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from coref_lib.formats.config_files import with_flags
from coref_lib.metrics.result import Result
from coref_lib.models.kinds import read_model
from coref_lib.resolver import Resolver
from coref_lib.runtime import plugins as allowed_plugins
from coref_lib.runtime.errors import InputError, JobError
from coref_schemas.settings import Settings

from .io.files import storage
from .io.inputs.model_files import ModelFile
from .io.outputs.destinations import Destinations
from .io.outputs.folders import check_file
from .jobs.predict import predict
from .jobs.score import scores_of
from .runners.runner import open_runner

__all__ = ["InputError", "JobError", "TrainedModel", "train"]

Place = str | os.PathLike[str]
Corpus = Place | Sequence[Place]


class TrainedModel:
    """Make one with `train` or `load`."""

    def __init__(self, content: bytes, name: str, parser: str | None = None) -> None:
        self._content, self._parser, model = content, parser, read_model(content, name)
        self._gold_mentions = model.settings.gold_mentions
        self.language: str = model.language

    @classmethod
    def load(cls, model: Place = "fast") -> "TrainedModel":
        """A file, or the name of a bundled model."""
        file = ModelFile(os.fspath(model))
        return cls(file.content(), file.path)

    def save(self, path: Place, *, overwrite: bool = False) -> None:
        check_file(os.fspath(path), overwrite)
        storage.write(os.fspath(path), self._content)

    def evaluate(self, corpus: Place, *, plugins: Iterable[str] = (), **settings: Any) -> Result:
        """As `coref predict` and then `coref score`, with the parser that `train` was given."""
        usual = {"parser": self._parser, "gold_mentions": self._gold_mentions}
        chosen, key = _settings(plugins, usual | settings), os.fspath(corpus)
        with open_runner(chosen) as runner:
            storage.write(model := runner.scratch("model"), self._content)
            predict(runner, [key], Destinations(out := runner.scratch("response")), model, chosen)
            return scores_of(runner, key, out, chosen)

    def resolver(self, **options: Any) -> Resolver:
        """The options are those of `Resolver.load`."""
        with TemporaryDirectory() as folder:
            (path := Path(folder, "model")).write_bytes(self._content)
            return Resolver.load(path, parser=options.pop("parser", self._parser), **options)

    def __repr__(self) -> str:
        return f"<TrainedModel: {self.language}, {len(self._content):,} bytes>"


def train(
    corpus: Corpus, *, dev: Corpus = (), plugins: Iterable[str] = (), **settings: Any
) -> TrainedModel:
    """As `coref train`. The settings are those of a config file."""
    from .jobs.train import train

    chosen = _settings(plugins, settings | {"train": _paths(corpus), "dev": _paths(dev)})
    with open_runner(chosen) as runner:
        train(runner, out := runner.scratch("model"), chosen.model_copy(update={"beam": {}}))
        return TrainedModel(storage.read(out), out, chosen.parser)


def _paths(corpus: Corpus) -> list[str]:
    places = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
    return [os.fspath(place) for place in places]


def _settings(plugins: Iterable[str], given: dict[str, Any]) -> Settings:
    paths = {name: os.fspath(it) for name, it in given.items() if isinstance(it, os.PathLike)}
    settings = with_flags(given | paths, {})
    allowed_plugins.allow(list(plugins))
    allowed_plugins.require_allowed(settings.plugin_names())
    return settings
