"""`coref nightly`: score a candidate, judge it against the baseline, and add it to the history."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlencode

from coref_lib.errors import InputError
from coref_lib.nightly.figures import Counted, figures_of
from coref_lib.nightly.gates import Check, check_gate
from coref_lib.nightly.run import Run
from pipelines import storage
from pipelines.analysis import System
from pipelines.jobs.analyze import analyze
from pipelines.nightly import candidate
from pipelines.nightly.counting import BASELINE, TONIGHT, Night, count_night
from pipelines.nightly.history import History, new_run
from pipelines.runners.runner import Runner
from pipelines.unfinished import fingerprint
from schemas import VERSION
from schemas.nightly import Nightly
from schemas.settings import Settings

# Trees that need nothing but chains, so that every kind of candidate is measured alike.
_TREES = {"recall_tree": "accessibility", "precision_tree": "distance"}


class _Evaluation:
    def __init__(self, runner: Runner, history: History, run: Run, settings: Settings) -> None:
        assert settings.nightly is not None
        self.runner, self.history, self.run = runner, history, run
        self.settings, self.plan = settings.model_copy(update=_TREES), settings.nightly
        self.baseline = history.baseline(self.plan.baseline)
        self.counted: dict[str, list[Counted]] = {}
        self.unusable: list[Check] = []  # failures that cannot be accepted
        run.baseline = self.baseline.id if self.baseline else None
        run.fingerprints = {
            "version": VERSION,
            "settings": fingerprint(settings.model_dump(mode="json", exclude={"beam", "workers"})),
            "metrics": f"singletons:{settings.singletons}|match:{settings.match}",
            "model": None,
            "data": {},
        }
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
            model, self.run.fingerprints["model"] = candidate.model_of(self.runner, given, folder)
        for name, key in self.plan.sets.items():
            with self._timed(f"resolving {name}"):
                out = self._path(name, "response")
                checks[name] = candidate.resolve_set(
                    self.runner, name, key, model, out, self.settings
                )
        return checks

    def _obstacle(self, name: str) -> str | None:
        """Why the baseline's scores for a set cannot be compared with tonight's."""
        assert self.baseline is not None
        before, now = self.baseline.fingerprints, self.run.fingerprints
        if name not in before["data"]:
            return "the baseline has no scores for it"
        if before["data"][name] != now["data"][name]:
            return "the evaluation data changed"
        return None if before["metrics"] == now["metrics"] else "the metric settings changed"

    def judge(self, name: str) -> None:
        key, run = self.plan.sets[name], self.run
        systems = [System(TONIGHT, self._path(name, "response"))]
        with self._timed(f"scoring {name}"):
            night = count_night(self.runner, key, systems, self.settings)
            run.fingerprints["data"][name] = night.data
            if self.baseline and (obstacle := self._obstacle(name)):
                run.notes.append(f"{name}: the runs cannot be compared, since {obstacle}.")
            elif self.baseline:
                earlier = self.history / f"runs/{self.baseline.id}/sets/{name}/response"
                systems.insert(0, System(BASELINE, earlier))
                night = count_night(self.runner, key, systems, self.settings)
            self.counted[name] = night.counted(-1)
            before = night.counted(0) if systems[1:] else None
            run.figures += figures_of(name, self.counted[name], before, self.settings.seed)
        for warning in night.warnings:
            if warning.startswith("lacks"):
                self.unusable.append(
                    Check(f"{name}: a complete response", "failed", f"it {warning}")
                )
            else:
                run.notes.append(f"{name}: the response {warning}.")
        self._check(name)
        with self._timed(f"reporting {name}"):
            self._report(name, systems, night)

    def _check(self, name: str) -> None:
        figures = [figure for figure in self.run.figures if figure.set == name]
        earlier = {f.slice for f in self.baseline.figures if f.set == name} if self.baseline else ()
        for field in self.plan.slices:
            if field not in self._fields(name):
                detail = "no document of the key has this field"
                self.run.checks.append(Check(f"{name}: is sliced by {field}", "failed", detail))
        for gate in self.plan.gates:
            if gate.set in (None, name):
                self.run.checks += check_gate(
                    gate, name, figures, earlier, bool(self.plan.baseline)
                )

    def _fields(self, name: str) -> list[str]:
        return sorted({s.partition("=")[0] for d in self.counted[name] for s in d.slices})

    def _report(self, name: str, systems: list[System], night: Night) -> None:
        ranked = sorted(night.examples, key=lambda example: example["rank"])
        summary = analyze(
            *(self.runner, self.plan.sets[name], systems, self._path(name, "report")),
            settings=self.settings,
            by=self._fields(name),
            preferred=[example["document"] for example in ranked],
        )
        page_of = {page["name"]: page["path"] for page in summary["pages"]}

        def linked(example: dict[str, Any]) -> dict[str, Any]:
            place = urlencode({"system": example["system"], "error": example.pop("rank")[2]})
            return example | {"link": f"{page_of[example['document']]}#{place}"}

        if systems[1:]:
            examples = [linked(example) for example in ranked if example["document"] in page_of]
            counts = {change: night.changes[change] for change in ("new", "fixed")}
            self.run.changes[name] = counts | {"examples": examples}


def _decide(run: Run, plan: Nightly, can_accept: bool) -> None:
    if all(check.outcome != "failed" for check in run.checks):
        run.status = "passed"
    elif can_accept:
        run.status = "accepted"
        run.checks = [
            c._replace(outcome="accepted") if c.outcome == "failed" else c for c in run.checks
        ]
        if plan.baseline:
            run.notes.append("The baseline is pinned; change the pin for this to hold tomorrow.")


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
        run.checks[:0] = evaluation.unusable
        if accept and evaluation.unusable:
            run.notes.append("A missing, stale or incomplete response cannot be accepted.")
        _decide(run, plan, accept and not evaluation.unusable)
        history.record(run, evaluation.counted)
    except BaseException:
        with suppress(OSError):
            storage.remove(history.workplace(run))
        raise
    following = history.baseline(None)
    history.prune(plan.keep, {run.id, run.baseline, following.id if following else None})
    history.show_latest()
    return run
