"""One evaluation set of a night: its figures, and the errors that differ from the baseline's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from coref_lib.analysis.analyser import Analyser
from coref_lib.analysis.systems import System
from coref_lib.documents.batches import Batch
from coref_lib.metrics.pairing import Paired, Unpaired
from coref_lib.nightly.figures import Figure, figures_of
from coref_lib.nightly.night import Differences, NightlyDocument, count_night
from coref_lib.runtime.fingerprints import fingerprint
from coref_schemas.records import NIGHTLY_DOCUMENTS
from coref_schemas.settings import Settings

from ..io.files.tables import write_table
from ..io.files.values import values_in, write_value
from ..runners.runner import Runner
from .evaluation import evaluate, pair_documents


class CountedSet(NamedTuple):
    data: str  # a fingerprint of the key's names, words and chains, however its files are laid out
    figures: list[Figure]
    fields: list[str]  # by which it could be sliced
    differences: Differences
    documents: str  # the path of a table of each one's counts


@dataclass(frozen=True)
class _NightlyCounting:
    name: str
    systems: Sequence[System]
    settings: Settings
    fields: list[str]
    scratch: str
    zero = Differences
    summary_type = CountedSet

    def load(self) -> Callable[[Paired], tuple[NightlyDocument, Differences]]:
        analyser = Analyser({system.name: None for system in self.systems}, self.settings)
        return lambda paired: count_night(analyser.examine(paired), self.fields)

    def add_up(self, batch: Batch[tuple[NightlyDocument, Differences]]) -> Differences:
        write_value(f"{self.scratch}/rows/{batch.name}", [document for document, _ in batch.items])
        total = Differences()
        for _, differences in batch.items:
            total += differences
        return total

    def conclude(self, total: Differences) -> CountedSet:
        found = [
            d for part in values_in(f"{self.scratch}/rows", list[NightlyDocument]) for d in part
        ]
        found.sort(key=lambda document: document.systems[0].document)
        tonight, table = [d.systems[-1] for d in found], f"{self.scratch}/documents.parquet"
        before = [d.systems[0] for d in found] if self.systems[1:] else None
        rows = [{"set": self.name} | counted._asdict() for counted in tonight]
        write_table(pa.Table.from_pylist(rows, NIGHTLY_DOCUMENTS), table)
        return CountedSet(
            data=fingerprint(sorted(document.digest for document in found)),
            figures=figures_of(self.name, tonight, before, self.settings.seed),
            fields=sorted({slice.partition("=")[0] for d in tonight for slice in d.slices}),
            differences=total,
            documents=table,
        )


def count_set(
    runner: Runner, name: str, systems: Sequence[System], settings: Settings
) -> tuple[CountedSet, list[Unpaired]]:
    """The systems are the baseline, if there is one, and then tonight's, whose gaps are listed."""
    assert settings.nightly is not None
    sides = settings.nightly.sets[name], *([system.response] for system in systems)
    pairing = pair_documents(runner, list(map(runner.find_inputs, sides)))
    counting = _NightlyCounting(
        name, systems, settings, settings.nightly.fields, runner.scratch("night")
    )
    unpaired = [each for each in pairing.unpaired if each.response == len(systems) - 1]
    return evaluate(runner, pairing, counting), unpaired
