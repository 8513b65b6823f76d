"""A model by its path. As an argument of a transform, its weights would go into the graph."""

from typing import NamedTuple

from coref_lib.models.kinds import BUNDLED, model_path, read_model, require_usable
from coref_lib.models.model import Model
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime.errors import InputError

from ..files import storage


class ModelFile(NamedTuple):
    path: str | None  # None is the bundled model, wherever a worker has it installed
    gold_mentions: bool = False
    with_singletons: bool = False

    def content(self) -> bytes:
        if self.path is not None and not storage.is_file(self.path):
            raise InputError("no such model file", self.path)
        return storage.read(self.path or str(BUNDLED))

    def as_trained(self) -> Model:
        return read_model(self.content(), self.path or str(BUNDLED))

    def load(self) -> Model:
        return self.as_trained().used_with(self.gold_mentions, self.with_singletons)


def explaining_model(path: str, check: bool) -> SparseModel:
    """For `analyze`. The driver checks it, since only the driver knows the allowed plug-ins."""
    model = ModelFile(model_path(path)).as_trained()
    if check:
        require_usable(model, path)
    if not isinstance(model, SparseModel):
        raise InputError("this kind of model cannot explain its decisions", path)
    return model
