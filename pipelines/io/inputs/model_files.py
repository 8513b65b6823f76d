"""A model by its path. As an argument of a transform, its weights would go into the graph."""

from typing import NamedTuple

from coref_lib.models.kinds import bundled_file, read_model
from coref_lib.models.model import Machine, Model
from coref_lib.runtime.errors import InputError

from ..files import storage


class ModelFile(NamedTuple):
    given: str | None  # a path or a name; workers find a bundled model where they have it installed
    gold_mentions: bool = False
    with_singletons: bool = False
    machine: Machine = Machine()

    @property
    def path(self) -> str:
        return str(bundled_file(self.given) or self.given)

    def content(self) -> bytes:
        if not storage.is_file(self.path):
            raise InputError("no such model file", self.path)
        return storage.read(self.path)

    def as_trained(self) -> Model:
        return read_model(self.content(), self.path).used_on(self.machine)

    def load(self) -> Model:
        return self.as_trained().used_with(self.gold_mentions, self.with_singletons)
