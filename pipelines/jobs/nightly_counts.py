"""One evaluation set of a night: its figures, and the errors that differ from the baseline's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import pyarrow as pa

from coref_lib.analysis.analyser import Analyser
from coref_lib.analysis.systems import System
from coref_lib.documents.batches import Batch
from coref_lib.metrics.pairing import Paired, Unpaired
from coref_lib.nightly.night import CountedSet, Differences, NightlyDocument, count_night
from coref_schemas.records import NIGHTLY_DOCUMENTS
from coref_schemas.settings import Settings

from ..io.files.tables import write_table
from ..io.files.values import values_in, write_value
from ..runners.runner import Runner
from .evaluation import evaluate, pair_documents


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
        parts = values_in(f"{self.scratch}/rows", list[NightlyDocument])
        found = sorted(chain.from_iterable(parts), key=lambda it: it.systems[0].document)
        rows = [{"set": self.name} | document.systems[-1]._asdict() for document in found]
        write_table(pa.Table.from_pylist(rows, NIGHTLY_DOCUMENTS), path := f"{self.scratch}/table")
        return CountedSet.of(self.name, found, total, path, self.settings.seed)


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
