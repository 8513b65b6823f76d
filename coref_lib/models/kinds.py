"""The kinds of model, and a model by its name or path."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from coref_lib.approaches import approach_for
from coref_lib.models.encoder import AdaptedEncoder
from coref_lib.models.model import Machine, Model
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime import plugins
from coref_lib.runtime.errors import InputError
from coref_lib.runtime.stored_files import ReadFile, read_local, read_required
from coref_schemas import BUNDLED_NAMES
from coref_schemas.settings import Options

# docs/model-card.md describes them, and scripts/build_*.py train them.
FAST = Path(__file__).with_name("english.coref")
BALANCED = Path(__file__).with_name("balanced.safetensors")
ACCURATE = Path(__file__).with_name("accurate.safetensors")
MULTILINGUAL = Path(__file__).with_name("multilingual.safetensors")
_BY_NAME = dict(zip(BUNDLED_NAMES, (FAST, BALANCED, ACCURATE, MULTILINGUAL), strict=True))

# Each has a trainer too, in pipelines/jobs/train.py.
KINDS: list[type[Model]] = [SparseModel, AdaptedEncoder]


def bundled_file(given: str | None) -> Path | None:
    """That of the default model, or of one that is given by its name. A file wins over a name."""
    if given is None:
        return BALANCED
    return _BY_NAME[given] if given in _BY_NAME and not Path(given).is_file() else None


def read_model(data: bytes, path: str) -> Model:
    for kind in KINDS:
        if kind.recognises(data):
            return kind.from_bytes(data, path)
    raise InputError("this is not a coref model, or it is damaged", path)


@dataclass(frozen=True)
class ModelFile:
    """What a job's graph holds in place of weights. Each process reads the file itself."""

    given: str | None  # a path or a name; workers find a bundled model where they have it installed
    read: ReadFile = read_local
    options: Options = field(default_factory=Options)
    gold_mentions: bool = False
    threads: int | None = None

    @property
    def path(self) -> str:
        return str(bundled_file(self.given) or self.given)

    def content(self) -> bytes:
        return read_required(self.path, "model", self.read)

    @cached_property
    def as_trained(self) -> Model:
        model = read_model(self.content(), self.path)
        model.machine = Machine(self.options.device, self.threads, self.options.encoder)
        return model

    @cached_property
    def _in_use(self) -> Model:
        return self.as_trained.used_with(self.gold_mentions, self.options.with_singletons)

    def load(self) -> Model:
        return self._in_use

    def checked(self, allowed_plugins: Collection[str]) -> Model:
        """Call this before a model does anything, since it may name code that was not allowed."""
        model = self.as_trained
        try:
            plugins.require_allowed(model.settings.plugin_names(), allowed_plugins)
            approach_for(model.settings)
        except InputError as error:
            raise InputError(error.cause, self.given) from None
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        return ModelFile, tuple(getattr(self, each.name) for each in fields(self))
