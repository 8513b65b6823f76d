"""`coref nightly`: score a candidate, judge it against the baseline, and add it to the history."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain

import pyarrow as pa

from coref_lib.analysis.analyser import Analyser
from coref_lib.analysis.summary import System
from coref_lib.documents.batches import Batch
from coref_lib.metrics.pairing import Paired, Unpaired
from coref_lib.nightly.gates import BASELINE, TONIGHT, Check
from coref_lib.nightly.night import CountedSet, Differences, NightlyDocument, count_night
from coref_lib.nightly.outcome import Fingerprints, Run
from coref_lib.runtime.errors import InputError
from coref_lib.runtime.stored_files import fingerprint
from coref_schemas import VERSION
from coref_schemas.records import NIGHTLY_DOCUMENTS
from coref_schemas.settings import Settings

from ..io.files import storage
from ..io.files.tables import write_table
from ..io.files.values import values_in, write_value
from ..io.outputs.nightly_history import History, new_run
from ..runners.runner import Runner
from . import nightly_candidate as candidate
from .analyze import analyze
from .evaluation import evaluate, pair_documents

# Trees that need nothing but chains, so that every kind of candidate is measured alike.
_TREES = {"recall_tree": "accessibility", "precision_tree": "distance"}
_DASHBOARD = "../../../../../index.html"  # from runs/ID/sets/NAME/report/


class _Evaluation:
    def __init__(self, runner: Runner, history: History, run: Run, settings: Settings) -> None:
        assert settings.nightly is not None
        self.runner, self.history, self.run = runner, history, run
        self.settings, self.plan = settings.model_copy(update=_TREES), settings.nightly
        self.baseline = history.baseline(self.plan.baseline)
        self.model: str | None = None  # tonight's, unless the candidate is responses
        self.documents: list[str] = []  # for each set, the path of a table of their counts
        self.unusable: list[Check] = []  # failures that cannot be accepted
        run.baseline = self.baseline.id if self.baseline else None
        run.fingerprints = Fingerprints(
            VERSION,
            fingerprint(settings.model_dump(mode="json", exclude={"beam", "workers"})),
            f"singletons:{settings.singletons}|match:{settings.match}",
        )
        if not self.baseline:
            run.notes.append("There is no baseline yet, so only floors were checked.")

    @contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        began = time.monotonic()
        yield
        self.run.seconds[stage] = round(time.monotonic() - began, 2)

    def _path(self, name: str, part: str) -> str:
        return storage.join(self.history.workplace(self.run), "sets", name, part)

    def gather_responses(self) -> dict[str, Check]:
        """For each set, whether it has a response that can be judged."""
        given, checks = self.plan.candidate, {}
        if given.responses:
            age = given.max_age_hours
            for name, path in given.responses.items():
                checks[name] = candidate.copy_response(
                    name, path, age, self._path(name, "response")
                )
            return checks
        with self._timed("model"):
            folder = self.history.workplace(self.run)
            found = candidate.model_of(self.runner, given, folder)
            self.model, self.run.fingerprints.model = found
        for name, key in self.plan.sets.items():
            with self._timed(f"resolving {name}"):
                out = self._path(name, "response")
                checks[name] = candidate.resolve_set(
                    self.runner, name, key, self.model, out, self.settings
                )
        return checks

    def judge(self, name: str) -> None:
        run, baseline = self.run, self.baseline
        systems = [System(TONIGHT, self._path(name, "response"), model=self.model)]
        with self._timed(f"scoring {name}"):
            counted, unpaired = count_set(self.runner, name, systems, self.settings)
            run.fingerprints.data[name] = counted.data
            if baseline and (obstacle := run.obstacle(baseline, name)):
                run.notes.append(f"{name}: the runs cannot be compared, since {obstacle}.")
            elif baseline:
                earlier = self.history / f"runs/{baseline.id}/sets/{name}/response"
                systems.insert(0, System(BASELINE, earlier))
                counted, unpaired = count_set(self.runner, name, systems, self.settings)
        run.figures += counted.figures
        self.documents.append(counted.documents)
        for each in unpaired:
            if each.are_missing:
                self.unusable.append(Check(f"{name}: a complete response", "failed", f"it {each}"))
            else:
                run.notes.append(f"{name}: the response {each}.")
        run.check_gates(self.plan, name, counted.fields, baseline)
        with self._timed(f"reporting {name}"):
            key, out = self.plan.sets[name], self._path(name, "report")
            changed = [example.error.document for example in counted.differences.in_order()]
            report = analyze(
                *(self.runner, key, systems, out, self.settings, counted.fields),
                preferred=changed,
                dashboard=_DASHBOARD,
            )
        if systems[1:]:
            run.changes[name] = counted.differences.linked_to(report.pages)


def nightly(runner: Runner, out: str, settings: Settings, accept: bool = False) -> Run:
    if (plan := settings.nightly) is None:
        raise InputError("the config must have a section 'nightly'; see configs/nightly.yaml")
    history, run = History(runner.reachable(out)), new_run()
    try:
        evaluation = _Evaluation(runner, history, run, settings)
        for name, check in evaluation.gather_responses().items():
            if check.outcome == "failed":
                evaluation.unusable.append(check)
            else:
                run.checks.append(check)
                evaluation.judge(name)
        run.decide(plan, evaluation.unusable, accept)
        history.record(run, evaluation.documents)
    except BaseException:
        with suppress(OSError):
            storage.remove(history.workplace(run))
        raise
    following = history.baseline(None)
    history.prune(plan.keep, {run.id, run.baseline, following.id if following else None})
    history.show_latest()
    return run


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
