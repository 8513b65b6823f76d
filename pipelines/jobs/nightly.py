"""`coref nightly`: score a candidate, judge it against the baseline, and add it to the history."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from coref_lib.analysis.systems import System
from coref_lib.nightly.gates import BASELINE, TONIGHT, Check
from coref_lib.nightly.outcome import Fingerprints, Run
from coref_lib.runtime.errors import InputError
from coref_lib.runtime.stored_files import fingerprint
from coref_schemas import VERSION
from coref_schemas.settings import Settings

from ..io.files import storage
from ..io.outputs.history import History, new_run
from ..runners.runner import Runner
from . import nightly_candidate as candidate
from .analyze import analyze
from .nightly_counts import count_set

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
