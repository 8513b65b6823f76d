"""Training, evaluating and saving from Python. This module is public."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from coref_lib.formats.config import with_flags
from coref_lib.metrics.result import Result
from coref_lib.models.kinds import ModelFile, read_model
from coref_lib.resolver import Resolver
from coref_lib.runtime.errors import InputError, JobError
from coref_schemas.settings import Settings

from .io.files import storage
from .io.outputs.destinations import Destinations
from .io.outputs.folders import check_file
from .jobs.predict import predict
from .jobs.score import scores_of
from .runners.runner import open_runner

__all__ = ["InputError", "JobError", "TrainedModel", "train"]

Place = str | os.PathLike[str]
Corpus = Place | Sequence[Place]


class TrainedModel:
    """A model in memory. Make one with `train` or `load`. `language` is its language's code."""

    def __init__(self, content: bytes, name: str, parser: str | None = None) -> None:
        self._content, self._parser, model = content, parser, read_model(content, name)
        self._gold_mentions = model.settings.gold_mentions
        self.language: str = model.language

    @classmethod
    def load(cls, model: Place = "fast") -> "TrainedModel":
        """Load a bundled model or a model's file."""
        file = ModelFile(os.fspath(model), storage.read_if_file)
        return cls(file.content(), file.path)

    def save(self, path: Place, *, overwrite: bool = False) -> None:
        """Write the file that `--model` takes."""
        if storage.is_file(os.fspath(path)) and not overwrite:
            raise InputError("this file exists; pass overwrite=True to replace it", os.fspath(path))
        check_file(os.fspath(path), overwrite)
        storage.write(os.fspath(path), self._content)

    def evaluate(self, corpus: Place, *, plugins: Iterable[str] = (), **settings: Any) -> Result:
        """Resolve an annotated corpus and return its scores, as a `Result`."""
        usual = {"parser": self._parser, "gold_mentions": self._gold_mentions}
        chosen, key = _settings(usual | settings), _path(corpus)
        with open_runner(chosen, plugins=plugins) as runner:
            storage.write(model := runner.scratch("model"), self._content)
            predict(runner, [key], Destinations(out := runner.scratch("response")), model, chosen)
            return scores_of(runner, key, out, chosen)

    def resolver(self, **options: Any) -> Resolver:
        """Return a `Resolver` with this model."""
        with TemporaryDirectory() as folder:
            (path := Path(folder, "model")).write_bytes(self._content)
            return Resolver.load(path, parser=options.pop("parser", self._parser), **options)

    def __repr__(self) -> str:
        return f"<TrainedModel: {self.language}, {len(self._content):,} bytes>"


def train(
    corpus: Corpus = (),
    *,
    dev: Corpus = (),
    unlabelled: Corpus = (),
    from_model: TrainedModel | Place | None = None,
    plugins: Iterable[str] = (),
    **settings: Any,
) -> TrainedModel:
    """Train as `coref train` does, with the settings of a config, and return a `TrainedModel`.

    A teacher's labels are kept only if you pass `labels`.
    """
    from .jobs.train import train

    if not (_paths(corpus) or unlabelled):
        raise InputError("name a corpus to train on")
    settings |= {"train": _paths(corpus), "dev": _paths(dev), "unlabelled": _paths(unlabelled)}
    with open_runner(_settings(settings), plugins=plugins) as runner:
        if isinstance(from_model, TrainedModel):
            from_model.save(saved := runner.scratch("model"))
            from_model = saved
        chosen = _settings(settings | {"from_model": from_model, "beam": {}})
        train(runner, out := runner.scratch("model"), chosen)
        return TrainedModel(storage.read(out), out, chosen.parser)


def _path(place: object) -> str:
    if not isinstance(place, str | os.PathLike):
        raise InputError(f"expected the path of a file or folder, not {type(place).__name__}")
    return os.fspath(place)


def _paths(corpus: Corpus) -> list[str]:
    places = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
    return list(map(_path, places))


def _settings(given: dict[str, Any]) -> Settings:
    paths = {name: os.fspath(it) for name, it in given.items() if isinstance(it, os.PathLike)}
    return with_flags(given | paths, {})
