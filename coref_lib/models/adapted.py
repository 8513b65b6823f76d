"""An adapted encoder as a `Model`. PyTorch is imported only once it is to run."""

import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from coref_lib.approaches.linked_mentions import LinkedMentions
from coref_lib.encoder import hub
from coref_lib.encoder.model_file import TrainedHeads
from coref_lib.encoder.ranking import Ranking, decide, rivals_in, without_doubles
from coref_lib.features.preparation import Evidence
from coref_lib.models.blending import blended
from coref_lib.models.model import Machine
from coref_lib.models.sparse import SparseModel
from coref_schemas.settings import ModelSettings
from coref_schemas.stored import Calibration

if TYPE_CHECKING:
    from coref_lib.encoder.network import Network

_THREADS = 4  # more gain less than another process does
_LOADING = threading.Lock()


@dataclass
class AdaptedEncoder:
    trained: TrainedHeads
    settings: ModelSettings
    path: str
    machine: Machine = field(default_factory=Machine)
    network: "Network | None" = None

    @classmethod
    def from_bytes(cls, data: bytes, path: str) -> "AdaptedEncoder":
        trained = TrainedHeads.from_bytes(data, path)
        return cls(trained, trained.description.settings, path)

    @property
    def fingerprint(self) -> str:
        return self.trained.checksum

    @property
    def language(self) -> str:
        return self.trained.description.training.language

    @property
    def calibration(self) -> Calibration | None:
        return self.trained.description.calibration

    def with_calibration(self, calibration: Calibration | None) -> "AdaptedEncoder":
        description = self.trained.description.model_copy(update={"calibration": calibration})
        return replace(self, trained=self.trained._replace(description=description))

    @property
    def parsers(self) -> list[str]:
        return []  # any will do

    @property
    def effort(self) -> int:
        return 4  # it is far more, but a split must still be worth its files

    def cores_for_a_worker(self) -> int:
        from coref_lib.encoder.devices import device_named

        has_gpu = device_named(self.machine.device).type == "cuda"
        return (os.cpu_count() or 1) if has_gpu else _THREADS

    def used_with(self, gold_mentions: bool, with_singletons: bool) -> "AdaptedEncoder":
        with_singletons |= self.settings.with_singletons
        update = {"gold_mentions": gold_mentions, "with_singletons": with_singletons}
        return replace(self, settings=self.settings.model_copy(update=update))

    def used_on(self, machine: Machine) -> "AdaptedEncoder":
        return replace(self, machine=machine, network=None)

    def unfamiliar(self, syntax: str | None) -> str | None:
        return None

    def load(self) -> None:
        with _LOADING:
            if self.network is None:
                self.network = self._loaded()

    def _loaded(self) -> "Network":
        folder = hub.checked_folder(self.trained.description.encoder, self.machine.encoder)
        from coref_lib.encoder.devices import device_named, use_threads
        from coref_lib.encoder.loading import merged_network, quickened

        device = device_named(self.machine.device)
        use_threads(self.machine.threads)
        return quickened(merged_network(self.trained, folder), device)

    def link(self, documents: Sequence[Evidence]) -> list[LinkedMentions]:
        threshold = self.trained.description.threshold
        return [self.decode(ranking, threshold) for ranking in self.rank(documents)]

    def rank(self, documents: Sequence[Evidence]) -> list[Ranking]:
        from coref_lib.encoder.inference import rank

        assert self.network is not None
        features, given = [evidence.features for evidence in documents], None
        if self.settings.gold_mentions:
            given = [
                np.column_stack([f.rows["start"], f.rows["end"]]).astype(int) for f in features
            ]
        rankings = rank(self.network, [evidence.document for evidence in documents], given)
        if given is None:
            rankings = list(map(without_doubles, rankings))
        if self._sparse is None:
            return rankings
        mixed_in = self._sparse, self.trained.description.sparse_share
        return [blended(*pair, *mixed_in) for pair in zip(rankings, features, strict=True)]

    @cached_property
    def _sparse(self) -> SparseModel | None:
        data = self.trained.sparse_model
        return SparseModel.from_bytes(data, self.path) if data else None

    def decode(self, ranking: Ranking, threshold: float) -> LinkedMentions:
        singletons = np.full(len(ranking.heads), self.settings.with_singletons)
        if not self.settings.gold_mentions:
            singletons &= ranking.logits[:, self.trained.description.singleton_scheme or 0] > 0
        arcs, compared = decide(ranking, threshold), ranking.scores.size
        rivals = rivals_in(ranking, threshold)
        return LinkedMentions(
            ranking.heads, lambda _: ranking.bounds, singletons, arcs, compared, rivals
        )
