"""The seam for models. All that follows from a model's arcs is in prediction.py, once."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from coref_lib.approaches.linked_mentions import LinkedMentions
from coref_lib.features.preparation import Evidence
from coref_schemas.settings import ModelSettings
from coref_schemas.stored import Calibration


class Machine(NamedTuple):
    """Where a model runs. A sparse one needs none of this."""

    device: str = "auto"
    threads: int | None = None  # for each call; by default, all cores
    encoder: str | None = None  # in place of the one that the model names


class Model(Protocol):
    """Threads share one. To add a kind, write this and list its reader in kinds.py."""

    @property
    def settings(self) -> ModelSettings:
        """Among them, how the mentions and features of its `Evidence` are to be made."""

    @property
    def fingerprint(self) -> str:
        """Of its weights, so that work is never resumed with others."""

    @property
    def language(self) -> str:
        """The code of the one that it was trained on."""

    @property
    def calibration(self) -> Calibration | None:
        """Without one, its mentions have no confidence."""

    def with_calibration(self, calibration: Calibration | None) -> "Model": ...

    @property
    def parsers(self) -> list[str]:
        """Those whose parses it was trained on, which decide the default for raw text."""

    @property
    def effort(self) -> int:
        """Its splits are this many times smaller than a sparse model's."""

    def cores_for_a_worker(self) -> int:
        """How many of this machine's cores one copy of it keeps busy."""

    def used_on(self, machine: Machine) -> "Model": ...

    def load(self) -> None:
        """Called before each `link`. A failure here is the job's, and no document's."""

    def used_with(self, gold_mentions: bool, with_singletons: bool) -> "Model":
        """The model under these two flags of `predict`."""

    def unfamiliar(self, syntax: str | None) -> str | None:
        """A warning, if it was not trained on this kind of syntax."""

    def link(self, documents: Sequence[Evidence]) -> list[LinkedMentions]: ...
